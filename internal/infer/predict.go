package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// A Prediction is the response that a fit expects for a row, with its intervals. It
// is all NaN for a row that is not finite or not estimable.
type Prediction = struct {
	Value, StdErr        float64
	MeanLower, MeanUpper float64 // the confidence interval, for the mean response
	Lower, Upper         float64 // the prediction interval, for one new observation
}

// NewPrediction takes the standard deviation of a new observation, and the half-width t
// of the intervals, in standard errors.
func NewPrediction(value, se, scatter, t float64) Prediction {
	mean, single := t*se, t*math.Hypot(se, scatter)
	return Prediction{value, se, value - mean, value + mean, value - single, value + single}
}

// NoPrediction returns one that is all NaN.
func NoPrediction() Prediction {
	nan := math.NaN()
	return Prediction{nan, nan, nan, nan, nan, nan}
}

// Predict returns the value for a row of x.
func (s *Solution) Predict(row []float64) float64 { return s.predict(row, 1) }

// PredictInterval takes the half-width t, in standard errors, and the weight of the
// new observation.
func (s *Solution) PredictInterval(row []float64, t, weight float64) Prediction {
	return s.interval(row, 1, t, s.scatter(weight))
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

// PredictIntervals is the same for [Solution.PredictInterval]. Weights may be nil.
func PredictIntervals[P ~Prediction](s *Solution, x *mat.Dense, t float64, weights []float64, threads parallel.Limit) (all []P, suspect bool) {
	rows, _ := x.Dims()
	all = make([]P, rows)
	if !s.worthBlocks(rows, true) {
		for i := range all {
			row, stride := rowOf(x, i)
			all[i] = P(s.interval(row, stride, t, s.scatter(weightOf(weights, i))))
		}
		return all, true
	}
	return all, s.eachBlock(x, true, threads, func(b *block) {
		b.values = scratch.Zeros(b.values, b.rows)
		b.predict(b.values, true)
		spreads := b.spreads(weights)
		out, values, stdErrs := all[b.first:][:len(spreads)], b.values[:len(spreads)], b.stdErrs[:len(spreads)]
		for i, spread := range spreads {
			p, value, se := &out[i], values[i], stdErrs[i]
			*p = P{value, se, value - t*se, value + t*se, value - t*spread, value + t*spread}
		}
	})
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

// scatter returns the standard deviation of a new observation.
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

func (s *Solution) interval(row []float64, stride int, t, scatter float64) Prediction {
	p := s.point()
	defer p.release()
	if !p.read(row, stride) {
		return NoPrediction()
	}
	return NewPrediction(p.value(), p.stdErr(), scatter, t)
}
