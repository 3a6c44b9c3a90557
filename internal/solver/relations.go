package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// Relations writes each of the given columns, which were not kept, as a
// combination of the kept ones as given. It returns the combinations end to
// end, and the bulk ‖xⱼ‖ + Σ |cₖ|·‖xₖ‖ against which the rank test measured each.
func (m *Model) Relations(aliased []int, threads parallel.Limit) (combinations, bulk []float64) {
	rank := len(m.Kept)
	columns, origin := mat.NewDense(rank, len(aliased), nil), make([]float64, rank)
	for i, kept := range m.Kept {
		origin[i] = m.Origin[kept]
		for k, j := range aliased {
			columns.Set(i, k, m.Row(i)[j])
		}
	}
	solved, err := mat.SolveUpper(m.R(), columns, mat.Threads(int(threads)))
	if err != nil {
		panic(err) // the rank test admits no zero to the diagonal
	}
	combinations, _, _ = solved.T().Clone().Raw()
	bulk = make([]float64, len(aliased))
	for k, j := range aliased {
		c := combinations[k*rank:][:rank]
		if m.Anchor >= 0 {
			c[0] += m.Origin[j] - asm.Dot(c, origin)
		}
		bulk[k] = m.Raw[j]
		for i, kept := range m.Kept {
			bulk[k] += math.Abs(c[i]) * m.Raw[kept]
		}
	}
	return combinations, bulk
}
