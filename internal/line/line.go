// Package line fits one straight line, as a rule in one pass and with no memory.
//
// The pass takes residuals from a guess, a line that suits three of the points, in doubled
// precision. The fit is the guess plus the regression of those residuals on x, which is
// a step of iterative refinement. They are about as small as the final ones, so their sums
// do not cancel, however far the data lies from 0 and however near R² is to 1. Where they
// do cancel the guess was poor, and the fit is the guess for another pass.
package line

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A Fit has the fields of a stats.LineFit.
type Fit struct {
	Slope, Intercept             float64
	SlopeStdErr, InterceptStdErr float64
	T, R2, Sigma                 float64
	N                            int64
	MeanX, MeanXRest, MeanY      float64
}

// Set fits the points that hold no NaN. An error leaves f zero.
func (f *Fit) Set(x, y []float64) error {
	if len(x) != len(y) {
		return fmt.Errorf("%w: x has %d rows and y has %d", mat.ErrShape, len(x), len(y))
	}
	g, outcome := firstGuess(x, y), unsettled
	for pass := 0; pass < 3 && outcome == unsettled; pass++ {
		g, outcome = f.refine(x, y, g, pass)
	}
	if outcome == settled {
		return nil
	}
	err := f.setRescaled(x, y)
	if err != nil {
		*f = Fit{}
	}
	return err
}

// A guess is a line, and a value near the mean of x.
type guess struct{ centre, intercept, slope float64 }

// firstGuess takes the least-squares slope of a point from each end and one from the
// middle, which needs no branch on their order.
func firstGuess(x, y []float64) guess {
	y = y[:len(x)]
	first, last := 0, len(x)-1
	for first < last && math.IsNaN(x[first]+y[first]) {
		first++
	}
	for first < last && math.IsNaN(x[last]+y[last]) {
		last--
	}
	if last < 0 {
		return guess{}
	}
	middle := (first + last) / 2
	for middle < last && math.IsNaN(x[middle]+y[middle]) {
		middle++
	}
	a, b, c := x[middle]-x[first], x[last]-x[first], x[last]-x[middle]
	g := guess{centre: x[first] + (a+b)*(1.0/3)}
	if squares := a*a + b*b + c*c; squares > 0 {
		g.slope = (a*(y[middle]-y[first]) + b*(y[last]-y[first]) + c*(y[last]-y[middle])) / squares
	}
	g.intercept = math.FMA(-g.slope, x[first], y[first])
	return g
}

// An outcome is what a pass has come to.
type outcome int

const (
	settled    outcome = iota
	unsettled          // the sums have cancelled
	outOfRange         // they hold Inf or no point, or squares leave the range of a float64
)

const (
	cancellation      = 64 // how many times what is left of it a sum of squares may be
	smallest, largest = 0x1p-300, 0x1p300
)

// refine makes a pass. It sets f, which is right if that is settled, and returns a better guess.
//
// A short line spends its time waiting for divisions and roots, so few depend on others.
func (f *Fit) refine(x, y []float64, g guess, pass int) (guess, outcome) {
	var s asm.LineSums
	n := float64(len(x))
	share, perDF := 1/n, 1/(n-2) // need not wait for the sums, unless there are gaps
	s.Set(x, y, g.centre, g.intercept, g.slope, pass > 0 && f.N < int64(len(x)))
	if s.N != n {
		n, share, perDF = s.N, 1/s.N, 1/(s.N-2)
	}
	nxx, nxr, nrr := n*s.DD-s.D*s.D, n*s.DR-s.D*s.R, n*s.RR-s.R*s.R // n times the centred sums
	step, inverse := nxr/nxx, n/nxx
	dMean, rMean, sxx := s.D*share, s.R*share, nxx*share
	xMean := wide.Sum(g.centre, dMean)
	f.N, f.MeanX, f.MeanXRest = int64(n), xMean.Hi, xMean.Lo
	f.MeanY = math.FMA(g.slope, g.centre, g.intercept) + (g.slope*dMean + rMean)
	xx := sxx + n*xMean.Hi*xMean.Hi
	aliased := sxx <= clearlyVaries*xx && f.isAliased(sxx)
	if aliased {
		step, inverse, perDF = -g.slope, 0, 1/(n-1)
	}
	slope, rss := g.slope+step, (nrr-step*nxr)*share
	explained, leverage := slope*sxx*slope, share+xMean.Hi*xMean.Hi*inverse
	yy := explained + rss + n*f.MeanY*f.MeanY
	f.Slope, f.Intercept = slope, g.intercept+(rMean-step*xMean.Hi)

	left, size := rss, yy+slope*xx*slope // what the guess should leave, and the data
	if rss > clearlyMisses*size {
		f.setErrors(rss, perDF, inverse, leverage)
		f.R2, f.T = explained/(explained+rss), slope/f.SlopeStdErr
	} else {
		left = f.judge(sxx, explained, rss, size, perDF, inverse, leverage)
		if f.Intercept*f.Intercept < clearlyMisses*s.RR*leverage {
			f.Intercept = 0 // as far as doubled precision can tell
		}
	}
	if aliased {
		f.Slope, f.SlopeStdErr, f.T = math.NaN(), math.NaN(), math.NaN()
	}

	switch {
	case !(s.Peak+s.RR+xx+yy < largest) || xx < smallest && !zeros(x) || yy < smallest && !zeros(y):
		return g, outOfRange
	case s.DD > cancellation*sxx, s.RR > cancellation*left, aliased && g.slope != 0:
	case pass == 0 && s.DD*s.RR > 16*cancellation*cancellation*explained*sxx: // R² is near 0
	default:
		return g, settled
	}
	return guess{xMean.Hi, g.intercept + (rMean - (slope-g.slope)*xMean.Hi), slope}, unsettled
}

// setErrors takes the variances of the slope and the intercept for each unit of σ².
func (f *Fit) setErrors(rss, perDF, slope, intercept float64) {
	f.SlopeStdErr, f.InterceptStdErr, f.Sigma = math.Sqrt(rss*(perDF*slope)), math.Sqrt(rss*(perDF*intercept)), math.Sqrt(rss*perDF)
}
