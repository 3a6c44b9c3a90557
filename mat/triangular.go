package mat

import (
	"fmt"

	"github.com/qrfit/qrfit/asm"
)

// SolveUpper returns the x for which u·x = b, reading only the upper triangle
// of the square matrix u. A zero on the diagonal is [ErrSingular].
func SolveUpper(u, b *Dense, opts ...Option) (*Dense, error) { return solve(true, u, b, opts) }

// SolveLower is [SolveUpper] for the lower triangle.
func SolveLower(l, b *Dense, opts ...Option) (*Dense, error) { return solve(false, l, b, opts) }

func solve(upper bool, t, b *Dense, opts []Option) (*Dense, error) {
	if t.rows != t.cols || t.rows != b.rows {
		return nil, fmt.Errorf("%w: a %d × %d triangle and a right side of %d rows", ErrShape, t.rows, t.cols, b.rows)
	}
	for i := range t.rows {
		if t.At(i, i) == 0 {
			return nil, fmt.Errorf("%w: diagonal element %d is zero", ErrSingular, i)
		}
	}
	x := b.Clone()
	if x.cols > 0 {
		substitute(upper, t, x, opts)
	}
	return x, nil
}

// substitute overwrites the row-major x with t⁻¹x. Halving t turns nearly all
// the work into products.
func substitute(upper bool, t, x *Dense, opts []Option) {
	n := t.rows
	if n <= 2*asm.Lanes {
		substituteRows(upper, t, x)
		return
	}
	half := n / 2 &^ (asm.Lanes - 1)
	a0, a1, b0, b1 := 0, half, half, n // a is solved first
	if upper {
		a0, a1, b0, b1 = b0, b1, a0, a1
	}
	first, second := x.Slice(a0, a1, 0, x.cols), x.Slice(b0, b1, 0, x.cols)
	substitute(upper, t.Slice(a0, a1, a0, a1), first, opts)
	second.AddMul(-1, t.Slice(b0, b1, a0, a1), first, opts...)
	substitute(upper, t.Slice(b0, b1, b0, b1), second, opts)
}

func substituteRows(upper bool, t, x *Dense) {
	row := func(i int) []float64 { return x.data[i*x.rowStride:][:x.cols] }
	for step := range t.rows {
		i, lo, hi := step, 0, step
		if upper {
			i, lo, hi = t.rows-1-step, t.rows-step, t.rows
		}
		unknown, diagonal := row(i), t.At(i, i)
		for k := lo; k < hi; k++ {
			asm.Axpy(-t.At(i, k), row(k), unknown)
		}
		for j := range unknown {
			unknown[j] /= diagonal
		}
	}
}
