package solver

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/verdict"
)

// polish refines in working precision, until a Cholesky factor has given as good an estimate as
// a fold would. As a rule that takes no pass, and one at most unless the sums were in single precision.
//
// With a roundoff u in the sums, each step should be u·K² times the one before. But rounding
// errors that are all alike, as those of dummies are, pile up in one direction, which takes about
// 1/√rank of a step. So u is measured from each step too, and the larger value counts.
func (e *Estimate) polish() {
	m, k := e.model, e.model.r.magnification
	if !m.r.byCholesky() {
		return
	}
	solved, whole := e.shiftedTerms()
	for coarseness := m.r.coarseness(); e.gramLostDigits(solved, whole, coarseness); {
		gain := e.correct(e.plainGradient())
		e.advance()
		step := max(e.stepTerms(), math.Sqrt(gain))
		if !(step < solved/4) { // the rounding of the pass itself is all that is left
			break
		}
		measured := step / solved * math.Sqrt(float64(m.Rank())) / (k * k)
		solved, coarseness = step, max(m.r.coarseness(), measured/verdict.Roundoff)
	}
}

// shiftedTerms returns e.terms for the shifted columns: for the fit that was solved from the Gram
// matrix, which is less any trial, and for the whole fit. It leaves out the term of the ones, which
// outweighs the others only if it is most of the residual.
func (e *Estimate) shiftedTerms() (solved, whole float64) {
	m, k, t := e.model, e.column-e.model.designCols, e.model.r.trial
	whole, solved = m.norms[e.column].Shifted*m.norms[e.column].Shifted, t.norms[k]*t.norms[k]
	for j, tried := range t.coef[k*m.designCols:][1:m.designCols] {
		c, size := e.coef[1+j].Hi, m.norms[1+j].Shifted
		whole, solved = whole+c*size*c*size, solved+(c-tried)*size*(c-tried)*size
	}
	return max(math.Sqrt(solved), e.residual), math.Sqrt(whole)
}

// gramLostDigits reports whether a solve with a Cholesky factor has lost digits that a fold would keep.
// If the sums have a roundoff u of coarseness·ε, it moves the fitted values by u·K·solved and RSS by
// u·solved², where a fold moves RSS by ε·whole·residual.
func (e *Estimate) gramLostDigits(solved, whole, coarseness float64) bool {
	residual := max(e.residual, verdict.Roundoff*whole)
	return coarseness*solved*solved > max(gramTolerance*residual, whole)*residual ||
		!e.gramHarmless(e.model.r.magnification, fold.MildMagnification, coarseness*solved)
}

// gramHarmless is [Estimate.harmless] for the errors of a Gram matrix. They do not average
// out over the rows, so beyond a mild magnification only the standard error may hide them.
func (e *Estimate) gramHarmless(magnification, mild, terms float64) bool {
	size, noise := magnification*terms/gramTolerance, e.residual
	if magnification > mild {
		noise /= math.Sqrt(float64(e.model.r.N))
	}
	return size <= noise || e.keepsCoefficients(size)
}

// stepTerms returns the root sum of squares of the terms of the latest step, for the shifted columns.
func (e *Estimate) stepTerms() float64 {
	squares := 0.0
	for _, j := range e.model.echelon.Kept {
		term := e.step[j] * e.model.norms[j].Shifted
		squares += term * term
	}
	return math.Sqrt(squares)
}
