package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A twoNorm finds the 2-norm of a triangle U, from a tridiagonal form of its square: by Householder's
// method if U is small, and otherwise by Lanczos's on U·Uᵀ with full reorthogonalization.
type twoNorm struct {
	u, basis            []float64 // by columns, stride apart
	stride              int
	row, zeros, factors []float64
	kept                []keptColumn
	tridiagonal
}

// A keptColumn is that of a coefficient, and is held divided by 2^unit.
type keptColumn struct{ number, unit int }

var idleNorms scratch.Pool[twoNorm]

// ConditionNumber returns ‖R‖·‖R⁻¹‖ for the triangle of the kept columns as given.
// The largest singular value of R⁻¹ keeps its digits where the smallest of R would not.
func (r *Regression) ConditionNumber() float64 {
	m, s, rank := r.model, r.solution, r.model.Rank()
	if rank == 0 {
		return math.NaN()
	}
	w := idleNorms.Get()
	defer idleNorms.Put(w)
	kept, maxExp, minExp := w.kept[:0], math.MinInt, math.MaxInt
	for i := range rank {
		unit := s.columnUnit(m.Kept(i))
		kept, maxExp, minExp = append(kept, keptColumn{m.Kept(i), unit}), max(maxExp, unit), min(minExp, unit)
	}
	w.kept, w.stride = kept, scratch.Padded(rank)
	w.u, w.row = scratch.Zeros(w.u, rank*w.stride), scratch.Zeros(w.row, m.Width())
	for i := range kept { // Rᵀ with both indices reversed has the same norm
		m.RawRow(w.row, i)
		if s.polynomial {
			s.powers.expandRow(w.row, s.units)
		}
		to := w.u[(rank-1-i)*w.stride:][:rank-i]
		for k, c := range kept[i:] {
			to[len(to)-1-k] = fold.Ldexp(w.row[c.number], c.unit-maxExp)
		}
	}
	largest := w.norm(rank)
	root, _, rootStride := r.root.Raw()
	for k := range kept { // and now R⁻¹
		from, to := root[k*rootStride:], w.u[k*w.stride:][:k+1]
		for i, c := range kept[:k+1] {
			to[i] = fold.Ldexp(from[c.number], minExp-c.unit)
		}
	}
	return max(1, fold.Ldexp(largest*w.norm(rank), maxExp-minExp))
}

// norm returns the norm of U, which has order n, and spoils it.
func (w *twoNorm) norm(n int) float64 {
	const fewColumns = 20 // up to which it is quicker to reduce all of Uᵀ·U
	exp := fold.Exponent(fold.Largest(w.u))
	fold.Rescale(w.u, -exp)
	w.diagonal, w.offSquares = w.diagonal[:0], w.offSquares[:0]
	if n > fewColumns {
		return fold.Ldexp(math.Sqrt(w.lanczos(n)), exp)
	}
	product := w.basis[:0] // its lower triangle, in the memory of Lanczos's basis
	for i := range n {
		for j := range i + 1 {
			sum, column := 0.0, w.u[i*w.stride:][:j+1]
			for k, x := range w.u[j*w.stride:][:j+1] {
				sum += x * column[k]
			}
			product = append(product, sum)
		}
	}
	w.basis = product
	w.reduce(product, w.row[:n])
	return fold.Ldexp(math.Sqrt(w.largestEigenvalue()), exp)
}

// lanczos returns the largest Ritz value, once that has settled.
func (w *twoNorm) lanczos(n int) float64 {
	const band = 32 // columns of U, which stay in the cache between their two products
	w.basis, w.zeros = scratch.Zeros(w.basis, w.stride), scratch.Zeros(w.zeros, n)
	for i := range n {
		w.basis[i] = fold.PseudoRandom(i)
	}
	largest, offDiagonal, length := 0.0, 0.0, norm(w.basis)
	for steps := 1; ; steps++ {
		w.basis = append(w.basis, make([]float64, w.stride)...)
		v, next := w.basis[(steps-1)*w.stride:][:n], w.basis[steps*w.stride:][:n]
		for i, reciprocal := 0, 1/length; i < n; i++ {
			v[i] *= reciprocal
		}
		for k := 0; k < n; k += band {
			end := min(k+band, n)
			w.project(next, 1, w.u[k*w.stride:], end, end-k, v)
		}
		diagonal := asm.Dot(next, v)
		w.diagonal = append(w.diagonal, diagonal)
		if steps < n {
			before := w.basis[max(steps-2, 0)*w.stride:][:n]
			for i := range next {
				next[i] -= diagonal*v[i] + offDiagonal*before[i]
			}
			w.project(next, -1, w.basis, n, steps, next) // what rounding has left
			length = math.Sqrt(asm.Dot(next, next))
			offDiagonal = length
		}
		if exhausted := steps == n || !(length > 1e-14*w.diagonal[0]); exhausted || steps%8 == 0 {
			previous := largest
			largest = w.largestEigenvalue()
			if exhausted || largest-previous <= 1e-14*largest {
				return largest
			}
		}
		w.offSquares = append(w.offSquares, length*length)
	}
}

// project adds sign·A·Aᵀ·v to sum. That may be v, if the columns of A are orthonormal.
func (w *twoNorm) project(sum []float64, sign float64, a []float64, rows, cols int, v []float64) {
	columns := asm.Shifted{Rows: rows, Cols: cols, Data: a, RowStride: 1, ColStride: w.stride, Shift: w.zeros}
	w.factors = scratch.Zeros(w.factors, cols+asm.Lanes)
	columns.AddTransposed(v, w.factors)
	for k := range cols {
		w.factors[k] *= sign
	}
	columns.Rows = scratch.Padded(rows) // they end in zeros
	columns.AddProduct(0, w.factors, sum[:w.stride], nil)
}
