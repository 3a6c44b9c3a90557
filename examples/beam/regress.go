// Package regress fits a regression to rows spread over a cluster, with Apache
// Beam. Each worker folds its rows into an accumulator, and only those, a
// few small triangles each, cross the network.
package regress

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/stats"
)

// A Row is one observation. Its Weight is 1 in an ordinary fit.
type Row struct {
	X         []float64
	Y, Weight float64
}

// A Result is the part of a [stats.Fit] that the pipeline passes on.
type Result struct {
	N            int64
	Coef, StdErr []float64 // the intercept's first
	R2           float64
}

// OLS turns a collection of [Row], each with cols values of X, into one [Result].
func OLS(s beam.Scope, cols int, rows beam.PCollection) beam.PCollection {
	return beam.Combine(s.Scope("regress.OLS"), &olsFn{Cols: cols}, rows)
}

type olsFn struct{ Cols int }

func (f *olsFn) CreateAccumulator() *lsq.Accumulator { return lsq.NewAccumulator(f.Cols) }

func (f *olsFn) AddInput(acc *lsq.Accumulator, row Row) (*lsq.Accumulator, error) {
	return acc, acc.AddRow(row.X, row.Y, row.Weight)
}

func (f *olsFn) MergeAccumulators(acc, other *lsq.Accumulator) (*lsq.Accumulator, error) {
	return acc, acc.Merge(other)
}

func (f *olsFn) ExtractOutput(acc *lsq.Accumulator) (Result, error) {
	fit, err := stats.FromAccumulator(acc).OLS()
	if err != nil {
		return Result{}, err
	}
	return Result{fit.N, fit.Coef, fit.StdErr, fit.R2}, nil
}

func decode(data []byte) (*lsq.Accumulator, error) {
	acc := new(lsq.Accumulator)
	return acc, acc.UnmarshalBinary(data)
}

func init() {
	register.Combiner3[*lsq.Accumulator, Row, Result](&olsFn{})
	beam.RegisterCoder(reflect.TypeFor[*lsq.Accumulator](), (*lsq.Accumulator).MarshalBinary, decode)
}
