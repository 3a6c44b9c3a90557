package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// Predict returns the value for a row of x, or NaN if that is not finite or not estimable.
func (s *Solution) Predict(row []float64) float64 { return s.predict(row, 1) }

// Forecast also returns the standard error of the value, and the spread: that of a new
// observation of the given weight.
func (s *Solution) Forecast(row []float64, weight float64) (value, stdErr, spread float64) {
	return s.forecast(row, 1, weight)
}

// PredictRows is [Solution.Predict] for each row of x. It also reports whether x may
// hold an infinity.
func (s *Solution) PredictRows(x *mat.Dense, threads parallel.Limit) (values []float64, suspect bool) {
	rows, _ := x.Dims()
	values = make([]float64, rows)
	if s.worthBlocks(rows, false) {
		return values, s.eachBlock(x, false, threads, func(b *block) { b.predict(values[b.first:][:b.rows], false) })
	}
	for i := range values {
		values[i] = s.predict(rowOf(x, i))
	}
	return values, true
}

// ForecastRows is the same for [Solution.Forecast]. It gives set some rows at a time, from
// any goroutine. Weights may be nil.
func (s *Solution) ForecastRows(x *mat.Dense, weights []float64, threads parallel.Limit, set func(first int, values, stdErrs, spreads []float64)) (suspect bool) {
	rows, _ := x.Dims()
	if s.worthBlocks(rows, true) {
		return s.eachBlock(x, true, threads, func(b *block) {
			b.values = scratch.Zeros(b.values, b.rows)
			b.predict(b.values, true)
			set(b.first, b.values, b.stdErrs, b.spreads(weights))
		})
	}
	one := make([]float64, 3)
	for i := range rows {
		row, stride := rowOf(x, i)
		one[0], one[1], one[2] = s.forecast(row, stride, weightOf(weights, i))
		set(i, one[:1], one[1:2], one[2:])
	}
	return true
}

func rowOf(x *mat.Dense, i int) (row []float64, stride int) {
	data, rowStride, colStride := x.Raw()
	return data[min(i*rowStride, len(data)):], colStride
}

func weightOf(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// scatter returns the standard deviation of a new observation about its mean.
func (s *Solution) scatter(weight float64) float64 {
	return fold.Ldexp(s.covariance.sigma/math.Sqrt(weight), s.residualUnit())
}

func (s *Solution) predict(row []float64, stride int) float64 {
	p := s.point()
	defer p.release()
	if !p.read(row, stride) {
		return math.NaN()
	}
	return p.value()
}

func (s *Solution) forecast(row []float64, stride int, weight float64) (value, stdErr, spread float64) {
	p := s.point()
	defer p.release()
	if !p.read(row, stride) {
		return math.NaN(), math.NaN(), math.NaN()
	}
	stdErr = p.stdErr()
	return p.value(), stdErr, math.Hypot(stdErr, s.scatter(weight))
}
