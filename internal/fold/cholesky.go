package fold

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// choleskyRows rows at a time get what the rows above them owe in one product.
const choleskyRows = 24

// Cholesky makes t the triangle whose Gram matrix is g. A column of zeros gets a row
// of zeros. Only so many pivots, the leading columns, are factored. Each later column is a
// separate response y: it gets Qᵀy in their rows, and its residual norm on the diagonal.
//
// It reports false, and leaves t spoiled, at a column that is not [Moderate] and at
// a pivot that is not positive.
func (t *Triangle) Cholesky(g *gram.Matrix, pivots int, threads parallel.Limit) bool {
	t.Reset(g.Cols)
	t.Data = append(t.Data, g.Data[:pivots*g.Stride]...) // both have scratch.Stride
	t.Grow(g.Cols)
	t.N, t.squares = g.N, slices.Grow(t.squares[:0], t.Cols)[:t.Cols]
	r, stride, squares := t.Data, t.Stride, t.squares
	for i := range squares {
		squares[i] = g.Squares(i)
		if !moderateSquare(squares[i]) {
			return false
		}
	}
	for top := 0; top < pivots; top += choleskyRows {
		end := min(top+choleskyRows, pivots)
		if top > 0 {
			r := mat.NewDense(t.Cols, stride, r[:t.Cols*stride])
			r.Slice(top, end, top, stride).AddMul(-1, r.Slice(0, top, top, end).T(), r.Slice(0, top, top, stride), mat.Threads(int(threads)))
		}
		asm.Cholesky(end-top, stride-top, r[top*stride+top:], stride)
		for i := top; i < end; i++ {
			if squares[i] != 0 && !(r[i*stride+i] > 0) {
				return false
			}
		}
	}
	for j := pivots; j < t.Cols; j++ {
		explained := 0.0
		for i := range pivots {
			explained += r[i*stride+j] * r[i*stride+j]
		}
		r[j*stride+j] = math.Sqrt(max(squares[j]-explained, 0))
	}
	return true
}

// CholeskyQR makes t the triangle of src, from its Gram matrix. It reports false, and leaves
// t spoiled, if a column has no squares or the magnification is above the limit.
func (t *Triangle) CholeskyQR(src Source, limit float64, threads parallel.Limit) bool {
	g := Gram(src, asm.Double, threads)
	defer g.Release()
	return t.Cholesky(g, g.Cols, threads) && !slices.Contains(t.squares, 0) && t.Magnification(0, g.Cols, PowerRounds) <= limit
}

// Inflation returns the squares of column j of a Cholesky factor over what all the columns before it
// leave of them, ‖aⱼ‖²/Rⱼⱼ², and over what the ones alone do, ‖aⱼ‖²/(‖aⱼ‖² − R₀ⱼ²). Zeros give 0.
func (t *Triangle) Inflation(j int) (byAll, byOnes float64) {
	squares, top, diagonal := t.squares[j], t.Data[j], t.Data[j*t.Stride+j]
	if squares == 0 {
		return 0, 0
	}
	return squares / (diagonal * diagonal), squares / (squares - top*top)
}

// SafeMagnification leaves 13 digits in a standard error. The rounding of a Gram
// matrix has been seen to move one by up to 4·ε times the square of the magnification.
const SafeMagnification = 14

// MildMagnification leaves even a coefficient as small as its standard error about 13 digits.
const MildMagnification = 4

// determinantBound bounds the magnification, whose square is 1 over the least of the n eigenvalues
// of S⁻¹·RᵀR·S⁻¹. Since λ ≤ exp(λ − 1), the others multiply to exp(trace − n + 1) at most. Each column
// falls short of adding 1 to the trace by its share a in the rows above, and exp(−a) ≤ 1/(1 + a).
func (t *Triangle) determinantBound(first, end int) float64 {
	squared := math.E
	for j := first; j < end; j++ {
		if squares, diagonal := t.squares[j], t.Data[j*t.Stride+j]; squares != 0 {
			above := 0.0
			for i := range first {
				above += t.Data[i*t.Stride+j] * t.Data[i*t.Stride+j]
			}
			squared *= squares * squares / (diagonal * diagonal * (squares + above))
		}
	}
	return math.Sqrt(squared)
}

// PowerRounds of the power method bring a magnification close enough to judge by.
const PowerRounds = 5

// Magnification estimates ‖S·R⁻¹‖ for columns first to end−1 of a Cholesky factor, whose norms
// are S. That is about their condition number once equilibrated. Columns of zeros are left out.
//
// A mild one is bounded from above by the determinant. Any other comes from the power method,
// from the start that LINPACK's dtrco chooses to make R⁻ᵀ·S grow, and so errs on the low side.
// That stops early if it is small or has settled.
func (t *Triangle) Magnification(first, end, rounds int) (estimate float64) {
	if bound := t.determinantBound(first, end); bound <= MildMagnification {
		return bound
	}
	t.sizes = scratch.Zeros(t.sizes, 2*end)
	v, w := t.sizes[:end], t.sizes[end:]
	for round := range rounds {
		for j := first; j < end; j++ { // w = R⁻ᵀ·S²·v, where w holds what is still to be taken
			if squares, row := t.squares[j], t.Data[j*t.Stride:][:end]; squares != 0 {
				side := squares * v[j]
				if round == 0 {
					side = math.Copysign(math.Sqrt(squares), w[j])
				}
				w[j] = (side + w[j]) * (1 / row[j])
				asm.Axpy(-w[j], row[j+1:], w[j+1:])
			}
		}
		var before, after float64
		for j := end - 1; j >= first; j-- { // v = R⁻¹·w
			if squares, row := t.squares[j], t.Data[j*t.Stride:][:end]; squares != 0 {
				v[j] = (w[j] - asm.Dot(row[j+1:], v[j+1:])) * (1 / row[j])
				before, after = before+w[j]*w[j], after+squares*v[j]*v[j]
			}
		}
		previous := estimate
		estimate = math.Sqrt(after / max(before, math.SmallestNonzeroFloat64))
		if !(estimate > max(2, 1.05*previous)) {
			break
		}
		clear(w)
	}
	return estimate
}
