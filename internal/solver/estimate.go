package solver

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
)

// An Estimate is the fit of one response.
//
// Its vectors are scaled, and indexed by the columns of [1 X Y]. The response's coefficient
// is −1, so that [1 X Y]·coef = fitted − y.
type Estimate struct {
	model       *Model
	column      int          // of the response
	shiftedCoef []wide.Float // for the columns less their origin
	coef        []wide.Float // for the columns as given
	residual    float64      // √RSS
	terms       float64      // the root sum of squares of the norms of the terms that cancel to leave it
	refined     bool         // from the rows, in doubled precision

	step         []float64    // a right side, at first Qᵀy, and then R⁻¹ times that
	slope        []float64    // room for a gradient
	shift, plain []float64    // for a pass in working precision
	doubled      []wide.Float // a triangle
	columns      []int        // and its columns
}

// A Goal says which results must keep their digits.
type Goal int

// The goals.
const (
	Coefficients Goal = iota
	Residuals         // and coefficients
)

// Estimate fits response k, and refines the fit if it needs to and can. The next
// call overwrites the result.
func (m *Model) Estimate(k int, goal Goal) *Estimate {
	e := m.startEstimate(m.response + k)
	e.residual = m.echelon.Remainder(e.column)
	for i, j := range m.echelon.Kept {
		e.step[j] = m.r.Row(i)[e.column]
	}
	e.advance()
	switch {
	case !m.HasRows() || !m.refinable():
		// No pass can help, but what putting the shifts back has cost can be regained.
		if m.shifted.Height > 0 && e.losesDigits(goal) {
			e.solveShifted()
		}
	case m.data.Low == nil && !e.losesDigits(goal):
		// A fold would have been good enough.
		e.polish()
	case goal == Coefficients && e.lostToShifts():
		// The shifted triangle has the digits, and is read sooner than the rows.
		e.refine(goal, m.triangleGradient)
	default:
		e.refineFromRows(goal)
	}
	return e
}

// startEstimate returns the estimate of zeros for the response in the given column.
func (m *Model) startEstimate(column int) *Estimate {
	e := &m.estimate
	e.model, e.column, e.refined = m, column, false
	e.shiftedCoef, e.step = scratch.Zeros(e.shiftedCoef, m.r.Cols), scratch.Zeros(e.step, m.r.Cols)
	e.shiftedCoef[column].Hi = -1
	return e
}

// advance adds R⁻¹·step to the coefficients.
func (e *Estimate) advance() {
	e.model.echelon.Solve(e.step)
	e.addStep()
}

// addStep adds the step itself.
func (e *Estimate) addStep() {
	m := e.model
	squares := m.sizes[e.column] * m.sizes[e.column]
	for _, j := range m.echelon.Kept {
		e.shiftedCoef[j] = e.shiftedCoef[j].Add(wide.Float{Hi: e.step[j]})
		term := e.shiftedCoef[j].Hi * m.sizes[j]
		squares += term * term
	}
	e.terms = math.Sqrt(squares)
	e.coef = append(e.coef[:0], e.shiftedCoef...)
	m.unanchor(e.coef)
}

// cancels reports whether residuals in working precision would lose their digits.
func (e *Estimate) cancels() bool { return e.terms > e.model.tolerance()*e.residual }

// losesDigits applies Wedin's perturbation bound for least squares: rounding moves
// the fitted values by about ε·(terms + condition·residual).
func (e *Estimate) losesDigits(goal Goal) bool {
	m := e.model
	if goal == Residuals && e.cancels() {
		return true
	}
	return !e.harmless((e.terms + m.condition*e.residual) / m.tolerance())
}

// shiftedTerms returns e.terms for the shifted columns: that of the whole fit, and that of
// the fit less the trial, which is what the Gram matrix summed. The ones have a term too,
// which outweighs the others only if it is most of the residual.
func (e *Estimate) shiftedTerms() (whole, summed float64) {
	m, k, t := e.model, e.column-e.model.response, e.model.r.trial
	whole, summed = m.norms[e.column].Shifted*m.norms[e.column].Shifted, t.norms[k]*t.norms[k]
	for j, tried := range t.coef[k*t.designCols:][1:t.designCols] {
		c, size := e.coef[1+j].Hi, m.norms[1+j].Shifted
		whole, summed = whole+c*size*c*size, summed+(c-tried)*size*(c-tried)*size
	}
	return math.Sqrt(whole), max(math.Sqrt(summed), e.residual)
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

// magnified reports whether a solve with a Cholesky factor has lost digits that a fold would keep.
// Terms is the size of what it solved for, and whole that of the fit. If the sums have a roundoff u
// of coarseness·ε, it moves the fitted values by u·K·terms and RSS by u·terms², where a fold moves
// RSS by ε·whole·residual.
func (e *Estimate) magnified(terms, whole, coarseness float64) bool {
	residual := max(e.residual, verdict.Roundoff*whole)
	return coarseness*terms*terms > max(gramTolerance*residual, whole)*residual ||
		!e.gramHarmless(e.model.r.magnification, fold.MildMagnification, coarseness*terms)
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

// harmless reports whether moving the fitted values by ε·size would leave each
// coefficient alone to within ε. A coefficient that is smaller than the error that one
// typical row would leave it is measured against that.
func (e *Estimate) harmless(size float64) bool {
	return size <= e.residual || e.keepsCoefficients(size)
}

func (e *Estimate) keepsCoefficients(size float64) bool {
	for _, j := range e.model.echelon.Kept {
		if e.model.spread[j]*size > math.Abs(e.coef[j].Hi) {
			return false
		}
	}
	return true
}

// Coef returns coefficient j, or 0 if it is aliased.
func (e *Estimate) Coef(j int) float64 {
	return fold.Ldexp(e.Scaled(j).Hi, e.Unit()-e.model.Unit(j))
}

// Scaled returns coefficient j as it is held.
func (e *Estimate) Scaled(j int) wide.Float { return e.coef[e.model.first+j] }

// Unit returns the e for which the response is held divided by 2^e.
func (e *Estimate) Unit() int { return e.model.r.Unit(e.column) }

// Norms returns the scaled norms of the response.
func (e *Estimate) Norms() *verdict.Norms { return &e.model.norms[e.column] }

// Remainder returns the scaled √RSS, even if that is only rounding.
func (e *Estimate) Remainder() float64 { return e.residual }
