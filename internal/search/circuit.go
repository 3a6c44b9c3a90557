package search

import (
	"math"
	"math/bits"
	"slices"

	"github.com/qrfit/qrfit/internal/verdict"
)

// A termSet has a bit for each open term, by its place among them.
type termSet [maxSubsetTerms / 64]uint64

func (s *termSet) add(i int) { s[i/64] |= 1 << (i % 64) }

// A circuit is single columns of which any one is a combination of the others, like
// a category's dummies beside an intercept. All but one span the same whichever is
// left out, and ties go to the earlier columns, so only the last may be left out.
type circuit struct {
	last    int
	earlier termSet
}

// findCircuits notes a circuit for each single column that depends on earlier ones.
func (t *tree) findCircuits(open []int) {
	t.bit = make([]int, len(t.Terms))
	for i, term := range open {
		t.bit[term] = i
	}
	singles := slices.DeleteFunc(slices.Clone(open), func(term int) bool { return len(t.columns[term]) > 1 })
	m := t.model.trial(t.columnsOf(singles))
	var basis []int
	for _, term := range singles {
		rank, aliased := m.rank, len(m.aliased)
		if m.add(t.columns[term]); m.rank > rank {
			basis = append(basis, term)
		} else if m.aliased[aliased] != t.columns[term][0] {
			return // an exchange: relations among such columns are not exact
		} else if c, ok := t.circuitOf(m, basis, term); ok {
			t.circuits = append(t.circuits, c)
		}
	}
}

// circuitOf finds the terms of the basis, which m holds, that term is made of. It
// fails if some have a part too small to be sure of.
func (t *tree) circuitOf(m *tableau, basis []int, term int) (c circuit, ok bool) {
	column, distances := t.columns[term][0], m.distances(t.cancelled)
	if distances == nil {
		return c, false
	}
	c.last = t.bit[term]
	norms := m.norms(column)
	for i, coef := range m.regress(m.place(column), m.rank)[t.model.rank:] {
		switch part := math.Abs(coef) * distances[t.model.rank+i]; {
		case part > max(1e-4*norms.Arithmetic, 1e-10*norms.Data):
			c.earlier.add(t.bit[basis[i]])
		case part > 2*verdict.ArithmeticError*norms.Data:
			return c, false
		}
	}
	return c, true
}

// redundant reports whether every model with these terms is dependent, or ties with
// one of earlier columns.
func (t *tree) redundant(terms []int) bool {
	if len(t.circuits) == 0 {
		return false
	}
	var set termSet
	for _, term := range terms {
		set.add(t.bit[term])
	}
	return slices.ContainsFunc(t.circuits, func(c circuit) bool {
		missing := 0
		for k, word := range c.earlier {
			missing += bits.OnesCount64(word &^ set[k])
		}
		return missing <= 1 && set[c.last/64]>>(c.last%64)&1 == 1
	})
}
