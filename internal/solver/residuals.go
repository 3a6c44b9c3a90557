package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
)

// Residuals returns the unweighted residuals and the fitted values, in the
// units of the data. Rows with gaps get NaN in both.
func (m *Model) Residuals(e *Estimate, data *Problem) (residuals, fitted []float64) {
	p := m.pass(data, e.Column)
	rows, _ := p.Dims()
	residuals, fitted = make([]float64, rows), make([]float64, rows)
	y, rowStride, colStride := p.Y.Raw()
	height, find := p.residualFinder(e)
	leaves, workers := p.leaves(40)
	parallel.For(leaves.Parts, workers, func(i int) {
		leaf := leaves.Parts - 1 - i // the last rows may still be in the cache
		p.each(leaves, leaf, height, func(b *block) {
			r, f := b.hi, b.lo // in the cache, as the results are not
			find(b)
			if p.Weights != nil {
				asm.Axpy(0, p.weights(b.first, len(r)), r) // a missing weight is a gap too
			}
			fold.Rescale(r, m.Unit(e.Column))
			asm.Pack(len(r), 1, f, 0, y[b.first*rowStride:], rowStride, colStride, nil)
			asm.Axpy(-1, r, f)
			copy(residuals[b.first:], r)
			copy(fitted[b.first:], f)
		})
	})
	return residuals, fitted
}

// residualFinder returns the quickest way to put a block's residuals in b.hi
// with their digits, and the height of block that suits it.
func (p *pass) residualFinder(e *Estimate) (height int, find func(b *block)) {
	m := p.model
	if e.Refined {
		return fold.MaxTileRows, func(b *block) {
			p.load(b, nil)
			p.negated(b, e.Coef)
		}
	}
	coef, bulk := make([]float64, m.Response+1), 0.0
	for j := range coef {
		coef[j] = e.Coef[p.column(j)].Hi
		bulk = math.Hypot(bulk, coef[j]*m.Raw[p.column(j)])
	}
	x, rowStride, colStride := p.X.Raw()
	if rowStride == 1 && m.Exp == nil && m.Response > 1 && bulk < m.tolerance()*e.Residual/8 { // X will do as it lies
		y, yRowStride, yColStride := p.Y.Raw()
		return fold.MaxTileRows, func(b *block) {
			asm.Pack(len(b.hi), 1, b.hi, 0, y[b.first*yRowStride:], yRowStride, yColStride, coef[:1])
			for j := 0; j < m.Response-1; j += streams {
				asm.Product(len(b.hi), 1, min(streams, m.Response-1-j), -1, x[b.first+j*colStride:], colStride, coef[1+j:], 0, b.hi, 0)
			}
		}
	}
	shift := p.anchoredShift()
	for j := range coef {
		coef[j] = e.Anchored[p.column(j)].Hi
	}
	return 64, func(b *block) { // short, so that prefetches are still under way during the arithmetic
		p.load(b, shift)
		clear(b.hi)
		asm.Product(b.Rows, 1, b.Cols, -1, b.Data, b.Stride, coef, 0, b.hi, 0)
	}
}

// streams is about as many columns as a processor can prefetch at once.
const streams = 12
