package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// Underdetermined is the Gram route for a wide X. It returns the shortest solution
// Xᵀ·(X·Xᵀ)⁻¹·y and the norm of its residual, or nil unless the rows are clearly independent
// and a [Model] would clearly keep the first columns, as many as there are rows.
func (p *Problem) Underdetermined() (coef []float64, residual float64) {
	const fewestRows, tolerable = 32, 300 // a magnification after which one round of refinement is enough
	rows, cols := p.X.Dims()
	if rows < fewestRows || 2*cols < 3*rows || p.Weights != nil || p.Penalties != nil {
		return nil, 0
	}
	r := p.Y.Col(0)
	if !fold.Moderate(fold.Largest(r)) || !p.keepsFirstColumns() {
		return nil, 0
	}
	g, t := fold.Gram(fold.Matrix{Dense: p.X.T()}, p.Threads), fold.NewTriangle(rows)
	defer g.Release()
	defer t.Release()
	if !t.Cholesky(g, rows, p.Threads) || !(t.Magnification(0, rows, 2) <= tolerable) {
		return nil, 0
	}
	coef = make([]float64, cols)
	for range 2 {
		t.SolveTransposed(r)
		t.Solve(r)
		asm.Axpy(1, mat.MulVec(p.X.T(), r, mat.Threads(int(p.Threads))), coef)
		r = p.exactResiduals(coef)
	}
	if !fold.Finite(r) { // the squares of a row have underflowed
		return nil, 0
	}
	return coef, math.Sqrt(asm.Dot(r, r))
}

// keepsFirstColumns reports whether the leading square of X is so far from singular that no
// later column would be exchanged for one of its own.
func (p *Problem) keepsFirstColumns() bool {
	const limit = 3e4 // on the terms of a relation, over its column; an exchange needs 9e4
	rows, _ := p.X.Dims()
	square := *p
	square.X = *p.X.Slice(0, rows, 0, rows)
	m, err := New(&square)
	if err != nil {
		return false
	}
	defer m.Release()
	squares := 0.0
	for j, size := range m.sizes {
		squares += size * m.spread[j] * size * m.spread[j]
	}
	return m.Rank() == rows && squares < limit*limit
}

// exactResiduals returns y − X·coef, from doubled precision.
func (p *Problem) exactResiduals(coef []float64) []float64 {
	const width = 64
	hi, b := p.Y.Col(0), idleBlocks.Get()
	defer idleBlocks.Put(b)
	lo := make([]float64, len(hi))
	for first := 0; first < len(coef); first += width {
		b.Resize(len(hi), min(width, len(coef)-first))
		b.Load(0, p.X.Slice(0, b.Rows, first, first+b.Cols), 0, nil)
		for j := range b.Cols {
			asm.AxpyWide(-coef[first+j], b.Column(j), hi, lo)
		}
	}
	asm.Axpy(1, lo, hi)
	return hi
}
