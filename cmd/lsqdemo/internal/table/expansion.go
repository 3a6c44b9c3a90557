package table

import "github.com/qrfit/qrfit/mat"

// Expansion returns the matrix that turns coefficients of an intercept and the design into
// those of the same terms with no column centred, by the binomial theorem. It is nil if
// that calls for a column that the design lacks.
func (s Schema) Expansion() *mat.Dense {
	columns, index, places := []Term{{}}, s.index(), map[string]int{}
	for _, t := range s.terms() {
		columns = append(columns, index.expand(t)...)
	}
	for j, column := range columns {
		places[column.key()] = j
	}
	expansion, whole := mat.NewDense(len(columns), len(columns), nil), true
	var expand func(j int, t Term, i int, weight float64) // in factors i and below
	expand = func(j int, t Term, i int, weight float64) {
		if i < 0 {
			place, found := places[t.key()]
			whole = whole && found
			expansion.Set(place, j, weight)
			return
		}
		expand(j, t, i-1, weight)
		f := t.Factors[i]
		centre := index[f.Column].Centre
		for k := f.Power; k > 0 && f.centrable() && centre != 0; k-- {
			t, weight = t.lowered(i), weight*-centre*float64(k)/float64(f.Power-k+1)
			expand(j, t, i-1, weight)
		}
	}
	for j, column := range columns {
		expand(j, column, len(column.Factors)-1, 1)
	}
	if !whole {
		return nil
	}
	return expansion
}
