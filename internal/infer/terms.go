package infer

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/mat"
)

// Relatives returns, for each aliased coefficient, those whose columns make up its
// own: without any one of them, the rest would leave more than rounding.
func (r *Regression) Relatives() [][]int {
	m, s := r.model, r.solution
	if m.Rank() == m.Width() {
		return nil
	}
	relatives := make([][]int, m.Width()-m.Rank())
	lengths := make([]float64, s.rank()) // squared: the reciprocal of each column's RSS on the others
	for k := range s.coef {
		for i, v := range s.column(k) {
			lengths[i] += v.Hi * v.Hi
		}
	}
	discount, found := m.Discount(), make([]int, 0, s.rank())
	for k := range relatives {
		rounding := s.relations.growth[k] / 16 * discount
		for i, c := range s.relations.combinations[k*s.rank():][:s.rank()] {
			if math.Abs(c) > rounding*math.Sqrt(lengths[i]) {
				found = append(found, m.Kept(i))
			}
		}
		relatives[k], found = append([]int(nil), found...), found[:0]
	}
	return relatives
}

// TestTerm is the F test that the model can do without some coefficients. Its degrees
// of freedom are the rank that it would lose, which is none of what aliased columns
// could take over. Relatives are those of [Regression.Relatives].
func (r *Regression) TestTerm(term []int, relatives [][]int) (df int, f, p float64, cause Cause) {
	s := r.solution
	kept := slices.DeleteFunc(slices.Clone(term), s.Aliased)
	tested := r.irreplaceable(term, kept, relatives)
	df, _ = tested.Dims()
	if df == 0 {
		return 0, math.NaN(), math.NaN(), s.Cause()
	}
	restrictions, all := mat.NewDense(df, len(s.place), nil), make([]int, df)
	for k := range df {
		for i, j := range kept {
			restrictions.Set(k, j, tested.At(k, i))
		}
		all[k] = k
	}
	f, p, cause = s.test(s.restrictions(restrictions, make([]float64, df), all, func(int) int { return 0 }))
	return df, f, p, cause
}

// irreplaceable returns, as rows, the combinations of a term's kept coefficients that
// the aliased columns of other terms have no part in. They are in scaled units, since in
// the caller's one row could span more than the range of a float64.
func (r *Regression) irreplaceable(term, kept []int, relatives [][]int) *mat.Dense {
	s, m, n := r.solution, r.model, len(kept)
	var substitutes []float64 // by columns: their parts in the kept ones, each of those of norm 1
	for k, j := range m.AppendAliased(nil) {
		if slices.Contains(term, j) || !slices.ContainsFunc(relatives[k], func(i int) bool { return slices.Contains(kept, i) }) {
			continue
		}
		for _, i := range kept {
			part := 0.0
			if _, found := slices.BinarySearch(relatives[k], i); found {
				part = s.relations.combinations[k*s.rank()+s.place[i]] * m.Norms(i).Raw
			}
			substitutes = append(substitutes, part)
		}
	}
	if substitutes == nil {
		return identity(n)
	}
	all := mat.NewDenseColMajor(n, len(substitutes)/n, substitutes)
	independent, _ := independentColumns(all) // the values are finite, so nothing here fails
	basis := mat.NewDenseColMajor(n, len(independent), nil)
	for k, column := range independent {
		basis.Slice(0, n, k, k+1).Copy(all.Slice(0, n, column, column+1))
	}
	qr, _ := householder.Factor(basis)
	q, _ := qr.MulQT(identity(n))
	rest := q.Slice(len(independent), n, 0, n)
	for i, j := range kept {
		for k := range n - len(independent) {
			rest.Set(k, i, rest.At(k, i)*m.Norms(j).Raw)
		}
	}
	return rest
}
