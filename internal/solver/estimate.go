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
	terms       float64      // √(‖y‖² + Σ‖bⱼ·xⱼ‖²), which cancel to leave it; the norms are the model's errorScales
	refined     bool         // from the rows, in doubled precision

	step []float64 // a right side, at first Qᵀy, and then R⁻¹ times that

	// Memory that is kept for reuse.
	slope, shift, negCoef []float64
	doubled               []wide.Float
	columns               []int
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
	e := m.startEstimate(m.designCols + k)
	e.residual = m.echelon.Remainder(e.column)
	for i, j := range m.echelon.Kept {
		e.step[j] = m.r.Row(i)[e.column]
	}
	e.advance()

	// Two kinds of digits may be missing. Those that even a fold would lose take doubled precision
	// to regain, and losesDigits asks about them. Those that only the Gram route loses take less.
	switch {
	case !m.HasRows() || !m.refinable():
		// No pass can help, but what putting the shifts back has cost can be regained.
		if m.shifted.Height > 0 && e.losesDigits(goal) {
			e.solveShifted()
		}
	case m.data.Low == nil && !e.losesDigits(goal):
		e.polish() // the usual case, in which only the second kind can be missing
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
	squares := m.errorScales[e.column] * m.errorScales[e.column]
	for _, j := range m.echelon.Kept {
		e.shiftedCoef[j] = e.shiftedCoef[j].Add(wide.Float{Hi: e.step[j]})
		term := e.shiftedCoef[j].Hi * m.errorScales[j]
		squares += term * term
	}
	e.terms = math.Sqrt(squares)
	e.coef = append(e.coef[:0], e.shiftedCoef...)
	m.unanchor(e.coef)
}

// losesDigits reports whether even a fold would leave the goal short of its digits.
func (e *Estimate) losesDigits(goal Goal) bool {
	return goal == Residuals && e.cancels() || !e.foldHarmless(e.terms, e.model.condition)
}

// foldHarmless applies Wedin's perturbation bound for least squares: rounding moves the fitted values
// by about ε·(terms + condition·residual). The errors of the terms stop averaging out sooner, since
// rows that repeat, as those of dummies do, are rounded alike.
func (e *Estimate) foldHarmless(terms, condition float64) bool {
	const mostAveraged = 256
	tolerance := e.model.tolerance()
	return e.harmless(terms/min(tolerance, mostAveraged) + condition*e.residual/tolerance)
}

// cancels reports whether residuals in working precision would lose their digits.
func (e *Estimate) cancels() bool { return e.terms > e.model.tolerance()*e.residual }

// harmless reports whether moving the fitted values by ε·size, and so each bⱼ by ε·size·spread[j],
// stays within ε·|bⱼ| or within ε·residual·spread[j]. The second is the yardstick of a small
// coefficient: the standard error that one typical row would leave it.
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
