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
// It holds a scaled combination of all the columns that comes to minus the
// residual: the response has −1.
type Estimate struct {
	model    *Model
	column   int          // of the response
	anchored []wide.Float // for the columns less their origin
	coef     []wide.Float // for the columns as given
	residual float64      // √RSS
	bulk     float64      // the size of the terms that cancel to leave it
	refined  bool

	step, slope  []float64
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
	e := &m.estimate
	e.model, e.column, e.refined = m, m.response+k, false
	e.residual = m.echelon.Remainder(e.column)
	e.anchored, e.step = scratch.Zeros(e.anchored, m.r.Cols), scratch.Zeros(e.step, m.r.Cols)
	e.anchored[e.column].Hi = -1
	for i, j := range m.echelon.Kept {
		e.step[j] = m.r.Row(i)[e.column]
	}
	e.advance()
	switch {
	case !m.HasRows() || !m.refinable():
		if m.shifted.Height > 0 && e.losesDigits(goal) {
			e.solveShifted()
		}
	case m.data.Low == nil && !e.losesDigits(goal):
		if e.magnified() {
			e.correct(e.plainGradient())
			e.advance()
		}
	case goal == Coefficients && e.lostToShifts():
		e.refine(goal, m.triangleGradient)
	default:
		e.refine(goal, m.gradient)
		e.refined = true
	}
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
		e.anchored[j] = e.anchored[j].Add(wide.Float{Hi: e.step[j]})
		term := e.anchored[j].Hi * m.sizes[j]
		squares += term * term
	}
	e.bulk = math.Sqrt(squares)
	e.coef = append(e.coef[:0], e.anchored...)
	m.unanchor(e.coef)
}

// cancels reports whether residuals in working precision would lose their digits.
func (e *Estimate) cancels() bool { return e.bulk > e.model.tolerance()*e.residual }

// losesDigits applies Wedin's perturbation bound for least squares: rounding moves
// the fitted values by about ε·(bulk + condition·residual).
func (e *Estimate) losesDigits(goal Goal) bool {
	m := e.model
	if goal == Residuals && e.cancels() {
		return true
	}
	return !e.harmless((e.bulk + m.condition*e.residual) / m.tolerance())
}

// shiftedBulk is the bulk of the columns less their shifts, and the same for what went
// into their Gram matrix, from which the trial was taken too.
func (e *Estimate) shiftedBulk() (whole, summed float64) {
	m, k, t := e.model, e.column-e.model.response, e.model.r.trial
	whole, summed = m.norms[e.column].Shifted*m.norms[e.column].Shifted, t.norms[k]*t.norms[k]
	for j, tried := range t.coef[k*t.pivots:][1:t.pivots] {
		c, size := e.coef[1+j].Hi, m.norms[1+j].Shifted
		whole, summed = whole+c*size*c*size, summed+(c-tried)*size*(c-tried)*size
	}
	return math.Sqrt(whole), math.Sqrt(summed)
}

// magnified reports whether a Cholesky factor loses digits that a fold would keep. It
// moves the fitted values by ε·magnification·bulk and RSS by ε·bulk², where a fold moves
// RSS by ε·bulk·residual.
func (e *Estimate) magnified() bool {
	magnification := e.model.r.magnification
	if magnification == 0 {
		return false
	}
	whole, summed := e.shiftedBulk()
	return summed*summed > max(gramTolerance*e.residual, whole)*e.residual || !e.harmless(magnification*summed/gramTolerance)
}

// harmless reports whether moving the fitted values by ε·size would leave each
// coefficient alone to within ε. A coefficient that is smaller than its own
// standard error is measured against that.
func (e *Estimate) harmless(size float64) bool {
	if size <= e.residual {
		return true
	}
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

// ResidualNorm returns ‖√w·(y − X·coef)‖, where coef is a least-squares solution
// rounded to float64. That differs from √RSS if the terms of X·coef cancel enough, or
// if the shortest solution draws on what little the kept columns leave of the others.
// It leaves out the penalties.
func (e *Estimate) ResidualNorm(coef []float64) float64 {
	m, residual, bulk, penalty := e.model, e.residual, e.bulkOf(coef), 0.0
	scaled := func(j int) float64 { return e.scale(coef[j], j) }
	for j := range m.data.Penalties {
		penalty += scaled(j) * m.penalty(1+j) * scaled(j)
	}
	if penalty > 0 {
		residual = math.Sqrt(max(residual*residual-penalty, 0))
	}
	if y := e.Norms().Raw; residual < e.residual/16 || verdict.Roundoff*bulk > 1e-7*residual && bulk > 1e3*y || (m.shortest != nil || m.anchored != nil) && residual < 1e-3*y {
		rounded := make([]wide.Float, m.r.Cols)
		for j := range coef {
			rounded[m.first+j].Hi = scaled(j)
		}
		rounded[e.column].Hi = -1
		residual = m.norm(rounded, e.column)
	}
	return fold.Ldexp(residual, m.r.Exponent(e.column))
}

// norm returns that of a combination of X and one response, in doubled precision:
// from the rows if there are any, and otherwise from the triangle.
func (m *Model) norm(coef []wide.Float, response int) float64 {
	if m.HasRows() {
		g := m.gradient(coef, response)
		defer g.release()
		return math.Sqrt(g.squares)
	}
	squares, row := 0.0, make([]float64, m.r.Cols-m.first)
	for i := range m.r.Height {
		var sum wide.Float
		if m.data.Penalties == nil {
			m.RawRow(row, i)
		} else if clear(row); i < m.unpenalised.Height {
			copy(row, m.unpenalised.Row(i)[m.first:])
		}
		for j, v := range row {
			sum = sum.Add(wide.Product(v, coef[m.first+j].Hi))
		}
		squares += sum.Hi * sum.Hi
	}
	return math.Sqrt(squares)
}
