package mat

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/asm"
)

// SolveUpper returns the x for which u·x = b, reading only the upper triangle
// of the square matrix u. A zero on the diagonal is [ErrSingular]. NaN or Inf
// in what is read, or an x that overflows, is [ErrNotFinite].
func SolveUpper(u, b *Dense, opts ...Option) (*Dense, error) { return solve(true, u, b, opts) }

// SolveLower is [SolveUpper] for the lower triangle.
func SolveLower(l, b *Dense, opts ...Option) (*Dense, error) { return solve(false, l, b, opts) }

func solve(upper bool, t, b *Dense, opts []Option) (*Dense, error) {
	if t.rows != t.cols || t.rows != b.rows {
		return nil, fmt.Errorf("%w: a %d × %d triangle and a right side of %d rows", ErrShape, t.rows, t.cols, b.rows)
	}
	moderate := true
	for i := range t.rows {
		size := math.Abs(t.At(i, i))
		if size == 0 {
			return nil, fmt.Errorf("%w: diagonal element %d is zero", ErrSingular, i)
		}
		moderate = moderate && 0x1p-500 < size && size < 0x1p500
	}
	x := b.Clone()
	if x.cols == 0 {
		return x, nil
	}
	if moderate {
		substitute(upper, t, x, opts)
		if asm.Moments(x.data, 0)[0] == 0 { // only NaN and Inf survive a product with 0
			return x, nil
		}
	}
	if err := substituteUnbounded(upper, t, b, x); err != nil {
		return nil, err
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
		i, lo, hi := turn(upper, t.rows, step)
		unknown, diagonal := row(i), t.At(i, i)
		for k := lo; k < hi; k++ {
			asm.Axpy(-t.At(i, k), row(k), unknown)
		}
		for j := range unknown {
			unknown[j] /= diagonal
		}
	}
}

// turn returns the unknown that a step finds, and the range of those known by then.
func turn(upper bool, n, step int) (i, lo, hi int) {
	if upper {
		return n - 1 - step, n - step, n
	}
	return step, 0, step
}

// substituteUnbounded sets x to t⁻¹b with every exponent held apart from its
// fraction, so that nothing on the way leaves the range. It is slow.
func substituteUnbounded(upper bool, t, b, x *Dense) error {
	fractions, exponents := make([]float64, t.rows), make([]int, t.rows)
	for j := range b.cols {
		for step := range t.rows {
			i, lo, hi := turn(upper, t.rows, step)
			for k := min(lo, i); k < max(hi, i+1); k++ {
				if v := t.At(i, k); v-v != 0 {
					return &ValueError{Input: "a", Row: i, Column: k, Value: v}
				}
			}
			sum, exp := math.Frexp(b.At(i, j))
			if sum-sum != 0 {
				return &ValueError{Input: "b", Row: i, Column: j, Value: sum}
			}
			for k := lo; k < hi; k++ {
				term, e := math.Frexp(t.At(i, k))
				switch term, e = term*fractions[k], e+exponents[k]; {
				case term == 0:
				case sum == 0 || e > exp:
					sum, exp = math.Ldexp(sum, exp-e)-term, e
				default:
					sum -= math.Ldexp(term, e-exp)
				}
			}
			diagonal, e := math.Frexp(t.At(i, i))
			fractions[i], exponents[i] = math.Frexp(sum / diagonal)
			exponents[i] += exp - e
			x.Set(i, j, math.Ldexp(fractions[i], exponents[i]))
			if math.IsInf(x.At(i, j), 0) {
				return fmt.Errorf("%w: row %d, column %d of the solution overflows", ErrNotFinite, i, j)
			}
		}
	}
	return nil
}
