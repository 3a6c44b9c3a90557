package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// A Prediction is the response that a fit expects for a row, with its intervals. It
// is all NaN for a row that is not finite or not estimable.
type Prediction struct {
	Value, StdErr        float64
	MeanLower, MeanUpper float64 // the confidence interval, for the mean response
	Lower, Upper         float64 // the prediction interval, for one new observation
}

// NoPrediction returns one that is all NaN.
func NoPrediction() Prediction {
	nan := math.NaN()
	return Prediction{nan, nan, nan, nan, nan, nan}
}

// Predict returns the value for a row of x.
func (s *Solution) Predict(row []float64) float64 {
	p := s.point()
	defer p.release()
	return p.predict(row, 1)
}

// PredictInterval takes the half-width t, in standard errors, and the weight of the
// new observation.
func (s *Solution) PredictInterval(row []float64, t, weight float64) Prediction {
	p := s.point()
	defer p.release()
	return p.interval(row, 1, t, weight)
}

// PredictRows is [Solution.Predict] for each row of x.
func (s *Solution) PredictRows(x *mat.Dense, threads parallel.Limit) []float64 {
	rows, _ := x.Dims()
	values := make([]float64, rows)
	s.eachRow(x, 1, threads, func(p *point, i int, row []float64, stride int) { values[i] = p.predict(row, stride) })
	return values
}

// PredictIntervals gives set the [Solution.PredictInterval] of each row of x. Weights may be nil.
func (s *Solution) PredictIntervals(x *mat.Dense, t float64, weights []float64, threads parallel.Limit, set func(row int, p Prediction)) {
	s.eachRow(x, s.rank(), threads, func(p *point, i int, row []float64, stride int) {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		set(i, p.interval(row, stride, t, weight))
	})
}

// eachRow calls visit, which costs about so many passes over a row.
func (s *Solution) eachRow(x *mat.Dense, passes int, threads parallel.Limit, visit func(p *point, i int, row []float64, stride int)) {
	const scalarCost = 60 // of an element, in the flops of a vector kernel
	rows, cols := x.Dims()
	data, rowStride, colStride := x.Raw()
	chunks := parallel.Chunks(rows, 1024, 1)
	parallel.For(chunks.Parts, threads.Workers(scalarCost*float64(rows)*float64(cols)*float64(passes)), func(chunk int) {
		p := s.point()
		defer p.release()
		for i, end := chunks.Part(chunk); i < end; i++ {
			visit(p, i, data[min(i*rowStride, len(data)):], colStride)
		}
	})
}

func (p *point) predict(row []float64, stride int) float64 {
	if !p.read(row, stride) {
		return math.NaN()
	}
	return p.value()
}

func (p *point) interval(row []float64, stride int, t, weight float64) Prediction {
	if !p.read(row, stride) {
		return NoPrediction()
	}
	value, se := p.value(), p.stdErr()
	scatter := fold.Ldexp(p.covariance.sigma/math.Sqrt(weight), p.residualUnit())
	mean, single := t*se, t*math.Hypot(se, scatter)
	return Prediction{value, se, value - mean, value + mean, value - single, value + single}
}
