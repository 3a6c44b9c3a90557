package lsq

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// The solutions are the b with M·b = c, for an M with a row for each kept
// column. With Mᵀ = P·L, the shortest is P·L⁻ᵀ·c. There are two choices of M,
// and the better conditioned is taken:
//
//   - the kept rows of the triangle, with c = Qᵀy, which do not mind kept columns
//     that are nearly collinear;
//   - [I K], where K has the aliased columns in terms of the kept ones and c is
//     the ordinary solution, which does not mind columns that are far from 0.
type constraints struct {
	order     []int // the model's column for each column of M
	qr        *householder.QR
	relations *mat.Dense // Kᵀ, if M is [I K]
}

func newConstraints(m *solver.Model, threads mat.Option) (*constraints, error) {
	// Largest columns first, which keeps the small ones' digits.
	size := func(j int) float64 { return fold.Ldexp(m.Raw[j], m.Unit(j)) }
	aliased := m.AppendAliased(nil, 0)[1:]
	c := &constraints{order: slices.Concat(m.Kept, aliased)}
	slices.SortStableFunc(c.order, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	transposed, row := mat.NewDenseColMajor(len(c.order), len(m.Kept), nil), make([]float64, m.Response)
	for i := range m.Kept {
		m.RawRow(row, i)
		for k, j := range c.order {
			transposed.Set(k, i, fold.Ldexp(row[j], m.Unit(j)))
		}
	}
	var err error
	if c.qr, err = householder.Factor(transposed, threads); err != nil || condition(c.qr.R()) <= 1000*m.Condition {
		return c, err
	}
	c.order, transposed = slices.Concat(m.Kept, aliased), relate(m, aliased)
	c.relations = transposed.Slice(len(m.Kept), len(c.order), 0, len(m.Kept))
	c.qr, err = householder.Factor(transposed, threads)
	return c, err
}

// condition roughly estimates that of a triangle whose columns are scaled alike.
func condition(r *mat.Dense) (worst float64) {
	n, _ := r.Dims()
	for j := range n {
		worst = max(worst, fold.Largest(r.Col(j))/math.Abs(r.At(j, j)))
	}
	return worst
}

// relate returns [I K]ᵀ. It leaves out the terms that are only rounding, since a
// huge intercept would make them matter.
func relate(m *solver.Model, aliased []int) *mat.Dense {
	rank := len(m.Kept)
	combinations, bulk := m.Relations(aliased, 1)
	transposed := mat.NewDense(rank+len(aliased), rank, nil)
	for i, kept := range m.Kept {
		transposed.Set(i, i, 1)
		for k, j := range aliased {
			if c := combinations[k*rank+i]; math.Abs(c)*m.Raw[kept] > 32*solver.Roundoff*bulk[k] {
				transposed.Set(rank+k, i, fold.Ldexp(c, m.Unit(j)-m.Unit(kept)))
			}
		}
	}
	return transposed
}

// shorten replaces the ordinary solution for the response in a column by the shortest.
func (c *constraints) shorten(coef []float64, m *solver.Model, response int) error {
	rank := len(m.Kept)
	target, row := make([]float64, rank), make([]float64, m.Cols)
	for i, j := range m.Kept {
		if target[i] = coef[j-1]; c.relations == nil {
			m.RawRow(row, i)
			target[i] = fold.Ldexp(row[response], m.Unit(response))
		}
	}
	head, err := mat.SolveLower(c.qr.R().T(), mat.NewDense(rank, 1, target))
	if err != nil {
		return err
	}
	product, err := c.qr.MulQ(mat.NewDense(len(coef), 1, append(head.Col(0), make([]float64, len(coef)-rank)...)))
	if err != nil {
		return err
	}
	shortest := product.Col(0)
	if c.relations != nil { // the fit must hold even where the length is uncertain
		asm.Axpy(-1, mat.MulVec(c.relations.T(), shortest[rank:]), target)
		copy(shortest, target)
	}
	for k, j := range c.order {
		coef[j-1] = shortest[k]
	}
	return nil
}
