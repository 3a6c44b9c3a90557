package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// Roundoff is the largest relative error of rounding to float64.
const Roundoff = 0x1p-53

// An Estimate is the fit of one response, in the model's units.
//
// Its coefficients are a combination of all the columns that comes to minus the
// residual: the response has −1.
type Estimate struct {
	Column   int          // of the response
	Anchored []wide.Float // coefficients of the columns less their origin
	Coef     []wide.Float // coefficients of the columns as given
	Residual float64      // √RSS
	Refined  bool

	noisy       bool    // the fit is not perfect, though its weighted residual suggests so
	bulk        float64 // the size of the terms that cancel to leave the residual
	step, slope []float64
}

// A Goal says which results must keep their digits.
type Goal int

// The goals.
const (
	Coefficients Goal = iota
	Residuals         // and coefficients
)

// Estimate fits response k. Given the data that was reduced, it refines the fit
// if it needs to. The next call overwrites the result.
func (m *Model) Estimate(k int, data *Problem, goal Goal) *Estimate {
	e := &m.estimate
	e.Column, e.Refined, e.noisy = m.Response+k, false, false
	e.Residual = m.remainder(e.Column)
	e.Anchored, e.step = scratch.Zeros(e.Anchored, m.Cols), scratch.Zeros(e.step, m.Cols)
	e.Anchored[e.Column].Hi = -1
	for i, j := range m.Kept {
		e.step[j] = m.Row(i)[e.Column]
	}
	m.advance(e)
	if data != nil && (data.Low != nil || m.losesDigits(e, goal)) {
		m.refine(e, data, goal)
	}
	if goal == Residuals && data != nil && data.Weights != nil && m.Inherited == nil && e.Residual > 0 && m.Perfect(e) {
		e.noisy = m.noisyWithoutWeights(e, data)
	}
	return e
}

// advance adds R⁻¹·step to the coefficients.
func (m *Model) advance(e *Estimate) {
	m.solve(e.step)
	squares := m.norms[e.Column] * m.norms[e.Column]
	for _, j := range m.Kept {
		e.Anchored[j] = e.Anchored[j].Add(wide.Float{Hi: e.step[j]})
		term := e.Anchored[j].Hi * m.norms[j]
		squares += term * term
	}
	e.bulk = math.Sqrt(squares)
	e.Coef = append(e.Coef[:0], e.Anchored...)
	m.Unanchor(e.Coef)
}

// losesDigits applies the perturbation bound for least squares: rounding moves
// the fitted values by about ε·(bulk + condition·residual).
func (m *Model) losesDigits(e *Estimate, goal Goal) bool {
	if goal == Residuals && e.bulk > m.tolerance()*e.Residual {
		return true
	}
	return !m.harmless(e, (e.bulk+m.Condition*e.Residual)/m.tolerance())
}

// harmless reports whether moving the fitted values by ε·size would leave each
// coefficient alone to within ε. A coefficient that is mere noise is measured
// against that noise.
func (m *Model) harmless(e *Estimate, size float64) bool {
	if size <= e.Residual {
		return true
	}
	for _, j := range m.Kept {
		if m.spread[j]*size > math.Abs(e.Coef[j].Hi) {
			return false
		}
	}
	return true
}

// refine solves RᵀR·δ = XᵀW·r again and again, with r and the right side in
// doubled precision. Each round shrinks R·δ by about ε·condition.
func (m *Model) refine(e *Estimate, data *Problem, goal Goal) {
	const rounds = 12
	e.Refined = true
	e.slope = scratch.Zeros(e.slope, m.Cols)
	previous := math.Inf(1)
	for range rounds {
		g := m.gradient(e, data)
		for _, j := range m.Kept {
			e.slope[j] = g.sums[j].Hi
			if m.Anchor >= 0 {
				e.slope[j] = g.sums[j].Add(g.sums[m.Anchor].Mul(wide.Float{Hi: -m.Origin[j]})).Hi
			}
		}
		m.solveTransposed(e.step, e.slope)
		gain := asm.Dot(e.step, e.step)
		e.Residual = math.Sqrt(max(g.squares-gain, 0))
		g.release()
		if !(gain < previous/4) {
			break
		}
		previous = gain
		m.advance(e)
		left := 16 * m.Condition * math.Sqrt(gain) // in roundoffs
		if left < Roundoff*e.bulk || data.Low == nil && m.harmless(e, left) && (goal == Coefficients || left < e.Residual) {
			break
		}
	}
	m.clearDust(e)
}

// clearDust zeroes the coefficients that doubled precision cannot tell from zero.
func (m *Model) clearDust(e *Estimate) {
	for _, j := range m.Kept {
		if math.Abs(e.Coef[j].Hi) < 64*Roundoff*Roundoff*e.bulk*m.spread[j] {
			e.Coef[j] = wide.Float{}
		}
	}
}

// Unscaled returns coefficient j in the units of the data.
func (m *Model) Unscaled(e *Estimate, j int) float64 {
	return fold.Ldexp(e.Coef[j].Hi, m.Exponent(e.Column)-m.Exponent(j))
}
