package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

var signs = [4][4]float64{{1, 1, 1, 1}, {1, -1, 1, -1}, {1, 1, -1, -1}, {1, -1, -1, 1}}

// probe estimates the norms of the rows of R⁻¹ in O(p²), from four right sides
// of ±1. They are orthogonal over any four successive rows.
func (m *Model) probe() {
	m.probes, m.spread, m.Condition = scratch.Zeros(m.probes, 4*m.Cols), scratch.Zeros(m.spread, m.Cols), 1
	v, n := m.probes, m.Cols
	for i := len(m.Kept) - 1; i >= 0; i-- {
		j, row := m.Kept[i], m.Row(i)
		right, sign, reciprocal := &signs[i%4], math.Copysign(1, fold.Noise(i)), 1/row[j]
		a, b, c, d := m.dotProbes(row, j+1)
		a, b, c, d = (sign*right[0]-a)*reciprocal, (sign*right[1]-b)*reciprocal, (sign*right[2]-c)*reciprocal, (sign*right[3]-d)*reciprocal
		v[j], v[n+j], v[2*n+j], v[3*n+j] = a, b, c, d
		m.spread[j] = rootMeanSquare(a, b, c, d)
		m.Condition = max(m.Condition, m.spread[j]*m.norms[j])
	}
	if j := m.Anchor; j >= 0 {
		a, b, c, d := m.dotProbes(m.Origin, 0)
		m.spread[j] = rootMeanSquare(v[j]-a, v[n+j]-b, v[2*n+j]-c, v[3*n+j]-d)
	}
}

// dotProbes returns the product of row with each probe, from column first on.
func (m *Model) dotProbes(row []float64, first int) (a, b, c, d float64) {
	row, v, n := row[first:m.Response], m.probes[first:], m.Cols
	if k := len(row); k >= 2*asm.Lanes {
		return asm.Dot(row, v[:k]), asm.Dot(row, v[n:][:k]), asm.Dot(row, v[2*n:][:k]), asm.Dot(row, v[3*n:][:k])
	}
	for j, x := range row {
		a, b, c, d = a+x*v[j], b+x*v[n+j], c+x*v[2*n+j], d+x*v[3*n+j]
	}
	return a, b, c, d
}

func rootMeanSquare(a, b, c, d float64) float64 { return math.Sqrt(a*a+b*b+c*c+d*d) / 2 }

// tolerance is how many roundoffs a pessimistic error bound may come to before
// it is worth another pass. Errors average out over more rows, and the result
// keeps about 13 digits.
func (m *Model) tolerance() float64 { return 16 * math.Sqrt(float64(min(m.N, 1024))) }
