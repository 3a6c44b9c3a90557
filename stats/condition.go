package stats

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// conditionNumber returns ‖R‖·‖R⁻¹‖ for the triangle of the kept columns as
// given. Two largest singular values keep their digits where a smallest would not.
func (a *analysis) conditionNumber(inverse *mat.Dense) float64 {
	m := &a.model
	rank := len(m.Kept)
	if rank == 0 {
		return math.NaN()
	}
	most, least := math.MinInt, math.MaxInt
	for _, j := range m.Kept {
		most, least = max(most, a.exponent(j)), min(least, a.exponent(j))
	}
	r, s, row := make([]float64, rank*rank), make([]float64, rank*rank), make([]float64, m.Response)
	for i, column := range m.Kept {
		m.RawRow(row, i)
		a.powers.expandRow(row)
		for k := i; k < rank; k++ {
			r[i*rank+k] = fold.Ldexp(row[m.Kept[k]], a.exponent(m.Kept[k])-most)
			s[i*rank+k] = fold.Ldexp(inverse.At(column-a.first(), k), least-a.exponent(column))
		}
	}
	return fold.Ldexp(spectralNorm(r, rank)*spectralNorm(s, rank), most-least)
}

// spectralNorm returns the largest singular value of the upper-triangular,
// row-major t, and spoils t. It runs Lanczos's method on TᵀT until that settles.
func spectralNorm(t []float64, n int) float64 {
	exp := fold.Exponent(fold.Largest(t))
	fold.Rescale(t, -exp)
	v := make([]float64, n)
	for i := range v {
		v[i] = fold.Noise(i)
	}
	var basis [][]float64
	var diagonal, beside []float64 // of the tridiagonal matrix; beside is squared
	largest := 0.0
	for length := norm(v); ; {
		for i := range v {
			v[i] /= length
		}
		basis = append(basis, v)
		next := make([]float64, n)
		for i := range n {
			row := t[i*n+i : (i+1)*n]
			asm.Axpy(asm.Dot(row, v[i:]), row, next[i:])
		}
		diagonal = append(diagonal, asm.Dot(next, v))
		for k := len(basis) - 1; k >= 0; k-- {
			asm.Axpy(-asm.Dot(next, basis[k]), basis[k], next)
		}
		v, length = next, norm(next)
		exhausted := len(basis) == n || !(length > 1e-14*diagonal[0])
		if exhausted || len(basis)%8 == 0 {
			previous := largest
			largest = largestEigenvalue(diagonal, beside, largest)
			if exhausted || largest-previous <= 1e-14*largest {
				return fold.Ldexp(math.Sqrt(largest), exp)
			}
		}
		beside = append(beside, length*length)
	}
}

// largestEigenvalue bisects for that of a positive tridiagonal matrix, given a
// bound below it. A number is above every eigenvalue when the matrix less that
// number has only negative pivots.
func largestEigenvalue(diagonal, besideSquared []float64, below float64) float64 {
	_, most := asm.Extremes(diagonal)
	below, above := max(below, most), 3*most
	for above-below > 0x1p-50*above {
		middle := (below + above) / 2
		pivot := diagonal[0] - middle
		for i := 0; i < len(besideSquared) && pivot < 0; i++ {
			pivot = diagonal[i+1] - middle - besideSquared[i]/pivot
		}
		if pivot < 0 {
			above = middle
		} else {
			below = middle
		}
	}
	return below
}
