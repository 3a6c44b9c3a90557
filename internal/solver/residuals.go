package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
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
	both := make([]float64, 2*rows+asm.Lanes)
	p := residualPass{e.plainPass(), e, both[:rows], both[rows+asm.Lanes:]}
	if leaves, workers := p.leaves(30); leaves.Parts == 1 {
		p.fill(leaves, 0)
	} else {
		shared := p // the closure would move p to the heap, for small problems too
		parallel.For(leaves.Parts, workers, func(i int) { shared.fill(leaves, i) })
	}
	return p.residuals[:rows:rows], p.fitted
}

// fill does one leaf.
func (p *residualPass) fill(leaves parallel.Split, leaf int) {
	y, rowStride, colStride := p.Y.Raw()
	p.each(leaves, leaf, p.plainRows(), func(b *block) {
		n := len(b.hi)
		r, f := p.residuals[b.first:b.first+n], p.fitted[b.first:][:n]
		end := min(b.first+2*n, len(p.fitted)) // of the next block
		asm.Prefetch(p.residuals[b.first+n : end])
		asm.Prefetch(p.fitted[b.first+n : end])
		if (p.estimate.refined || !p.model.refinable()) && p.estimate.cancels() || p.units != nil {
			p.load(b, nil)
			p.negated(b, p.estimate.coef, b.Cols)
			copy(r, b.hi)
			fold.Rescale(r, p.estimate.Unit())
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
	if fold.Rescale(residuals, -e.Unit()); m.data.Weights == nil {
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
