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
	kept                []keptColumn
	tridiagonal
}

// A keptColumn is that of a coefficient, and is held divided by 2^unit.
type keptColumn struct{ number, unit int }

var idleLanczos scratch.Pool[lanczos]

// ConditionNumber returns ‖R‖·‖R⁻¹‖ for the triangle of the kept columns as given.
// Two largest singular values keep their digits where a smallest would not.
func (r *Regression) ConditionNumber() float64 {
	m, s, rank := r.model, r.solution, r.model.Rank()
	if rank == 0 {
		return math.NaN()
	}
	l := idleLanczos.Get()
	defer idleLanczos.Put(l)
	kept, most, least := l.kept[:0], math.MinInt, math.MaxInt
	for i := range rank {
		unit := s.columnUnit(m.Kept(i))
		kept, most, least = append(kept, keptColumn{m.Kept(i), unit}), max(most, unit), min(least, unit)
	}
	l.kept, l.stride = kept, scratch.Padded(rank)
	l.t, l.row = scratch.Zeros(l.t, rank*l.stride), scratch.Zeros(l.row, m.Width())
	for i := range kept { // Rᵀ with both indices reversed has the same norm
		m.RawRow(l.row, i)
		if s.polynomial {
			s.powers.expandRow(l.row, s.units)
		}
		to := l.t[(rank-1-i)*l.stride:][:rank-i]
		for k, c := range kept[i:] {
			to[len(to)-1-k] = fold.Ldexp(l.row[c.number], c.unit-most)
		}
	}
	largest := l.norm(rank)
	root, _, rootStride := r.root.Raw()
	for k := range kept {
		from, to := root[k*rootStride:], l.t[k*l.stride:][:k+1]
		for i, c := range kept[:k+1] {
			to[i] = fold.Ldexp(from[c.number], least-c.unit)
		}
	}
	return fold.Ldexp(largest*l.norm(rank), most-least)
}

// norm returns that of T, which has order n, and spoils it.
func (l *lanczos) norm(n int) float64 {
	const fewColumns = 20 // up to which it is quicker to reduce all of Tᵀ·T
	exp := fold.Exponent(fold.Largest(l.t))
	fold.Rescale(l.t, -exp)
	l.diagonal, l.beside = l.diagonal[:0], l.beside[:0]
	if n > fewColumns {
		return fold.Ldexp(math.Sqrt(l.iterate(n)), exp)
	}
	product := l.basis[:0]
	for i := range n {
		for j := range i + 1 {
			sum, column := 0.0, l.t[i*l.stride:][:j+1]
			for k, x := range l.t[j*l.stride:][:j+1] {
				sum += x * column[k]
			}
			product = append(product, sum)
		}
	}
	l.basis = product
	l.reduce(product, l.row[:n])
	return fold.Ldexp(math.Sqrt(l.largestEigenvalue()), exp)
}

// iterate returns the largest Ritz value, once that has settled.
func (l *lanczos) iterate(n int) float64 {
	const band = 32 // columns of T, which stay in the cache between their two products
	l.basis, l.zeros = scratch.Zeros(l.basis, l.stride), scratch.Zeros(l.zeros, n)
	for i := range n {
		l.basis[i] = fold.PseudoRandom(i)
	}
	largest, beside, length := 0.0, 0.0, norm(l.basis)
	for steps := 1; ; steps++ {
		l.basis = append(l.basis, make([]float64, l.stride)...)
		v, next := l.basis[(steps-1)*l.stride:][:n], l.basis[steps*l.stride:][:n]
		for i, reciprocal := 0, 1/length; i < n; i++ {
			v[i] *= reciprocal
		}
		for k := 0; k < n; k += band {
			end := min(k+band, n)
			l.project(next, 1, l.t[k*l.stride:], end, end-k, v)
		}
		diagonal := asm.Dot(next, v)
		l.diagonal = append(l.diagonal, diagonal)
		if steps < n {
			before := l.basis[max(steps-2, 0)*l.stride:][:n]
			for i := range next {
				next[i] -= diagonal*v[i] + beside*before[i]
			}
			l.project(next, -1, l.basis, n, steps, next) // what rounding has left
			length = math.Sqrt(asm.Dot(next, next))
			beside = length
		}
		if exhausted := steps == n || !(length > 1e-14*l.diagonal[0]); exhausted || steps%8 == 0 {
			previous := largest
			largest = l.largestEigenvalue()
			if exhausted || largest-previous <= 1e-14*largest {
				return largest
			}
		}
		l.beside = append(l.beside, length*length)
	}
}

// project adds sign·A·Aᵀ·v to sum. That may be v, if the columns of A are orthonormal.
func (l *lanczos) project(sum []float64, sign float64, a []float64, rows, cols int, v []float64) {
	columns := asm.Shifted{Rows: rows, Cols: cols, Data: a, RowStride: 1, ColStride: l.stride, Shift: l.zeros}
	l.factors = scratch.Zeros(l.factors, cols+asm.Lanes)
	columns.AddTransposed(v, l.factors)
	for k := range cols {
		l.factors[k] *= sign
	}
	columns.Rows = scratch.Padded(rows) // they end in zeros
	columns.AddProduct(0, l.factors, sum[:l.stride], nil)
}
