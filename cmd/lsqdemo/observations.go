package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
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

func (j *job) read() (r observations, err error) {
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
func (r *observations) add(sum *lsq.Accumulator, batch *table.Table) error {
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
