package solver

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// Tikhonov's penalty λ·b² on a coefficient is one more row, with √λ in its column
// and 0 in all others. The ones are among those, so the row is no observation and
// takes no shift.

// CheckPenalties returns an error unless there are none, or a usable one for each column.
func CheckPenalties(penalties []float64, cols int) error {
	if penalties != nil && len(penalties) != cols {
		return fmt.Errorf("%w: x has %d columns and %d penalties", mat.ErrShape, cols, len(penalties))
	}
	for j, penalty := range penalties {
		if !(0 <= penalty && penalty <= math.MaxFloat64) {
			return fmt.Errorf("%w: the penalty of column %d is %v, and must be finite and at least 0", mat.ErrOption, j, penalty)
		}
	}
	return nil
}

// penalise adds the penalties' rows to the triangle, and returns how many there are. The
// data is folded into them, and not they into it, so that a large penalty leaves its
// small coefficient all its digits.
func (m *Model) penalise() (rows int64) {
	if m.data.Penalties == nil {
		return 0
	}
	r, diagonal := &m.r, fold.NewTriangle(m.r.Cols)
	defer diagonal.Release()
	diagonal.Grow(r.Cols)
	m.origin = r.Origins(m.origin) // which settles the units that the shifts need
	m.centred = r.OneNorms(m.centred)
	for k, penalty := range m.data.Penalties {
		if j, root := 1+k, math.Sqrt(penalty); root > 0 {
			r.Accommodate(j, m.centred[j], root, 0)
			diagonal.Row(j)[j] = fold.Ldexp(root, -r.Exponent(j))
			rows++
		}
	}
	if !m.HasRows() {
		m.unpenalised.Copy(&r.Triangle)
		m.origin = r.Origins(m.origin)
		for j, origin := range m.origin {
			m.unpenalised.Data[j] += r.Data[0] * origin
		}
	}
	exp := r.Exp
	r.Exp = nil // both are in its units
	diagonal.Merge(&r.Triangle, m.data.Threads)
	r.Triangle, *diagonal = *diagonal, r.Triangle
	r.Exp = exp
	return rows
}

// keptWithPenalties returns the kept columns and all that have a penalty, if the scan
// has dropped one of those. Each has a row to itself, and so depends on no other.
func (m *Model) keptWithPenalties() (kept []int) {
	for k := 0; k < len(m.data.Penalties) && m.Rank() < m.Width(); k++ {
		if m.data.Penalties[k] > 0 || m.echelon.Keeps(1+k) {
			kept = append(kept, 1+k)
		}
	}
	if len(kept) == m.Rank() {
		return nil
	}
	return kept
}

// penalty returns that of column j, scaled.
func (m *Model) penalty(j int) float64 {
	return fold.Ldexp(m.data.Penalties[j-1], -2*m.r.Exponent(j))
}

// penalised adds the penalties' rows to a gradient of the data.
func (m *Model) penalised(g *gradient, coef []wide.Float) *gradient {
	for j := 1; j <= len(m.data.Penalties); j++ {
		slope := coef[j].Mul(wide.Float{Hi: -m.penalty(j)})
		g.sums[j], g.penalty = g.sums[j].Add(slope), g.penalty-slope.Hi*coef[j].Hi
	}
	return g
}
