package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// observations are a file's data for fit and select. With -stream the table is empty,
// and a snapshot stands in for it.
type observations struct {
	*table.Table
	snapshot            *stats.Snapshot
	dropped, weightless int64 // the rows that are not in the snapshot
}

func (j *job) read() (o observations, err error) {
	if j.stream {
		return j.accumulate()
	}
	j.spec.Labels = j.plotPath != "" || j.rowsPath != "" || j.covariance != "" // whose notes may name a row
	o.Table, err = table.Read(j.file, j.spec)
	return o, err
}

// accumulate reads the file in constant memory.
func (j *job) accumulate() (o observations, err error) {
	var sum *lsq.Accumulator
	o.Table, err = table.Stream(j.file, j.spec, func(batch *table.Table) error {
		if sum == nil {
			sum = lsq.NewAccumulator(len(batch.Names))
		}
		return j.named(o.add(sum, batch))
	})
	if err != nil {
		return o, err
	}
	if sum.N() == 0 {
		return o, j.named(o.explain(fmt.Errorf("%w: none is left after dropping %d with missing values and %d of weight 0", mat.ErrTooFewRows, o.dropped, o.weightless)))
	}
	o.snapshot = stats.FromAccumulator(sum)
	return o, nil
}

// add moves the observations of a batch to its front, counts the other rows,
// and adds the observations to sum.
func (o *observations) add(sum *lsq.Accumulator, batch *table.Table) error {
	n, width := 0, len(batch.Names)
	weights := batch.Weights[:0] // nil if there are none
	for i, y := range batch.Y {
		x, weight := batch.X[i*width:][:width], 1.0
		if batch.Weights != nil {
			weight = batch.Weights[i]
		}
		switch {
		case weight == 0:
			o.weightless++
		case math.IsNaN(y) || math.IsNaN(weight) || slices.ContainsFunc(x, math.IsNaN):
			o.dropped++
		default:
			copy(batch.X[n*width:], x)
			batch.Y[n] = y
			if batch.Weights != nil {
				weights = append(weights, weight)
			}
			n++
		}
	}
	return sum.Add(mat.NewDense(n, width, batch.X[:n*width]), batch.Y[:n], lsq.Weights(weights))
}

// The library knows only the dummies and products of a design. Rows that are lost
// are charged here to the columns of the file.

// noteLostRows starts the notes of a fit of some terms with those on the rows that it lost.
func (o *observations) noteLostRows(fit *stats.Fit, terms table.Schema) {
	fit.Dropped += o.dropped
	fit.Notes = append(o.lostRows(fit.Dropped, terms), fit.Notes...)
}

// lostRows returns the notes on rows dropped for gaps in some terms, and on those that a stream left out.
func (o *observations) lostRows(dropped int64, terms table.Schema) (notes []string) {
	if dropped > 0 {
		notes = append(notes, fmt.Sprintf("Dropped %s with missing values. The gaps are in %s.", plain.Count(dropped, "row"), o.mostGaps(terms)))
	}
	if o.weightless > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s of weight 0.", plain.Count(o.weightless, "row")))
	}
	return notes
}

// explain adds the gaps to an error about too few rows.
func (o *observations) explain(err error) error {
	if gaps := o.mostGaps(o.Schema); gaps != "" && errors.Is(err, mat.ErrTooFewRows) {
		return fmt.Errorf("%w; the gaps are in %s", err, gaps)
	}
	return err
}

// mostGaps lists the columns with most gaps, among those that a fit of some terms uses.
func (o *observations) mostGaps(terms table.Schema) string {
	list, others := plain.Largest(o.Gaps(terms))
	if others > 0 {
		list += " and " + plain.Count(others, "other column")
	}
	return list
}
