package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/verdict"
)

// A circuit is single columns of which any one is a combination of the others, like
// a category's dummies beside an intercept. All but one span the same whichever is
// left out, and ties go to the earlier columns, so only the last may be left out.
type circuit struct {
	earlier []int
	last    int
}

// findCircuits notes a circuit for each single column that depends on earlier ones.
func (t *tree) findCircuits(open []int) {
	singles := slices.DeleteFunc(slices.Clone(open), func(term int) bool { return len(t.columns[term]) > 1 })
	m := t.model.trial(t.columnsOf(singles))
	var basis []int
	for _, term := range singles {
		rank, aliased := m.rank, len(m.aliased)
		m.add(t.columns[term])
		switch {
		case m.rank > rank:
			basis = append(basis, term)
		case m.aliased[aliased] != t.columns[term][0]:
			return // an exchange: relations among such columns are not exact
		default:
			t.addCircuit(m, basis, term)
		}
	}
}

// addCircuit finds the terms of the basis, which m holds, that term is made of. It
// gives up if some have a part too small to be sure of.
func (t *tree) addCircuit(m *tableau, basis []int, term int) {
	column, distances := t.columns[term][0], m.distances(t.cancelled)
	if distances == nil {
		return
	}
	c, norms := circuit{last: term}, m.norms(column)
	for i, coef := range m.regress(m.place(column), m.rank)[t.model.rank:] {
		switch part := math.Abs(coef) * distances[t.model.rank+i]; {
		case part > max(1e-4*norms.Arithmetic, 1e-10*norms.Data):
			c.earlier = append(c.earlier, basis[i])
		case part > 2*verdict.ArithmeticError*norms.Data:
			return
		}
	}
	t.circuits = append(t.circuits, c)
}

// redundant reports whether every model with these terms is dependent, or ties with
// one of earlier columns.
func (t *tree) redundant(terms []int) bool {
	for _, c := range t.circuits {
		if !slices.Contains(terms, c.last) {
			continue
		}
		missing := len(c.earlier)
		for _, term := range terms {
			if slices.Contains(c.earlier, term) {
				missing--
			}
		}
		if missing <= 1 {
			return true
		}
	}
	return false
}
