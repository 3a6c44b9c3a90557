package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A sensitivity says how far the rounding errors in a triangle move what is solved from it.
type sensitivity struct {
	errorScales []float64 // of each column: its shifted norm, or its raw one if the shift goes back or it is the anchor
	spread      []float64 // roughly √(XᵀWX)⁻¹ⱼⱼ, the standard error for σ = 1; 0 for a column that is not kept
	condition   float64   // roughly that of the kept columns, shifted and scaled alike
	probes      []float64 // four vectors, one after another
}

var signs = [4][4]float64{{1, 1, 1, 1}, {1, -1, 1, -1}, {1, 1, -1, -1}, {1, -1, -1, 1}}

// measureSensitivity needs the rank to be decided.
func (m *Model) measureSensitivity() {
	m.errorScales, m.spread, m.condition = m.errorScales[:0], scratch.Zeros(m.spread, m.r.Cols), 1
	for j := range m.norms {
		size := m.norms[j].Shifted
		if raw := m.norms[j].Raw; raw > size && (m.anchor < 0 || j == m.anchor) {
			size = raw
		}
		m.errorScales = append(m.errorScales, size)
	}
	if !m.spreadsFromMagnification() {
		m.probe()
	}
}

// spreadsFromMagnification bounds the spreads in O(p), if the magnification K is mild and covers every kept
// column but the anchor. With or without the ones, spread[j] is about K/‖xⱼ − shift‖ at most. The anchor
// then has √(1/n + Σ (x̄ⱼ·spread[j])²), and with an anchor the condition is K itself.
func (m *Model) spreadsFromMagnification() bool {
	k, squares, condition := m.r.magnification, 0.0, 1.0
	if !m.r.byCholesky() || k > fold.MildMagnification || m.r.outliers || m.data.Penalties != nil {
		return false
	}
	for _, j := range m.echelon.Kept {
		if j != m.anchor {
			spread := k / m.norms[j].Shifted
			term := spread * (m.top[j] + m.top[0]*m.origin[j]) // √n·x̄ⱼ·spread[j]
			m.spread[j], squares, condition = spread, squares+term*term, max(condition, spread*m.errorScales[j])
		}
	}
	if !(condition <= fold.SafeMagnification) {
		return false
	}
	if m.condition = condition; m.anchor >= 0 {
		m.spread[m.anchor] = math.Sqrt(1+squares) / math.Abs(m.top[0])
	}
	return true
}

// probe estimates the norms of the rows of R⁻¹ in O(p²), by the statistical method
// of Kenney and Laub. Its four right sides of ±1 are orthogonal over any four
// successive rows.
func (m *Model) probe() {
	n := m.r.Cols
	m.probes = scratch.Zeros(m.probes, 4*n)
	v := m.probes
	for i := m.Rank() - 1; i >= 0; i-- {
		j, row := m.echelon.Kept[i], m.r.Row(i)
		right, sign, reciprocal := &signs[i%4], math.Copysign(1, fold.PseudoRandom(i)), 1/row[j]
		a, b, c, d := m.dotProbes(row, j+1)
		a, b, c, d = (sign*right[0]-a)*reciprocal, (sign*right[1]-b)*reciprocal, (sign*right[2]-c)*reciprocal, (sign*right[3]-d)*reciprocal
		v[j], v[n+j], v[2*n+j], v[3*n+j] = a, b, c, d
		m.spread[j] = rootMeanSquare(a, b, c, d)
		m.condition = max(m.condition, m.spread[j]*m.errorScales[j])
	}
	if j := m.anchor; j >= 0 {
		a, b, c, d := m.dotProbes(m.origin, 0)
		m.spread[j] = rootMeanSquare(v[j]-a, v[n+j]-b, v[2*n+j]-c, v[3*n+j]-d)
	}
}

// dotProbes returns the product of row with each probe, from column first on.
func (m *Model) dotProbes(row []float64, first int) (a, b, c, d float64) {
	row, v, n := row[first:m.designCols], m.probes[first:], m.r.Cols
	if k := len(row); k >= 2*asm.Lanes {
		return asm.Dot(row, v[:k]), asm.Dot(row, v[n:][:k]), asm.Dot(row, v[2*n:][:k]), asm.Dot(row, v[3*n:][:k])
	}
	for j, x := range row {
		a, b, c, d = a+x*v[j], b+x*v[n+j], c+x*v[2*n+j], d+x*v[3*n+j]
	}
	return a, b, c, d
}

func rootMeanSquare(a, b, c, d float64) float64 { return math.Sqrt(a*a+b*b+c*c+d*d) / 2 }

// refinable reports whether refinement converges. Only a very heavy row leaves a condition
// at which it does not, and then a fold is far better than its condition says.
func (m *Model) refinable() bool { return verdict.Roundoff*m.condition < 0x1p-6 }

// tolerance is how many roundoffs a pessimistic error bound may come to before
// it is worth another pass. Errors average out over more rows, unless a few outweigh
// the others, and the result keeps about 13 digits.
func (m *Model) tolerance() float64 {
	if m.r.outliers {
		return 64
	}
	return 16 * math.Sqrt(float64(min(m.r.N, 1024)))
}
