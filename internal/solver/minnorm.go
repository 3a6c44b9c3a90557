package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/verdict"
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
	order     []int // the coefficient for each column of M
	qr        *householder.QR
	relations *mat.Dense // Kᵀ, if M is [I K]
}

func (m *Model) newConstraints() (*constraints, error) {
	threads, rank := mat.Threads(int(m.data.Threads)), m.Rank()
	var order []int
	for i := range rank {
		order = append(order, m.Kept(i))
	}
	order = m.AppendAliased(order)
	// Largest columns first, which keeps the small ones' digits.
	size := func(j int) float64 { return fold.Ldexp(m.Norms(j).Raw, m.Unit(j)) }
	c := &constraints{order: slices.SortedStableFunc(slices.Values(order), func(a, b int) int { return cmp.Compare(size(b), size(a)) })}
	transposed, row := mat.NewDenseColMajor(len(order), rank, nil), make([]float64, len(order))
	for i := range rank {
		m.RawRow(row, i)
		for k, j := range c.order {
			transposed.Set(k, i, fold.Ldexp(row[j], m.Unit(j)))
		}
	}
	var err error
	if c.qr, err = householder.Factor(transposed, threads); err != nil || condition(c.qr.R()) <= 1000*m.condition {
		return c, err
	}
	c.order, transposed = order, m.relate(order)
	c.relations = transposed.Slice(rank, len(order), 0, rank)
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
func (m *Model) relate(order []int) *mat.Dense {
	rank := m.Rank()
	combinations, bulk := m.Relations()
	transposed := mat.NewDense(len(order), rank, nil)
	for i, kept := range order[:rank] {
		transposed.Set(i, i, 1)
		for k, j := range order[rank:] {
			if c := combinations[k*rank+i]; math.Abs(c)*m.Norms(kept).Raw > verdict.ArithmeticError*bulk[k] {
				transposed.Set(rank+k, i, fold.Ldexp(c, m.Unit(j)-m.Unit(kept)))
			}
		}
	}
	return transposed
}

// Shorten replaces the estimate's coefficients in coef by the shortest that fit as well.
func (e *Estimate) Shorten(coef []float64) (err error) {
	m, rank := e.model, e.model.Rank()
	if rank == 0 || rank == len(coef) {
		return nil
	}
	if m.shortest == nil {
		if m.shortest, err = m.newConstraints(); err != nil {
			return err
		}
	}
	c, target, row := m.shortest, make([]float64, rank), make([]float64, m.r.Cols-m.first)
	for i := range target {
		if target[i] = coef[m.Kept(i)]; c.relations == nil {
			m.RawRow(row, i)
			target[i] = fold.Ldexp(row[e.column-m.first], e.Unit())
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
		coef[j] = shortest[k]
	}
	return nil
}
