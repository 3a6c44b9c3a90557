package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A lanczos finds the 2-norm of a triangle T, by Lanczos's method on T·Tᵀ with
// full reorthogonalization.
type lanczos struct {
	t, basis            []float64 // by columns, stride apart
	stride              int
	row, zeros, factors []float64
	diagonal, beside    []float64 // of the tridiagonal matrix; beside is squared
}

var idleLanczos scratch.Pool[lanczos]

// ConditionNumber returns ‖R‖·‖R⁻¹‖ for the triangle of the kept columns as given.
// Two largest singular values keep their digits where a smallest would not.
func (r *Regression) ConditionNumber() float64 {
	m, s, rank := r.model, r.solution, r.model.Rank()
	if rank == 0 {
		return math.NaN()
	}
	most, least := math.MinInt, math.MaxInt
	for i := range rank {
		most, least = max(most, s.columnUnit(m.Kept(i))), min(least, s.columnUnit(m.Kept(i)))
	}
	l := idleLanczos.Get()
	defer idleLanczos.Put(l)
	l.stride = scratch.Padded(rank)
	l.t, l.row = scratch.Zeros(l.t, rank*l.stride), scratch.Zeros(l.row, m.Width())
	for i := rank - 1; i >= 0; i-- { // Rᵀ with both indices reversed has the same norm
		if m.RawRow(l.row, i); s.polynomial {
			s.powers.expandRow(l.row, s.units)
		}
		column := l.t[(rank-1-i)*l.stride:]
		for k := rank - 1; k >= i; k-- {
			column[rank-1-k] = fold.Ldexp(l.row[m.Kept(k)], s.columnUnit(m.Kept(k))-most)
		}
	}
	largest := l.norm(rank)
	for k := range rank {
		for i := range k + 1 {
			l.t[k*l.stride+i] = fold.Ldexp(r.root.At(m.Kept(i), k), least-s.columnUnit(m.Kept(i)))
		}
	}
	return fold.Ldexp(largest*l.norm(rank), most-least)
}

// norm iterates until the largest Ritz value settles, and spoils l.t.
func (l *lanczos) norm(n int) float64 {
	const band = 32 // columns of T, which stay in the cache between their two products
	exp := fold.Exponent(fold.Largest(l.t))
	fold.Rescale(l.t, -exp)
	l.basis, l.zeros, l.diagonal, l.beside = scratch.Zeros(l.basis, l.stride), scratch.Zeros(l.zeros, n), l.diagonal[:0], l.beside[:0]
	for i := range n {
		l.basis[i] = fold.Noise(i)
	}
	for steps, largest, length := 1, 0.0, norm(l.basis); ; steps++ {
		l.basis = append(l.basis, make([]float64, l.stride)...)
		v, next := l.basis[(steps-1)*l.stride:][:n], l.basis[steps*l.stride:][:n]
		for i, reciprocal := 0, 1/length; i < n; i++ {
			v[i] *= reciprocal
		}
		for k := 0; k < n; k += band {
			end := min(k+band, n)
			l.project(next, 1, l.t[k*l.stride:], end, end-k, v)
		}
		l.diagonal = append(l.diagonal, asm.Dot(next, v))
		recent := max(steps-2, 0) // these take nearly all, and the whole basis their rounding
		l.project(next, -1, l.basis[recent*l.stride:], n, steps-recent, next)
		l.project(next, -1, l.basis, n, steps, next)
		length = norm(next)
		if exhausted := steps == n || !(length > 1e-14*l.diagonal[0]); exhausted || steps%8 == 0 {
			previous := largest
			if largest = l.largestEigenvalue(); exhausted || largest-previous <= 1e-14*largest {
				return fold.Ldexp(math.Sqrt(largest), exp)
			}
		}
		l.beside = append(l.beside, length*length)
	}
}

// project adds sign·A·Aᵀ·v to sum, which may be v.
func (l *lanczos) project(sum []float64, sign float64, a []float64, rows, cols int, v []float64) {
	if rows < asm.Lanes { // the kernels would take longer to start
		for k := range cols {
			column := a[k*l.stride:][:rows]
			asm.Axpy(sign*asm.Dot(column, v[:rows]), column, sum[:rows])
		}
		return
	}
	columns := asm.Shifted{Rows: rows, Cols: cols, Data: a, RowStride: 1, ColStride: l.stride, Shift: l.zeros}
	l.factors = scratch.Zeros(l.factors, cols+asm.Lanes)
	columns.AddTransposed(v, l.factors)
	for k := range cols {
		l.factors[k] *= sign
	}
	columns.Rows = scratch.Padded(rows) // they end in zeros
	columns.AddProduct(0, l.factors, sum[:l.stride], nil)
}

// largestEigenvalue is Laguerre's iteration on the characteristic polynomial of the
// positive tridiagonal matrix, which is the product of the pivots of x·I − T. From
// above, it falls to the largest root.
func (l *lanczos) largestEigenvalue() float64 {
	n, x := float64(len(l.diagonal)), 3*fold.Largest(l.diagonal)
	for {
		var sum, sumOfSquares float64  // of 1/(x − root), over the roots
		var pivot, slope, bend float64 // the last pivot, and its two derivatives over it
		for i, diagonal := range l.diagonal {
			q := 0.0
			if i > 0 {
				q = l.beside[i-1] / pivot
			}
			if pivot = x - diagonal - q; !(pivot > 0) {
				return x
			}
			slope, bend = (1+q*slope)/pivot, q*(bend-2*slope*slope)/pivot
			sum, sumOfSquares = sum+slope, sumOfSquares+slope*slope-bend
		}
		step := n / (sum + math.Sqrt(max((n-1)*(n*sumOfSquares-sum*sum), 0)))
		if x -= step; !(step > 1e-15*x) {
			return x
		}
	}
}
