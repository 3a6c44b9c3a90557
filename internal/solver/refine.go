package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
)

func (e *Estimate) refineFromRows(goal Goal) {
	e.refine(goal, e.model.gradient)
	e.refined = true
}

// refine iterates the corrected seminormal equations RᵀR·δ = XᵀW·r, with r and the
// right side in doubled precision. Each round shrinks R·δ by about ε·condition,
// times any magnification.
func (e *Estimate) refine(goal Goal, gradient func(coef []wide.Float, response int) *gradient) {
	const rounds = 12
	m, previous := e.model, math.Inf(1)
	for range rounds {
		gain := e.correct(m.toOrigin(gradient(e.coef, e.column)))
		if !(gain < previous/4) {
			break
		}
		previous = gain
		e.advance()
		left := 16 * m.condition * max(1, m.r.magnification) * m.r.coarseness() * math.Sqrt(gain) // in roundoffs
		if left < verdict.Roundoff*e.terms || left < e.residual || goal == Coefficients && e.harmless(left) {
			break
		}
	}
	for _, j := range m.echelon.Kept { // what doubled precision cannot tell from 0 is 0
		if math.Abs(e.coef[j].Hi) < 64*verdict.Roundoff*verdict.Roundoff*e.terms*m.spread[j] {
			e.coef[j] = wide.Float{}
		}
	}
}

// toOrigin turns a gradient of the columns as given into that of the columns less their origin.
func (m *Model) toOrigin(g *gradient) *gradient {
	for _, j := range m.echelon.Kept {
		if m.anchor >= 0 && j != m.anchor {
			g.sums[j] = g.sums[j].Add(g.sums[m.anchor].Mul(wide.Float{Hi: -m.origin[j]}))
		}
	}
	return g
}

// correct sets the step and the residual from the gradient of the columns less their
// origin, which it releases. It returns what the step will take from RSS.
func (e *Estimate) correct(g *gradient) (gain float64) {
	m := e.model
	e.slope = scratch.Zeros(e.slope, m.r.Cols)
	for _, j := range m.echelon.Kept {
		e.slope[j] = g.sums[j].Hi
	}
	m.echelon.SolveTransposed(e.step, e.slope)
	gain = asm.Dot(e.step, e.step)
	e.residual = math.Sqrt(max(g.squares+g.penalty-gain, 0))
	g.release()
	return gain
}
