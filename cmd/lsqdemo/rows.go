package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// rows are a file's data for fit and select. With -stream the table is empty,
// and a snapshot stands in for it.
type rows struct {
	*table.Table
	snapshot            *stats.Snapshot
	dropped, weightless int64 // the rows that are not in the snapshot
}

func (j *job) readRows() (r rows, err error) {
	if !j.stream {
		j.spec.Labels = j.plotPath+j.rowsPath != "" || j.covariance != nil // whose notes may name a row
		r.Table, err = table.Read(j.file, j.spec)
		if err != nil {
			return r, err
		}
		return r, j.checkNames(r.Names)
	}
	var sum *lsq.Accumulator
	r.Table, err = table.Stream(j.file, j.spec, func(batch *table.Table) error {
		if sum == nil {
			if err := j.checkNames(batch.Names); err != nil {
				return err
			}
			sum = lsq.NewAccumulator(len(batch.Names))
		}
		if err := r.add(sum, batch); err != nil {
			return j.named(err)
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	if sum.N() == 0 {
		return r, j.named(r.explain(fmt.Errorf("%w: none is left after dropping %d with missing values and %d of weight 0", mat.ErrTooFewRows, r.dropped, r.weightless)))
	}
	r.snapshot = stats.FromAccumulator(sum)
	return r, nil
}

// checkNames refuses a predictor that has the intercept's name.
func (j *job) checkNames(names []string) error {
	if j.spec.NoIntercept || !slices.Contains(names, "const") {
		return nil
	}
	return j.named(errors.New(`column "const" has the name of the intercept; rename it, name the other predictors with -x, or pass -no-intercept if it is the constant`))
}

// add moves the observations of a batch to its front, counts the other rows,
// and adds the observations to sum.
func (r *rows) add(sum *lsq.Accumulator, batch *table.Table) error {
	n, width, weighted := 0, len(batch.Names), batch.Weights != nil
	for i, y := range batch.Y {
		x, weight := batch.X[i*width:][:width], 1.0
		if weighted {
			weight = batch.Weights[i]
		}
		switch {
		case weight == 0:
			r.weightless++
		case math.IsNaN(y) || math.IsNaN(weight) || slices.ContainsFunc(x, math.IsNaN):
			r.dropped++
		default:
			copy(batch.X[n*width:], x)
			if batch.Y[n] = y; weighted {
				batch.Weights[n] = weight
			}
			n++
		}
	}
	var opts []lsq.Option
	if weighted {
		opts = append(opts, lsq.Weights(batch.Weights[:n]))
	}
	return sum.Add(mat.NewDense(n, width, batch.X[:n*width]), batch.Y[:n], opts...)
}

// account tells a fit of the rows that the stream kept from it, and of those
// among the terms that cost it rows. The library knows only their dummies.
func (r *rows) account(fit *stats.Fit, terms table.Schema) {
	gaps := slices.DeleteFunc(slices.Clone(r.Gaps), func(g table.Gap) bool {
		return g.Predictor && !slices.ContainsFunc(terms.Columns, func(c table.Column) bool { return c.Name == g.Name })
	})
	fit.Dropped, fit.Notes = fit.Dropped+r.dropped, append(r.omissions(), fit.Notes...)
	for i, note := range fit.Notes {
		if start, ok := strings.CutSuffix(note, " with missing values."); ok {
			fit.Notes[i] = start + " with missing values. The gaps are in " + worst(gaps) + "."
		}
	}
}

// explain does the same for an error.
func (r *rows) explain(err error) error {
	if !errors.Is(err, mat.ErrTooFewRows) || r.Gaps == nil {
		return err
	}
	cause, _, _ := strings.Cut(err.Error(), "; most gaps")
	return fmt.Errorf("%s; the gaps are in %s", cause, worst(r.Gaps))
}

// worst lists the columns with most gaps.
func worst(gaps []table.Gap) string {
	const limit = 5
	gaps = slices.CompactFunc(slices.SortedStableFunc(slices.Values(gaps), func(a, b table.Gap) int { return b.Rows - a.Rows }),
		func(a, b table.Gap) bool { return a.Name == b.Name })
	list := strings.Join(convert(gaps[:min(len(gaps), limit)], func(g table.Gap) string { return fmt.Sprintf("%q (%d)", g.Name, g.Rows) }), ", ")
	if len(gaps) > limit {
		list += " and " + count(len(gaps)-limit, "other column")
	}
	return list
}

// omissions returns the notes on those rows.
func (r *rows) omissions() (notes []string) {
	if r.dropped > 0 {
		notes = append(notes, fmt.Sprintf("Dropped %s with missing values.", count(r.dropped, "row")))
	}
	if r.weightless > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s of weight 0.", count(r.weightless, "row")))
	}
	return notes
}
