package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
)

// A residualPass finds the residuals of an estimate, in working precision if that
// keeps their digits.
type residualPass struct {
	pass
	estimate          *Estimate
	residuals, fitted []float64
}

// Residuals returns the unweighted residuals and the fitted values. Rows with
// gaps get NaN in both.
func (e *Estimate) Residuals() (residuals, fitted []float64) {
	rows, _ := e.model.data.Dims()
	both := make([]float64, 2*rows)
	p := residualPass{estimate: e, residuals: both[:rows:rows], fitted: both[rows:]}
	p.startPlain(e)
	if leaves, workers := p.leaves(30); leaves.Parts == 1 {
		p.fill(leaves, 0)
	} else {
		shared := p // the closure would move p to the heap, for small problems too
		parallel.For(leaves.Parts, workers, func(i int) { shared.fill(leaves, i) })
	}
	return p.residuals, p.fitted
}

// fill does one leaf.
func (p *residualPass) fill(leaves parallel.Split, leaf int) {
	e, height := p.estimate, 2048 // long runs come sooner from memory
	doubled := (e.refined || !p.model.refinable()) && e.cancels() || p.units != nil
	if doubled {
		height = max(p.blockRows(), 128)
	}
	y, rowStride, colStride := p.Y.Raw()
	p.each(leaves, leaf, height, func(b *block) {
		n := b.height
		r, f := p.residuals[b.first:][:n], p.fitted[b.first:][:n]
		if doubled {
			p.load(b, nil)
			p.negated(b, e.coef, b.Cols)
			copy(r, b.hi)
			fold.Rescale(r, e.Unit())
		} else {
			p.plainResiduals(r, b.first)
		}
		if p.Weights != nil {
			asm.Axpy(0, p.weights(b.first, n), r) // a missing weight is a gap too
		}
		asm.Pack(n, 1, f, 0, y[b.first*rowStride:], rowStride, colStride, nil)
		asm.Axpy(-1, r, f)
	})
}

// Weigh turns the residuals of the rows from first on into √w times those, scaled.
// Rows that are no observations get NaN.
func (e *Estimate) Weigh(residuals []float64, first int) {
	m := e.model
	fold.Rescale(residuals, -e.Unit())
	if m.data.Weights == nil {
		return
	}
	var room [fold.MaxTileRows]float64
	r := reader{Problem: m.data, weightExp: m.r.Exponent(0)}
	for lo := 0; lo < len(residuals); lo += len(room) {
		part := residuals[lo:min(lo+len(room), len(residuals))]
		roots := room[:len(part)]
		observations := r.rootsOf(roots, part, first+lo)
		asm.Weigh(part, roots)
		for i := 0; observations < len(part) && i < len(part); i++ {
			if roots[i] == 0 {
				part[i] = math.NaN()
			}
		}
	}
}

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
	y := e.Norms().Raw
	mostlyPenalty := residual < e.residual/16
	cancels := verdict.Roundoff*bulk > 1e-7*residual && bulk > 1e3*y
	shortened := (m.shortest != nil || m.onesFirst != nil) && residual < 1e-3*y
	if mostlyPenalty || cancels || shortened {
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
		p := gradientPass{coef: coef}
		p.start(m, response)
		g := p.sum(50)
		defer g.release()
		return math.Sqrt(g.squares)
	}
	squares, row := 0.0, make([]float64, m.r.Cols-m.first)
	for i := range m.r.Height {
		var sum wide.Float
		if m.data.Penalties == nil {
			m.RawRow(row, i)
		} else if i < m.unpenalised.Height {
			copy(row, m.unpenalised.Row(i)[m.first:])
		} else {
			break
		}
		for j, v := range row {
			sum = sum.Add(wide.Product(v, coef[m.first+j].Hi))
		}
		squares += sum.Hi * sum.Hi
	}
	return math.Sqrt(squares)
}
