package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// A Model is a reduction whose rank has been decided. Row i of the triangle
// then has its diagonal in column Kept[i]. Vectors have an element for every
// column, 0 for those not kept, and all are in the units of [Reduction.Unit].
//
// If the first kept column is all ones it is the anchor, and the model works
// with the other columns less their Origin.
type Model struct {
	Reduction
	fold.RankTest
	Response    int       // the first column of Y
	Anchor      int       // −1 if there is none
	Origin      []float64 // all 0 without an anchor
	HasConstant bool      // the kept columns span one
	Raw         []float64 // the norm of each column as given
	Centred     []float64 // the norm of each column about its mean
	Condition   float64   // roughly that of the kept columns, less their origin and scaled alike
	Inherited   []float64 // if not nil, a further size for each column, whose rounding it carries

	norms        []float64 // the size that each column's rounding errors scale with
	spread       []float64 // roughly √ of the diagonal of (XᵀX)⁻¹
	lead, larger []float64
	probes       []float64 // four vectors, one after another
	estimate     Estimate
}

// Decide turns the reduction into a model of its last columns on those before
// them. It needs an observation.
func (m *Model) Decide(responses int, intercept bool) {
	m.Response = m.Cols - responses
	m.unshift()
	first := 1
	if intercept {
		first = 0
	}
	m.Anchor = -1
	if first < m.Response && (intercept || m.norms[first] == 0 && m.Shift[first] == 1 && m.Unit(first) == 0) {
		m.Anchor = first
	}
	m.RankTest.Reset(&m.Triangle, m.larger)
	firstAliased := m.Response
	for j := first; j < m.Response && int64(len(m.Kept)) < min(m.N, int64(m.Height)); j++ {
		m.gather(j, min(firstAliased, j))
		if !m.Admit(j) {
			firstAliased = min(firstAliased, j)
		}
	}
	m.HasConstant = m.Anchor >= 0 || m.spansOnes()
	m.settleOrigin()
	m.probe()
}

// unshift puts the shift back into the first row, and measures the columns.
func (m *Model) unshift() {
	m.Origin = m.Origins(m.Origin)
	top := m.Row(0)
	m.lead = append(m.lead[:0], top...)
	clear(top)
	m.Centred = m.Norms(m.Centred)
	m.norms, m.Raw, m.larger = scratch.Zeros(m.norms, m.Cols), scratch.Zeros(m.Raw, m.Cols), m.larger[:0]
	for j, rest := range m.Centred {
		top[j] = m.lead[j] + m.lead[0]*m.Origin[j]
		m.norms[j] = math.Sqrt(m.lead[j]*m.lead[j] + rest*rest)
		m.Raw[j] = math.Sqrt(top[j]*top[j] + rest*rest)
		m.larger = append(m.larger, max(m.norms[j], m.Raw[j])) // an unlucky shift adds to the rounding
	}
}

// gather rotates what is new in column j into the next free row. Each column
// that has been passed over has left a row to gather from, and turns along.
func (m *Model) gather(j, firstAliased int) {
	free := m.Row(len(m.Kept))
	for i := len(m.Kept) + 1; i < min(j+1, m.Height); i++ {
		if row := m.Row(i); row[j] != 0 {
			rotation := fold.Givens(&free[j], &row[j])
			rotation.Apply(free[j+1:], row[j+1:])
			rotation.Apply(free[firstAliased:j], row[firstAliased:])
			rotation.Apply(free[:1], row[:1])
		}
	}
}

// remainder returns the norm of what the kept columns leave of column j.
func (m *Model) remainder(j int) float64 {
	if int64(len(m.Kept)) == m.N {
		return 0
	}
	sum := 0.0
	for i := len(m.Kept); i < m.Height; i++ {
		sum += m.Row(i)[j] * m.Row(i)[j]
	}
	return math.Sqrt(sum)
}

// spansOnes applies the rank test to the ones. The first condition keeps an
// ill-conditioned design from passing by its bulk alone.
func (m *Model) spansOnes() bool {
	rest := m.remainder(0)
	return rest < 1e-8*m.Raw[0] && rest < fold.RankTolerance*(m.Raw[0]+m.Bulk(func(i int) float64 { return m.Row(i)[0] }))
}

// settleOrigin goes back to the shifted columns if there is an anchor.
func (m *Model) settleOrigin() {
	if m.Anchor < 0 {
		clear(m.Origin)
		copy(m.norms, m.larger)
		return
	}
	copy(m.Row(0)[m.Anchor+1:], m.lead[m.Anchor+1:])
	m.Origin[m.Anchor], m.norms[m.Anchor] = 0, m.Raw[m.Anchor]
}

// solve overwrites v with R⁻¹v, where row i goes with v[Kept[i]].
func (m *Model) solve(v []float64) {
	for i := len(m.Kept) - 1; i >= 0; i-- {
		j, row := m.Kept[i], m.Row(i)
		v[j] = (v[j] - asm.Dot(row[j+1:m.Response], v[j+1:m.Response])) / row[j]
	}
}

// solveTransposed sets x to R⁻ᵀv, and spoils v.
func (m *Model) solveTransposed(x, v []float64) {
	for i, j := range m.Kept {
		row := m.Row(i)
		x[j] = v[j] / row[j]
		asm.Axpy(-x[j], row[j+1:m.Response], v[j+1:m.Response])
	}
}

// Unanchor turns coefficients of the columns less their origin into those of
// the columns as given. Only the anchor's changes.
func (m *Model) Unanchor(coef []wide.Float) {
	if m.Anchor < 0 {
		return
	}
	for j, c := range coef {
		if c.Hi != 0 && m.Origin[j] != 0 {
			coef[m.Anchor] = coef[m.Anchor].Add(c.Mul(wide.Float{Hi: -m.Origin[j]}))
		}
	}
}

// AppendAliased appends the columns from first on that were not kept, numbered from 0.
func (m *Model) AppendAliased(aliased []int, first int) []int {
	for j, kept := first, m.Kept; j < m.Response; j++ {
		if len(kept) > 0 && kept[0] == j {
			kept = kept[1:]
		} else {
			aliased = append(aliased, j-first)
		}
	}
	return aliased
}

// RawRow sets dst to the start of row i of the triangle, without the origin.
func (m *Model) RawRow(dst []float64, i int) {
	copy(dst, m.Row(i))
	if i == 0 && m.Anchor >= 0 {
		asm.Axpy(dst[m.Anchor], m.Origin[:len(dst)], dst)
	}
}
