package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qrfit/qrfit/mat"
)

// The most terms, and columns in them, that [Search.Subsets] can choose among.
const (
	maxSubsetTerms   = 256
	maxSubsetColumns = 512
)

// A Subset is the best model of its size.
type Subset struct {
	Terms []int // in rising order, forced ones included
	Figures
}

// A Ranking is the result of an exhaustive search.
type Ranking struct {
	Subsets []Subset // from the forced terms alone upwards
	Best    int      // by the criterion
	Skipped []int    // terms that are constant, or copies of earlier ones
}

// Subsets finds the model with the lowest criterion for each number of terms.
func (s *Search) Subsets() (*Ranking, error) {
	open := without(indices(len(s.Terms)), s.members)
	if columns := len(s.termColumns(open)); len(open) > maxSubsetTerms || columns > maxSubsetColumns {
		return nil, fmt.Errorf("%w: %d terms of %d columns to choose among, and the limits are %d and %d",
			mat.ErrTooLarge, len(open), columns, maxSubsetTerms, maxSubsetColumns)
	}
	if err := s.start(s.readTriangle); err != nil {
		return nil, err
	}
	t, ranking := &tree{Search: s, columns: make([][]int, len(s.Terms))}, new(Ranking)
	open, ranking.Skipped = t.distinct(open)
	t.search(open)
	if t.cancelled() {
		return nil, t.Context.Err()
	}
	for size, r := range t.incumbents {
		m := s.model.with(t.columnsOf(t.narrowFirst(r.terms)))
		ranking.Subsets = append(ranking.Subsets, Subset{sorted(s.members, r.terms), s.figures(m)})
		if t.beats(r, t.incumbents[ranking.Best]) {
			ranking.Best = size
		}
	}
	if t.incumbents[ranking.Best].residual == 0 {
		ranking.Subsets = ranking.Subsets[:ranking.Best+1]
	}
	return ranking, nil
}

// distinct sets t.columns, and parts the terms that can matter from those that
// add nothing to the forced ones or are the same as an earlier term.
func (t *tree) distinct(open []int) (kept, skipped []int) {
	for _, term := range open {
		var own []int
		for _, column := range t.model.with(t.Terms[term].Columns).gained() {
			own = append(own, column.number)
		}
		same := func(earlier int) bool {
			if len(t.columns[earlier]) != len(own) || t.cancelled() {
				return false
			}
			return len(t.model.with(slices.Concat(t.columns[earlier], own)).gained()) == len(own)
		}
		if len(own) == 0 || slices.ContainsFunc(kept, same) {
			skipped = append(skipped, term)
		} else {
			t.columns[term], kept = own, append(kept, term)
		}
	}
	return kept, skipped
}

// search leaves the best model of each size among the incumbents.
func (t *tree) search(open []int) {
	columns := t.columnsOf(open)
	t.grouped = len(columns) > len(open)
	t.deficiency = len(columns) - len(t.model.with(columns).gained())
	if t.deficiency > 0 {
		t.findCircuits(open)
	}
	t.seed(open)
	t.level(0).given = t.root(open)
	t.visit(0)
}

// narrowFirst orders terms so that a group is not hidden by a wider one that spans it.
func (t *tree) narrowFirst(terms []int) []int {
	return slices.SortedStableFunc(slices.Values(terms), func(a, b int) int { return cmp.Compare(len(t.columns[a]), len(t.columns[b])) })
}

func (t *tree) columnsOf(terms []int) (columns []int) {
	for _, term := range terms {
		columns = append(columns, t.columns[term]...)
	}
	return columns
}
