package stats

import (
	"cmp"
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// A Prediction is the response that a fit expects for a row, with its intervals.
type Prediction struct {
	Value, StdErr        float64
	MeanLower, MeanUpper float64 // the confidence interval, for the mean response
	Lower, Upper         float64 // the prediction interval, for one new observation
}

// Predict returns the expected response for a row that is laid out like those of
// x; for a [Polynomial], that is the one value. The result is NaN if the row
// holds NaN, or breaks the relation that aliased a column. It does not allocate.
func (f *Fit) Predict(row []float64) (float64, error) {
	if err := f.checkWidth(len(row)); err != nil {
		return math.NaN(), err
	}
	p := f.solution.point()
	defer p.release()
	if !p.read(row, 1) {
		return math.NaN(), f.infinity(row, 1, 0)
	}
	return p.value(), nil
}

// PredictInterval is [Fit.Predict] with intervals at a level such as 0.95. The
// weight is that of the new observation: 1, unless the fit has [Weights].
func (f *Fit) PredictInterval(row []float64, level, weight float64) (Prediction, error) {
	t, err := f.critical(level)
	if err = cmp.Or(err, f.checkWidth(len(row)), checkNewWeight(weight, 0)); err != nil {
		return noPrediction(), err
	}
	p := f.solution.point()
	defer p.release()
	if !p.read(row, 1) {
		return noPrediction(), f.infinity(row, 1, 0)
	}
	return p.interval(t, weight), nil
}

// PredictRows is [Fit.Predict] for each row of x. It takes [Threads].
func (f *Fit) PredictRows(x *mat.Dense, opts ...Option) ([]float64, error) {
	c, err := configure("PredictRows", opts)
	if err != nil {
		return nil, err
	}
	return predictEach(f, x, c.threads, 1, math.NaN(), func(p *point, _ int) float64 { return p.value() })
}

// PredictIntervals is [Fit.PredictInterval] for each row of x. It takes
// [Threads], and [Weights] for the new observations.
func (f *Fit) PredictIntervals(x *mat.Dense, level float64, opts ...Option) ([]Prediction, error) {
	c, err := configure("PredictIntervals", opts, "Weights")
	if err != nil {
		return nil, err
	}
	t, err := f.critical(level)
	if rows, _ := x.Dims(); c.weights != nil && len(c.weights) != rows {
		err = fmt.Errorf("%w: x has %d rows and weights has %d", mat.ErrShape, rows, len(c.weights))
	}
	for i := 0; i < len(c.weights) && err == nil; i++ {
		err = checkNewWeight(c.weights[i], i)
	}
	if err != nil {
		return nil, err
	}
	return predictEach(f, x, c.threads, f.solution.rank(), noPrediction(), func(p *point, i int) Prediction {
		if c.weights == nil {
			return p.interval(t, 1)
		}
		return p.interval(t, c.weights[i])
	})
}

// predictEach calls predict, which costs about so many passes over a row, for
// each row that has a prediction. The others get none.
func predictEach[T any](f *Fit, x *mat.Dense, threads parallel.Limit, passes int, none T, predict func(p *point, row int) T) ([]T, error) {
	const scalarCost = 60 // of an element, in the flops of a vector kernel
	rows, cols := x.Dims()
	if err := f.checkWidth(cols); err != nil || rows == 0 {
		return nil, err
	}
	data, rowStride, colStride := x.Raw()
	results, chunks := make([]T, rows), parallel.Chunks(rows, 1024, 1)
	errs := make([]error, chunks.Parts)
	parallel.For(chunks.Parts, threads.Workers(scalarCost*float64(rows)*float64(cols)*float64(passes)), func(chunk int) {
		p := f.solution.point()
		defer p.release()
		for i, end := chunks.Part(chunk); i < end && errs[chunk] == nil; i++ {
			if row := data[min(i*rowStride, len(data)):]; p.read(row, colStride) {
				results[i] = predict(p, i)
			} else {
				results[i], errs[chunk] = none, f.infinity(row, colStride, i)
			}
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}

// interval takes the half-width t, in standard errors.
func (p *point) interval(t, weight float64) Prediction {
	value, se := p.value(), p.stdErr()
	scatter := fold.Ldexp(p.noise.sigma/math.Sqrt(weight), p.responseUnit+p.weightUnit)
	mean, single := t*se, t*math.Hypot(se, scatter)
	return Prediction{value, se, value - mean, value + mean, value - single, value + single}
}

func noPrediction() Prediction {
	nan := math.NaN()
	return Prediction{nan, nan, nan, nan, nan, nan}
}

func (f *Fit) checkWidth(values int) error {
	if want := f.solution.width(); values != want {
		return fmt.Errorf("%w: a row to predict from needs %s, not %d", mat.ErrShape, count(want, "value"), values)
	}
	return nil
}

func checkNewWeight(weight float64, row int) error {
	if weight < 0 || math.IsInf(weight, 0) {
		return &mat.ValueError{Input: "weights", Row: row, Column: -1, Value: weight}
	}
	return nil
}

// infinity returns an error for the first infinite value of row i, if it has one.
func (f *Fit) infinity(row []float64, stride, i int) error {
	for j := range f.solution.width() {
		if v := row[j*stride]; math.IsInf(v, 0) {
			err := &mat.ValueError{Input: "x", Row: i, Column: j, Value: v}
			if k := j + 1 - f.solution.power(0); k < len(f.Names) {
				err.Name = f.Names[k]
			}
			return err
		}
	}
	return nil
}
