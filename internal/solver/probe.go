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
	for i := len(m.Kept) - 1; i >= 0; i-- {
		j, row := m.Kept[i], m.Row(i)
		sign, reciprocal := math.Copysign(1, fold.Noise(i)), 1/row[j]
		v := m.dotProbes(row, j+1)
		for k := range v {
			v[k] = (sign*signs[i%4][k] - v[k]) * reciprocal
			m.probes[k*m.Cols+j] = v[k]
		}
		m.spread[j] = rootMeanSquare(&v)
		m.Condition = max(m.Condition, m.spread[j]*m.norms[j])
	}
	if m.Anchor >= 0 {
		v := m.dotProbes(m.Origin, 0)
		for k := range v {
			v[k] -= m.probes[k*m.Cols+m.Anchor]
		}
		m.spread[m.Anchor] = rootMeanSquare(&v)
	}
}

// dotProbes returns the product of row with each probe, from column first on.
func (m *Model) dotProbes(row []float64, first int) (dots [4]float64) {
	row, probes, n := row[first:m.Response], m.probes[first:], m.Cols
	if len(row) >= 2*asm.Lanes {
		for k := range dots {
			dots[k] = asm.Dot(row, probes[k*n:][:len(row)])
		}
		return dots
	}
	var a, b, c, d float64
	for j, v := range row {
		a, b, c, d = a+v*probes[j], b+v*probes[n+j], c+v*probes[2*n+j], d+v*probes[3*n+j]
	}
	return [4]float64{a, b, c, d}
}

func rootMeanSquare(v *[4]float64) float64 {
	return math.Sqrt(v[0]*v[0]+v[1]*v[1]+v[2]*v[2]+v[3]*v[3]) / 2
}

// tolerance is how many roundoffs a pessimistic error bound may come to before
// it is worth another pass. Errors average out over more rows, and the result
// keeps about 13 digits.
func (m *Model) tolerance() float64 { return 16 * math.Sqrt(float64(min(m.N, 1024))) }
