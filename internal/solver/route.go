package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
)

// There are two routes to the triangle. Householder's fold moves each column by a few
// roundoffs of its norm. CholeskyQR factors the Gram matrix, in half the flops, and
// moves it by K times as much, where the magnification K = ‖S·R⁻¹‖ is about the
// condition number of the centred columns; S is the diagonal matrix of their norms.
// Variances then lose K² roundoffs.
//
// So that route is taken only if K proves small. A sample of the rows is summed
// first, and hard data goes to the fold at the cost of that sample alone. Any doubt
// about rank or range goes there too.
//
// If y is fitted closely, RSS would cancel in the Gram matrix. So a rough fit to the
// sample, the trial, is taken from y before summing and added back to R afterwards.
// A sieve keeps tiles with outliers out of the sums, and they join R by reflectors.
// The coefficients of many columns may come from sums in single precision; see single.go.

// A tolerable magnification depends on what the triangle is for.
type tolerable struct {
	magnification float64
	responses     bool // they count as columns, since no residual will be recomputed
	single        bool // the sums may be in single precision, since refinement will follow
}

var (
	foldOnly        = tolerable{}
	forSubmodels    = tolerable{magnification: 10, responses: true}    // every remainder stays within verdict.ArithmeticError
	forInference    = tolerable{magnification: fold.SafeMagnification} // standard errors keep 13 digits
	forCoefficients = tolerable{magnification: 1e4}                    // one round of refinement is as good as the fold
)

// choleskyQR makes r the triangle of src, or spoils it and reports false if the fold should.
func (r *Reduction) choleskyQR(src *reader, limit tolerable, heaviest float64) bool {
	if limit == foldOnly || !r.suitsGram(src) {
		return false
	}
	r.startTrial(src, limit)

	// Guess the route from a sample, whose triangle r holds for now.
	source := idleSieves.Get()
	defer source.release()
	source.selectSample(src)
	sample := fold.Gram(&source.runs, asm.Double, src.Threads)
	defer sample.Release()
	if sample.N <= int64(r.Cols) || source.outweighed(sample, heaviest) {
		return false
	}
	if !r.Cholesky(sample, r.trial.designCols, src.Threads) {
		return false
	}
	route := r.chooseRoute(limit)
	if route == byFold {
		return false
	}
	if limit.single && r.suitsSingle(sample) {
		r.precision = asm.Single
	}
	source.setOutlierLimit(sample)
	if route == byGramLessTrial {
		r.fitTrial()
		source.selectAllLess(r.trial)
	} else {
		source.selectRest()
	}

	// Sum the rows, and confirm the guess on all of them.
	confirmed := r.factor(source, sample, limit)
	if !confirmed && r.worthDouble() {
		r.precision, source.held = asm.Double, nil
		confirmed = r.factor(source, sample, limit)
	}
	return confirmed && source.foldHeld(r)
}

// factor makes r the Cholesky factor of the sample and the other rows of source, and reports
// whether that is tolerable.
func (r *Reduction) factor(source *sieve, sample *gram.Matrix, limit tolerable) bool {
	p := &source.src.Problem
	g := fold.Gram(source, r.precision, p.Threads)
	defer g.Release()
	if !r.trial.fitted { // or source has the sample's rows too, less the trial
		g.Include(sample)
	}
	if !r.Cholesky(g, r.trial.designCols, p.Threads) {
		return false
	}
	r.magnification = max(1, r.Magnification(1, r.trial.designCols, 5))
	if !(r.magnification <= limit.magnification) || r.precision == asm.Single && !r.bearsSingle(g) {
		return false
	}
	for j := 1; j < r.trial.designCols; j++ {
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

type route int

const (
	byFold route = iota
	byGram
	byGramLessTrial
)

// chooseRoute predicts the cheapest accurate route from the triangle of a sample. A fit is
// close if the terms that cancel in y − X·b dwarf the residual.
func (r *Reduction) chooseRoute(limit tolerable) route {
	guess, design := r.guessMagnification(limit.magnification), float64(r.trial.designCols)
	df := float64(r.N) - design
	closeFits := 0 // which would each need a pass of refinement
	for j := r.trial.designCols; j < r.Cols; j++ {
		if closeness := r.closeness(j); closeness*max(guess, closeness) > gramTolerance/2 {
			closeFits++
		}
	}
	lessTrial := guess * math.Sqrt(design/df) // the closeness that a trial would leave
	responses, collinear := r.Cols-r.trial.designCols, guess > fold.MildMagnification
	affordable := min(r.Cols/16, 1+r.Cols/40) // passes, in the time that the route saves
	switch {
	case guess > limit.magnification:
		return byFold
	case collinear && responses > affordable: // each may need a pass, however it fits
		return byFold
	case closeFits > 0 && guess*lessTrial < gramTolerance/2:
		return byGramLessTrial
	case closeFits > affordable:
		return byFold
	}
	return byGram
}

// closeness guesses the terms of a response's fit over its residual, from the triangle of a sample.
func (r *Reduction) closeness(j int) float64 {
	inflation, _ := r.Inflation(j)
	return math.Sqrt(2 * inflation * (1 - float64(r.trial.designCols)/float64(r.N)))
}

// guessMagnification tells that of all the rows from the triangle of a sample. Few rows
// make any columns look collinear, by the factors of a Wishart matrix.
//
// A pair of like columns with a variance inflation factor v has K² ≈ 2v − 1, and a shift away
// from the mean multiplies both by the inflation that is due to the ones.
func (r *Reduction) guessMagnification(limit float64) float64 {
	share, squared := 1/float64(r.N), 1.0
	for j := 1; j < r.trial.designCols; j++ {
		byAll, byOnes := r.Inflation(j)
		if pair := 2*byAll*(1-float64(j)*share) - byOnes; pair > squared {
			squared = pair
		}
	}
	guess := math.Sqrt(squared) // seldom far below
	if guess > limit || guess < max(fold.MildMagnification, limit/50) {
		return guess
	}
	return max(guess, r.Magnification(1, r.trial.designCols, 1)*(1-math.Sqrt(float64(r.trial.designCols)*share)))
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
