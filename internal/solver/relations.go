package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/mat"
)

// Relations writes each aliased column as a scaled combination of the kept ones as
// given. It returns the combinations end to end, and the bulk ‖xⱼ‖ + Σ |cₖ|·‖xₖ‖ of each.
func (m *Model) Relations() (combinations, bulk []float64) {
	rank, aliased := m.Rank(), m.AppendAliased(nil)
	columns, origin := mat.NewDense(rank, len(aliased), nil), make([]float64, rank)
	for i, kept := range m.echelon.Kept {
		origin[i] = m.origin[kept]
		for k, j := range aliased {
			columns.Set(i, k, m.r.Row(i)[m.first+j])
		}
	}
	solved, err := mat.SolveUpper(m.triangle(), columns, mat.Threads(int(m.data.Threads)))
	if err != nil {
		panic(err) // the rank rule admits no zero to the diagonal
	}
	combinations, _, _ = solved.T().Clone().Raw()
	bulk = make([]float64, len(aliased))
	for k, j := range aliased {
		c := combinations[k*rank:][:rank]
		if m.anchor >= 0 {
			c[0] += m.origin[m.first+j] - asm.Dot(c, origin)
		}
		bulk[k] = m.Norms(j).Raw
		for i, kept := range m.echelon.Kept {
			bulk[k] += math.Abs(c[i]) * m.norms[kept].Raw
		}
	}
	return combinations, bulk
}
