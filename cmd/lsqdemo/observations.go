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

func (j *job) read() (o observations, err error) {
	if j.stream {
		return j.accumulate()
	}
	j.spec.Labels = j.plotPath != "" || j.rowsPath != "" || j.covariance != "" // whose notes may name a row
	if o.Table, err = table.Read(j.file, j.spec); err != nil {
		return o, err
	}
	return o, j.checkNames(o.Names)
}

// accumulate reads the file in constant memory.
func (j *job) accumulate() (o observations, err error) {
	var sum *lsq.Accumulator
	o.Table, err = table.Stream(j.file, j.spec, func(batch *table.Table) error {
		if sum == nil {
			if err := j.checkNames(batch.Names); err != nil {
				return err
			}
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

// checkNames refuses a predictor that has the intercept's name.
func (j *job) checkNames(names []string) error {
	if j.spec.NoIntercept || !slices.Contains(names, "const") {
		return nil
	}
	return j.named(errors.New(`column "const" has the name of the intercept; rename it, name the other predictors with -x, or pass -no-intercept if it is the constant`))
}

// add moves the observations of a batch to its front, counts the other rows,
// and adds the observations to sum.
func (o *observations) add(sum *lsq.Accumulator, batch *table.Table) error {
	n, width := 0, len(batch.Names)
	var weights []float64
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
				weights = append(batch.Weights[:n], weight)
			}
			n++
		}
	}
	return sum.Add(mat.NewDense(n, width, batch.X[:n*width]), batch.Y[:n], lsq.Weights(weights))
}
