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
	t.Grow(g.Cols)
	t.N, t.sizes = g.N, t.sizes[:0]
	for i := range t.Cols {
		t.sizes = append(t.sizes, math.Sqrt(g.Row(i)[i]))
		if !Moderate(t.sizes[i]) {
			return false
		}
	}
	for top := 0; top < pivots; top += choleskyRows {
		end := min(top+choleskyRows, pivots)
		asm.Pack(scratch.Padded(t.Cols)-top, end-top, t.Data[top*t.Stride+top:], t.Stride, g.Row(top)[top:cap(g.Row(top))], 1, g.Stride, nil)
		if top > 0 {
			r := mat.NewDense(t.Cols, t.Stride, t.Data[:t.Cols*t.Stride])
			r.Slice(top, end, top, t.Stride).AddMul(-1, r.Slice(0, top, top, end).T(), r.Slice(0, top, top, t.Stride), mat.Threads(int(threads)))
		}
		asm.Cholesky(end-top, t.Stride-top, t.Data[top*t.Stride+top:], t.Stride)
		for i := top; i < end; i++ {
			if t.sizes[i] != 0 && !(t.Data[i*t.Stride+i] > 0) {
				return false
			}
		}
	}
	for j := pivots; j < t.Cols; j++ {
		explained := 0.0
		for i := range pivots {
			explained += t.Data[i*t.Stride+j] * t.Data[i*t.Stride+j]
		}
		t.Row(j)[j] = math.Sqrt(max(g.Row(j)[j]-explained, 0))
	}
	return true
}

// CholeskyQR makes t the triangle of src, from its Gram matrix. It reports false, and leaves
// t spoiled, if a column has no squares or the magnification is above the limit.
func (t *Triangle) CholeskyQR(src Source, limit float64, threads parallel.Limit) bool {
	g := Gram(src, asm.Double, threads)
	defer g.Release()
	return t.Cholesky(g, g.Cols, threads) && !slices.Contains(t.sizes, 0) && t.Magnification(0, g.Cols, 5) <= limit
}

// Cancellation follows [Triangle.Cholesky], and returns the norm of column j over its
// diagonal element, or 0 for a column of zeros.
func (t *Triangle) Cancellation(j int) float64 {
	if t.sizes[j] == 0 {
		return 0
	}
	return t.sizes[j] / t.Data[j*t.Stride+j]
}

// SafeMagnification leaves 13 digits in a standard error. The rounding of a Gram
// matrix has been seen to move one by up to 4·ε times the square of the magnification.
const SafeMagnification = 14

// Magnification follows [Triangle.Cholesky], and estimates ‖S·R⁻¹‖ for columns first
// to end−1 of the triangle, whose norms are S. Columns of zeros are left out.
//
// It is the power method, from the start that LINPACK's dtrco chooses to make R⁻ᵀ·S
// grow. So it errs on the low side. It stops early if it is small or has settled.
func (t *Triangle) Magnification(first, end, rounds int) (estimate float64) {
	t.sizes = append(t.sizes[:t.Cols], make([]float64, 2*end)...)
	v, w := t.sizes[t.Cols:][:end], t.sizes[t.Cols+end:]
	for round := range rounds {
		for j := first; j < end; j++ { // w = R⁻ᵀ·S²·v, where w holds what is still to be taken
			if size, row := t.sizes[j], t.Data[j*t.Stride:][:end]; size != 0 {
				side := size * size * v[j]
				if round == 0 {
					side = math.Copysign(size, w[j])
				}
				w[j] = (side + w[j]) * (1 / row[j])
				asm.Axpy(-w[j], row[j+1:], w[j+1:])
			}
		}
		var before, after float64
		for j := end - 1; j >= first; j-- { // v = R⁻¹·w
			if size, row := t.sizes[j], t.Data[j*t.Stride:][:end]; size != 0 {
				v[j] = (w[j] - asm.Dot(row[j+1:], v[j+1:])) * (1 / row[j])
				before, after = before+w[j]*w[j], after+size*v[j]*size*v[j]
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
