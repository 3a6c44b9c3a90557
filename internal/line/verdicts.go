package line

import (
	"math"

	"github.com/qrfit/qrfit/internal/verdict"
)

// Squares beyond these shares of the squares of the data leave no verdict in doubt. Between
// them package verdict is asked, which takes as long as the rest of a short fit.
const (
	clearlyVaries  = (8 * verdict.RankTolerance) * (8 * verdict.RankTolerance)
	clearlyMisses  = (8 * verdict.Roundoff) * (8 * verdict.Roundoff)
	clearlyPerfect = verdict.Roundoff * verdict.Roundoff
)

// norms returns those of a column, from its mean and its squares about that.
func (f *Fit) norms(mean, squares float64) (n verdict.Norms) {
	n.Measure(0, mean*math.Sqrt(float64(f.N)), math.Sqrt(max(squares, 0)), verdict.NoDiscount, true)
	return n
}

// isAliased asks the rank rule whether x depends on the ones.
func (f *Fit) isAliased(sxx float64) bool {
	ones, x := f.norms(1, 0), f.norms(f.MeanX, sxx)
	relation := verdict.Relate(&x, x.Centred)
	relation.Add(f.MeanX, 0, &ones)
	return relation.Dependent()
}

// judge finishes a fit that may be perfect. It returns the sum of squares that the line,
// rounded to float64, may leave.
func (f *Fit) judge(sxx, explained, rss, size, perDF, inverse, leverage float64) float64 {
	squares, floor := verdict.Squares{Explained: explained}, clearlyPerfect*size
	if rss > floor || explained <= clearlyVaries*size {
		x, y := f.norms(f.MeanX, sxx), f.norms(f.MeanY, explained+rss)
		relation := verdict.Relate(&y, 0)
		relation.Add(f.Slope, 1, &x)
		floor, squares.Constant = relation.Floor(true)*relation.Floor(true), y.Constant()
		if rss > floor {
			squares.Residual = rss
		}
	}
	f.setErrors(squares.Residual, perDF, inverse, leverage)
	f.R2, f.T = squares.R2(), f.Slope/f.SlopeStdErr
	if squares.Residual == 0 && explained <= verdict.Clearly*verdict.Clearly*floor {
		f.T = math.NaN()
	}
	return max(rss, floor)
}
