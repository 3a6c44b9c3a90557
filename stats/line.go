package stats

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/line"
	"github.com/qrfit/qrfit/internal/store"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// A LineFit is the straight line y = Intercept + Slope·x. Its fields are all that its
// methods need. A figure that is undefined is NaN: those of the slope if x is constant,
// R2 and T if y is, and the standard errors if there are only two points.
type LineFit struct {
	Slope, Intercept             float64
	SlopeStdErr, InterceptStdErr float64 // 0 for a perfect fit

	T     float64 // Slope/SlopeStdErr
	R2    float64
	Sigma float64 // the standard error of the residuals
	N     int64   // the points that hold no NaN

	// The line passes through the means. That of x is MeanX + MeanXRest, since one
	// float64 holds too few digits of a mean of timestamps.
	MeanX, MeanXRest, MeanY float64
}

// Line fits a straight line to the points (x[i], y[i]) that hold no NaN. It has the
// conventions and the accuracy of [OLS] on one column, and does not allocate.
func Line(x, y []float64) (f LineFit, err error) {
	err = (*line.Fit)(&f).Set(x, y) // short enough to inline, which saves a copy of f
	return
}

// P returns the two-sided p-value of the test that the slope is 0.
func (f LineFit) P() float64 { return 2 * dist.TTail(math.Abs(f.T), float64(f.N-2)) }

// Predict returns the height of the line at x, which is NaN if x is not finite or the
// slope is too small for a float64. A fit to a constant x has a height only there.
func (f LineFit) Predict(x float64) float64 {
	step, value := f.fromMean(x), f.Intercept+f.Slope*x
	switch {
	case x-x != 0, math.Abs(f.Slope) < 0x1p-1040 && f.R2 > 0: // the slope has underflowed
		return math.NaN()
	case math.IsNaN(f.Slope) && math.Abs(step) <= 4*verdict.RankTolerance*math.Abs(f.MeanX):
		return f.MeanY
	case math.Abs(f.Intercept) > 4*math.Abs(value) && math.Abs(step) < math.Abs(x): // it has cancelled
		return f.MeanY + f.Slope*step
	}
	return value
}

func (f LineFit) fromMean(x float64) float64 { return x - f.MeanX - f.MeanXRest }

// PredictInterval is [LineFit.Predict] with intervals at a level such as 0.95. An
// infinite x is an error.
func (f LineFit) PredictInterval(x, level float64) (Prediction, error) {
	value, err := f.Predict(x), checkLevel(level)
	if math.IsInf(x, 0) {
		err = &mat.ValueError{Input: "x", Column: -1, Value: x}
	}
	if err != nil || math.IsNaN(value) {
		return noPrediction(), err
	}
	se, df := f.Sigma/math.Sqrt(float64(f.N)), f.N-1
	if !math.IsNaN(f.Slope) {
		se, df = math.Hypot(se, f.SlopeStdErr*f.fromMean(x)), f.N-2
	}
	var p Prediction
	p.set(value, se, math.Hypot(se, f.Sigma), infer.Critical(level, df))
	return p, nil
}

// String gives the equation, with each standard error in brackets.
func (f LineFit) String() string {
	sign := "+"
	if f.Slope < 0 {
		sign = "-"
	}
	return fmt.Sprintf("y = %.6g (%.3g) %s %.6g (%.3g) x, R² = %.4f, n = %d",
		f.Intercept, f.InterceptStdErr, sign, math.Abs(f.Slope), f.SlopeStdErr, f.R2, f.N)
}

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (f LineFit) MarshalJSON() ([]byte, error) { return marshal(f) }

// UnmarshalJSON reads them back.
func (f *LineFit) UnmarshalJSON(data []byte) error { return store.Fields(f).Update(data) }
