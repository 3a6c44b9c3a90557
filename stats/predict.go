package stats

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/mat"
)

// A Prediction is the response that a fit expects for a row, with its intervals.
type Prediction struct {
	Value, StdErr        float64
	MeanLower, MeanUpper float64 // the confidence interval, for the mean response
	Lower, Upper         float64 // the prediction interval, for one new observation
}

// set takes the standard errors of the value and of a new observation, and how many of
// those the intervals reach to each side.
func (p *Prediction) set(value, stdErr, spread, t float64) {
	p.Value, p.StdErr = value, stdErr
	p.MeanLower, p.MeanUpper, p.Lower, p.Upper = value-t*stdErr, value+t*stdErr, value-t*spread, value+t*spread
}

func noPrediction() Prediction {
	nan := math.NaN()
	return Prediction{nan, nan, nan, nan, nan, nan}
}

// Predict returns the expected response for a row that is laid out like those of
// x; for a [Polynomial], that is the one value. The result is NaN if the row
// holds NaN, or breaks the relation that aliased a column. It does not allocate.
func (f *Fit) Predict(row []float64) (float64, error) {
	if err := f.checkWidth(len(row)); err != nil {
		return math.NaN(), err
	}
	value := f.solution.Predict(row)
	if math.IsNaN(value) {
		return value, f.infinity(mat.NewDense(1, len(row), row), 0)
	}
	return value, nil
}

// PredictInterval is [Fit.Predict] with intervals at a level such as 0.95. The
// weight is that of the new observation: 1, unless the fit has [Weights].
func (f *Fit) PredictInterval(row []float64, level, weight float64) (Prediction, error) {
	t, err := f.critical(level)
	if err = cmp.Or(err, f.checkWidth(len(row)), checkNewWeight(weight, 0)); err != nil {
		return noPrediction(), err
	}
	var p Prediction
	value, stdErr, spread := f.solution.Forecast(row, weight)
	p.set(value, stdErr, spread, t)
	if math.IsNaN(value) {
		return p, f.infinity(mat.NewDense(1, len(row), row), 0)
	}
	return p, nil
}

// PredictRows is [Fit.Predict] for each row of x. It takes [Threads].
func (f *Fit) PredictRows(x *mat.Dense, opts ...Option) ([]float64, error) {
	rows, cols := x.Dims()
	c, err := newCall("PredictRows", opts, option.Threads)
	if err = cmp.Or(err, f.checkWidth(cols)); err != nil || rows == 0 {
		return nil, err
	}
	values, suspect := f.solution.PredictRows(x, c.Threads)
	if err := f.firstInfinity(x, suspect, func(i int) float64 { return values[i] }); err != nil {
		return nil, err
	}
	return values, nil
}

// PredictIntervals is [Fit.PredictInterval] for each row of x. It takes
// [Threads], and [Weights] for the new observations.
func (f *Fit) PredictIntervals(x *mat.Dense, level float64, opts ...Option) ([]Prediction, error) {
	c, err := newCall("PredictIntervals", opts, option.Weights|option.Threads)
	if err != nil {
		return nil, err
	}
	rows, cols := x.Dims()
	t, err := f.critical(level)
	if c.Weights != nil && len(c.Weights) != rows {
		err = fmt.Errorf("%w: x has %d rows and weights has %d", mat.ErrShape, rows, len(c.Weights))
	}
	for i := 0; i < len(c.Weights) && err == nil; i++ {
		err = checkNewWeight(c.Weights[i], i)
	}
	if err = cmp.Or(err, f.checkWidth(cols)); err != nil || rows == 0 {
		return nil, err
	}
	predictions := make([]Prediction, rows)
	suspect := f.solution.ForecastRows(x, c.Weights, c.Threads, func(first int, values, stdErrs, spreads []float64) {
		part := predictions[first:][:len(values)]
		for i, value := range values {
			part[i].set(value, stdErrs[i], spreads[i], t)
		}
		if next := predictions[first+len(part):]; len(next) >= len(part) { // or writing them would wait for memory
			asm.Prefetch(unsafe.Slice(&next[0].Value, min(len(part), 128)*int(unsafe.Sizeof(next[0])/8)))
		}
	})
	if err := f.firstInfinity(x, suspect, func(i int) float64 { return predictions[i].Value }); err != nil {
		return nil, err
	}
	return predictions, nil
}

func (f *Fit) checkWidth(values int) error {
	if want := f.solution.Width(); values != want {
		return fmt.Errorf("%w: a row to predict from needs %s, not %d", mat.ErrShape, plain.Count(want, "value"), values)
	}
	return nil
}

func checkNewWeight(weight float64, row int) error {
	if weight < 0 || math.IsInf(weight, 0) {
		return &mat.ValueError{Input: "weights", Row: row, Column: -1, Value: weight}
	}
	return nil
}

// firstInfinity looks for one in the rows of x that got no value, if x is suspect.
func (f *Fit) firstInfinity(x *mat.Dense, suspect bool, value func(row int) float64) (err error) {
	rows, _ := x.Dims()
	for i := 0; suspect && i < rows && err == nil; i++ {
		if math.IsNaN(value(i)) {
			err = f.infinity(x, i)
		}
	}
	return err
}

// infinity returns an error for the first infinite value of row i, if it has one.
func (f *Fit) infinity(x *mat.Dense, i int) error {
	for j := range f.solution.Width() {
		if v := x.At(i, j); math.IsInf(v, 0) {
			err := &mat.ValueError{Input: "x", Row: i, Column: j, Value: v}
			if k := f.solution.Coefficient(j); k < len(f.Names) {
				err.Name = f.Names[k]
			}
			return err
		}
	}
	return nil
}
