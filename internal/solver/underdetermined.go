package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// Underdetermined is the Gram route for a wide X with no weights or penalties. It returns the
// shortest solution Xᵀ·(X·Xᵀ)⁻¹·y and the norm of its residual, or nil unless the rows are
// clearly independent and a [Model] would clearly keep as many of the first columns.
func (p *Problem) Underdetermined() (coef []float64, residual float64) {
	const (
		fewestRows = 32
		ofSquare   = 3e4 // a magnification that bounds the terms of any relation; an exchange needs 9e4
		ofRows     = 300 // and one after which a round of refinement is enough
	)
	rows, cols := p.X.Dims()
	if rows < fewestRows || 2*cols < 3*rows || p.Weights != nil || p.Penalties != nil {
		return nil, 0
	}
	r, t := p.Y.Col(0), fold.NewTriangle(rows)
	defer t.Release()
	if !fold.Finite(r) || !fold.Moderate(fold.Largest(r)) {
		return nil, 0
	}
	if !t.CholeskyQR(fold.Matrix{Dense: p.X.Slice(0, rows, 0, rows)}, ofSquare, p.Threads) {
		return nil, 0
	}
	if !t.CholeskyQR(fold.Matrix{Dense: p.X.T()}, ofRows, p.Threads) {
		return nil, 0
	}
	coef = make([]float64, cols)
	for range 2 {
		t.SolveTransposed(r)
		t.Solve(r)
		asm.Axpy(1, mat.MulVec(p.X.T(), r, mat.Threads(int(p.Threads))), coef)
		r = p.exactResiduals(coef)
	}
	return coef, math.Sqrt(asm.Dot(r, r))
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
