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
		m.RawRow(l.row, i)
		if s.polynomial {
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
				return fold.Ldexp(math.Sqrt(largest), exp)
			}
		}
		l.beside = append(l.beside, length*length)
	}
}

// project adds sign·A·Aᵀ·v to sum. That may be v, if the columns of A are orthonormal.
func (l *lanczos) project(sum []float64, sign float64, a []float64, rows, cols int, v []float64) {
	if rows < asm.Lanes { // the kernels would take longer to start
		sum, v = sum[:rows], v[:rows]
		for k := range cols {
			column, dot := a[k*l.stride:][:rows], 0.0
			for i, x := range column {
				dot += x * v[i]
			}
			for i, x := range column {
				sum[i] += sign * dot * x
			}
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
// positive tridiagonal matrix. From above, it falls to the largest root.
func (l *lanczos) largestEigenvalue() float64 {
	n, unit := float64(len(l.diagonal)), fold.Largest(l.diagonal)
	for x, scale := 3.0, 1/unit; ; {
		p, slope, bend := l.characteristic(x, scale)
		if !(p > 0) {
			return x * unit
		}
		spread := (n-1)*slope*slope - (1-1e-13)*n*p*bend // errs high, so that close roots are not overshot
		step := n * p / (slope + math.Sqrt(max((n-1)*spread, 0)))
		crowding := p * bend / (slope * slope) // falls to 0 near a simple root
		x -= step
		if !(step*crowding*crowding > 1e-15*x) {
			return x * unit
		}
	}
}

// characteristic returns a positive multiple of det(x·I − scale·T) and of its first two
// derivatives, by the three-term recurrence. P is not positive if x is below any root.
func (l *lanczos) characteristic(x, scale float64) (p, slope, bend float64) {
	var oldP, oldSlope, oldBend, beside float64
	p = 1
	for i, diagonal := range l.diagonal {
		if i > 0 {
			beside = l.beside[i-1] * scale * scale
		}
		gap := x - diagonal*scale
		bend, oldBend = gap*bend+2*slope-beside*oldBend, bend
		slope, oldSlope = gap*slope+p-beside*oldSlope, slope
		p, oldP = gap*p-beside*oldP, p
		if !(p > 0) {
			break
		}
		if !fold.Moderate(p) {
			p, slope, bend, oldP, oldSlope, oldBend = 1, slope/p, bend/p, oldP/p, oldSlope/p, oldBend/p
		}
	}
	return p, slope, bend
}
