package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
)

// There are two routes to the triangle. Householder's fold moves each column by a few
// roundoffs of its norm. CholeskyQR factors the Gram matrix, in half the flops, and
// moves it by K times as much, where the magnification K = ‖S·R⁻¹‖ and the diagonal of S
// holds the norms of the shifted columns. K is about the condition number of the centred
// columns scaled alike, and more if a shift is far from its mean. Variances lose K² roundoffs.
//
// So that route is taken only if K proves small. A sample of the rows is summed
// first, and hard data goes to the fold at the cost of that sample alone. Any doubt
// about rank or range goes there too.
//
// If y is fitted closely, RSS would cancel in the Gram matrix. So a rough fit to the
// sample, the trial, is taken from y before summing and added back to R afterwards.
// A sieve keeps tiles with outliers out of the sums, and they join R by reflectors.
// The coefficients of many columns may come from sums in single precision; see single.go.

// gramErrors describes the rounding errors of a Cholesky factor. It is zero for a fold.
type gramErrors struct {
	magnification float64
	precision     asm.Precision // of the sums
	outliers      bool          // were folded in afterwards, and the magnification does not cover them
}

func (g gramErrors) byCholesky() bool { return g.magnification > 0 }

// coarseness returns the roundoff of the sums in those of a float64, and so 1 as a rule.
func (g gramErrors) coarseness() float64 {
	if g.precision == asm.Single {
		return 1 << (53 - 24)
	}
	return 1
}

// gramTolerance is how many roundoffs a bound on those errors may come to, and leave 13 digits.
// It does not grow with the rows, over which they need not average out.
const gramTolerance = 128

// A gramLimit is the most magnification that is tolerable, which depends on what the triangle is for.
type gramLimit struct {
	magnification float64
	responses     bool // they count as columns, since no residual will be recomputed
	single        bool // the sums may be in single precision, since refinement will follow
}

var (
	foldOnly        = gramLimit{}
	forSubmodels    = gramLimit{magnification: 10, responses: true}    // every remainder stays within verdict.ArithmeticError
	forInference    = gramLimit{magnification: fold.SafeMagnification} // standard errors keep 13 digits
	forCoefficients = gramLimit{magnification: 1e4}                    // one round of refinement is as good as the fold
)

// choleskyQR makes r the triangle of src, or spoils it and reports false if the fold should.
func (r *Reduction) choleskyQR(src *reader, limit gramLimit, heaviest float64) bool {
	if limit == foldOnly || !r.suitsGram(src) {
		return false
	}
	_, responses := src.Y.Dims()
	if r.designCols = r.Cols - responses; limit.responses {
		r.designCols = r.Cols
	}
	r.clearTrial()

	// Guess the route from a sample, whose triangle r holds for now.
	rows := idleSieves.Get() // first the sample, and then the rest
	defer rows.release()
	rows.selectSample(src)
	sample := fold.Gram(&rows.runs, asm.Double, src.Threads) // unsieved, since it tells what an outlier is
	defer sample.Release()
	if sample.N <= int64(r.Cols) || rows.outweighed(sample, heaviest) {
		return false
	}
	if !r.Cholesky(sample, r.designCols, src.Threads) {
		return false
	}
	route := r.chooseRoute(limit)
	if route == byFold {
		return false
	}
	if limit.single && r.suitsSingle(sample) {
		r.precision = asm.Single
	}
	rows.setOutlierLimit(sample)
	if route == byGramLessTrial {
		r.fitTrial()
		rows.selectAllLess(r.trial)
	} else {
		rows.selectRest()
	}

	// Sum the rows, and confirm the guess on all of them.
	confirmed := r.factor(rows, sample, limit)
	if !confirmed && r.worthDouble() {
		r.precision, rows.held = asm.Double, nil
		confirmed = r.factor(rows, sample, limit)
	}
	return confirmed && rows.foldHeld(r)
}

// factor makes r the Cholesky factor of the sample and the other rows, and reports
// whether that is tolerable.
func (r *Reduction) factor(rows *sieve, sample *gram.Matrix, limit gramLimit) bool {
	p := &rows.src.Problem
	g := fold.Gram(rows, r.precision, p.Threads)
	defer g.Release()
	if !r.trial.fitted { // or these rows include the sample's, less the trial
		g.Include(sample)
	}
	if !r.Cholesky(g, r.designCols, p.Threads) {
		return false
	}
	r.magnification = max(1, r.Magnification(1, r.designCols, fold.PowerRounds))
	if !(r.magnification <= limit.magnification) || r.precision == asm.Single && !r.bearsSingle(g) {
		return false
	}
	for j := 1; j < r.designCols; j++ {
		if g.Squares(j) == 0 && !r.constant(j, p) {
			return false
		}
	}
	return r.restoreResponses(g, p)
}

// suitsGram reports whether the problem is plain and tall enough to try.
func (r *Reduction) suitsGram(src *reader) bool {
	const fewestRows, rowsPerColumn = 750, 9 // or the sample would cost hard data a tenth more
	rows, cols := src.Dims()
	if rows < fewestRows+rowsPerColumn*cols || src.Low != nil || src.unweighted {
		return false
	}
	for _, shift := range r.Shift { // or the model would need units
		if !fold.Moderate(math.Abs(shift)) {
			return false
		}
	}
	return true
}

// constant reports whether a column with no squares is constant, rather than too small
// to have any. In double precision, only with a shift of 0 can a difference be so small.
func (r *Reduction) constant(j int, p *Problem) bool {
	return r.Data[j] == 0 && (r.Shift[j] != 0 && r.precision == asm.Double || p.isAll(j, r.Shift[j]))
}

// isAll reports whether column j of [1 X Y] has the value in every observation.
func (p *Problem) isAll(j int, value float64) bool {
	rows, predictors := p.X.Dims()
	data, rowStride, colStride := p.X.Raw()
	j--
	if j >= predictors {
		data, rowStride, colStride = p.Y.Raw()
		j -= predictors
	}
	for i := range rows {
		if data[i*rowStride+j*colStride] != value && p.Usable(i) {
			return false
		}
	}
	return true
}
