package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A residualPass finds the residuals of an estimate, in the quickest way that
// keeps their digits.
type residualPass struct {
	pass
	estimate          *Estimate
	inPlace           bool      // X is used as it lies, with no copy and no shift
	coef, shift       []float64 // of a block's columns, unless the estimate is refined
	residuals, fitted []float64
}

var idleResidualPasses scratch.Pool[residualPass]

// Residuals returns the unweighted residuals and the fitted values. Rows with
// gaps get NaN in both.
func (e *Estimate) Residuals() (residuals, fitted []float64) {
	p := idleResidualPasses.Get()
	defer idleResidualPasses.Put(p)
	p.plan(e)
	rows, _ := p.Dims()
	both := make([]float64, 2*rows)
	p.residuals, p.fitted = both[:rows:rows], both[rows:]
	if leaves, workers := p.leaves(40); leaves.Parts == 1 {
		p.fill(leaves, 0)
	} else { // backwards, since the last rows may still be in the cache
		parallel.For(leaves.Parts, workers, func(i int) { p.fill(leaves, leaves.Parts-1-i) })
	}
	residuals, fitted = p.residuals, p.fitted
	*p = residualPass{coef: p.coef, shift: p.shift} // a pool must not keep the caller's data alive
	return residuals, fitted
}

func (p *residualPass) plan(e *Estimate) {
	m, bulk := e.model, 0.0
	p.pass, p.estimate = m.pass(e.column), e
	p.coef, p.shift = scratch.Zeros(p.coef, m.response+1), p.anchoredShift(p.shift)
	for j := range p.coef {
		p.coef[j] = e.coef[p.column(j)].Hi
		bulk += math.Abs(p.coef[j]) * m.norms[p.column(j)].Raw * (math.Abs(p.coef[j]) * m.norms[p.column(j)].Raw)
	}
	_, rowStride, _ := p.X.Raw()
	p.inPlace = !e.refined && rowStride == 1 && m.r.Exp == nil && m.response > 1 && math.Sqrt(bulk) < m.tolerance()*e.residual/8
	for j := 0; !p.inPlace && j < len(p.coef); j++ {
		p.coef[j] = e.anchored[p.column(j)].Hi
	}
}

// fill does one leaf.
func (p *residualPass) fill(leaves parallel.Split, leaf int) {
	height := fold.MaxTileRows
	if !p.inPlace && !p.estimate.refined {
		height = shortRows
	}
	y, rowStride, colStride := p.Y.Raw()
	p.each(leaves, leaf, height, func(b *block) {
		r, f := b.hi, b.lo // in the cache, as the results are not
		p.find(b)
		if p.Weights != nil {
			asm.Axpy(0, p.weights(b.first, len(r)), r) // a missing weight is a gap too
		}
		fold.Rescale(r, p.estimate.Unit())
		asm.Pack(len(r), 1, f, 0, y[b.first*rowStride:], rowStride, colStride, nil)
		asm.Axpy(-1, r, f)
		copy(p.residuals[b.first:], r)
		copy(p.fitted[b.first:], f)
	})
}

// find puts a block's scaled residuals in b.hi.
func (p *residualPass) find(b *block) {
	const streams = 12 // about as many columns as a processor can prefetch at once
	switch {
	case p.estimate.refined:
		p.load(b, nil)
		p.negated(b, p.estimate.coef)
	case p.inPlace:
		x, _, colStride := p.X.Raw()
		y, yRowStride, yColStride := p.Y.Raw()
		asm.Pack(len(b.hi), 1, b.hi, 0, y[b.first*yRowStride:], yRowStride, yColStride, p.coef[:1])
		for j, cols := 0, p.model.response-1; j < cols; j += streams {
			asm.Product(len(b.hi), 1, min(streams, cols-j), -1, x[b.first+j*colStride:], colStride, p.coef[1+j:], 0, b.hi, 0)
		}
	default:
		p.load(b, p.shift)
		clear(b.hi)
		asm.Product(b.Rows, 1, b.Cols, -1, b.Data, b.Stride, p.coef, 0, b.hi, 0)
	}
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
		clear(roots)
		asm.Axpy(0, part, roots) // NaN where a residual is
		observations := r.roots(roots, first+lo)
		asm.Weigh(part, roots)
		for i := 0; observations < len(part) && i < len(part); i++ {
			if roots[i] == 0 {
				part[i] = math.NaN()
			}
		}
	}
}
