package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// The most terms, and columns in them, that [Search.Subsets] can choose among.
const (
	MaxSubsetTerms   = 256
	MaxSubsetColumns = 512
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

// A record is the best model of its size so far.
type record struct {
	terms []int // in rising order
	fit
}

// A tree is a branch and bound over subsets. A node with open terms t₁ … tₘ has a
// branch for each i, in which t₁ … tᵢ₋₁ are in the model and tᵢ is not. No model
// there fits better than the one of all terms but tᵢ. With the terms sorted by
// how much they are missed, the largest branches have the worst bounds.
type tree struct {
	*Search
	columns [][]int   // of each term, less those that add nothing to it
	records []record  // by the number of terms that are not forced
	limits  []float64 // an RSS above this cannot tie with the record
	settled []int
	levels  []*level
	single  node
	visits  int
	work    int // since progress was last reported
	err     error
}

// A level is the memory for one depth of the tree.
type level struct {
	given, sorted         node
	order                 []int
	losses, squares, dots []float64
	room                  []float64
}

// Subsets finds the model of each size that has the least residual.
func (s *Search) Subsets() (*Ranking, error) {
	open := slices.DeleteFunc(indices(len(s.Terms)), func(i int) bool { return s.Terms[i].Forced })
	if columns := s.width(open) - s.width(nil); len(open) > MaxSubsetTerms || columns > MaxSubsetColumns {
		return nil, fmt.Errorf("%w: %d terms of %d columns to choose among, and the limits are %d and %d",
			mat.ErrTooLarge, len(open), columns, MaxSubsetTerms, MaxSubsetColumns)
	}
	if err := s.start(everything); err != nil {
		return nil, err
	}
	t, ranking := &tree{Search: s, columns: make([][]int, len(s.Terms))}, new(Ranking)
	open, ranking.Skipped = t.distinct(open)
	t.seed(open)
	t.level(0).given = t.root(open)
	if t.visit(0); t.Context.Err() != nil {
		return nil, t.Context.Err()
	}
	score := func(r record) float64 { return s.Criterion.score(r.fit, r.fit, float64(s.N)) }
	for size, r := range t.records {
		terms := slices.Sorted(slices.Values(slices.Concat(s.members, r.terms)))
		columns := t.columnsOf(t.narrowFirst(r.terms))
		m := s.model.trial(columns)
		m.add(columns)
		ranking.Subsets = append(ranking.Subsets, Subset{terms, s.figures(m)})
		if score(r) < score(t.records[ranking.Best]) {
			ranking.Best = size
		}
	}
	return ranking, nil
}

// distinct sets t.columns, and parts the terms that can matter from those that
// add nothing to the forced ones or are the same as an earlier term.
func (t *tree) distinct(open []int) (kept, skipped []int) {
	for _, term := range open {
		m := t.model.trial(t.Terms[term].Columns)
		m.add(t.Terms[term].Columns)
		own := slices.Clone(m.label[t.model.rank:m.rank])
		same := func(earlier int) bool {
			if len(t.columns[earlier]) != len(own) || t.Context.Err() != nil {
				return false
			}
			both := slices.Concat(t.columns[earlier], own)
			m := t.model.trial(both)
			m.add(both)
			return m.rank == t.model.rank+len(own)
		}
		if len(own) == 0 || slices.ContainsFunc(kept, same) {
			skipped = append(skipped, term)
		} else {
			t.columns[term], kept = own, append(kept, term)
		}
	}
	return kept, skipped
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

// try returns the model of the given terms, or nil if one of them adds nothing
// or they leave no residual degree of freedom.
func (t *tree) try(terms []int) *tableau {
	m := t.model.trial(t.columnsOf(terms))
	for _, term := range t.narrowFirst(terms) {
		rank := m.rank
		if m.add(t.columns[term]); m.rank == rank || int64(m.rank) >= t.N {
			return nil
		}
	}
	return m
}

// seed gives a first record to each size that has a model.
func (t *tree) seed(open []int) {
	m, terms := t.model.trial(t.columnsOf(open)), []int(nil)
	keep := func() {
		t.records, t.limits = append(t.records, record{}), append(t.limits, 0)
		t.setRecord(record{slices.Sorted(slices.Values(terms)), m.fit()})
	}
	keep()
	for _, term := range t.narrowFirst(open) {
		if len(t.members)+len(terms) >= t.MaxTerms || t.records[len(terms)].residual == 0 {
			return
		}
		rank := m.rank
		if m.add(t.columns[term]); int64(m.rank) >= t.N {
			return
		}
		if m.rank > rank {
			terms = append(terms, term)
			keep()
		}
	}
}

func (t *tree) setRecord(r record) {
	size, limit := len(r.terms), r.residual+2*r.slack
	if r.residual == 0 { // larger models could only tie
		t.records, t.limits, limit = t.records[:size+1], t.limits[:size+1], 2*r.floor
	}
	t.records[size], t.limits[size] = r, limit*limit
}

// root returns the node in which all terms are open.
func (t *tree) root(open []int) node {
	n := node{terms: open, starts: []int{0}}
	for i, term := range open {
		n.starts = append(n.starts, n.starts[i]+len(t.columns[term]))
	}
	columns, free := append(t.columnsOf(open), len(t.model.label)-1), t.model.rows[t.model.rank:]
	n.side = len(columns)
	n.data = make([]float64, max(len(free), n.side)*n.side)
	n.squares = make([]float64, n.side)
	for i, row := range free {
		for k, column := range columns {
			n.row(i)[k] = row[t.model.place(column)]
		}
		addSquares(n.squares, n.row(i))
	}
	for k := range n.side {
		n.clear(k, len(free)-1)
	}
	return n
}

func (t *tree) level(depth int) *level {
	if depth == len(t.levels) {
		t.levels = append(t.levels, new(level))
	}
	return t.levels[depth]
}

// hopeful reports whether a model with an RSS of at least bound could set a
// record for some size from lo to hi.
func (t *tree) hopeful(bound float64, lo, hi int) bool {
	for size := lo; size <= hi && size < len(t.limits); size++ {
		if bound <= t.limits[size] {
			return true
		}
	}
	return false
}

// visit searches the models of the settled terms and some of a level's open ones.
func (t *tree) visit(depth int) {
	l, settled := t.level(depth), len(t.settled)
	if t.tick(l.given.side); t.err != nil {
		return
	}
	n := l.sort()
	m := len(n.terms)
	t.scan(l)
	for i := m - 3; i >= 0 && t.err == nil; i-- { // small branches first, as they set good records
		// The scan has dealt with the smallest size of each branch.
		lo, hi := settled+i+2, settled+m-1
		if !t.hopeful(n.rss()+l.losses[i], lo, hi) {
			continue
		}
		l.order = l.order[:0]
		for j := i + 1; j < m; j++ {
			l.order = append(l.order, j)
		}
		next := t.level(depth + 1)
		child := &next.given
		child.arrange(n, i, l.order)
		t.settled = append(t.settled[:settled], n.terms[:i]...)
		switch {
		case !t.hopeful(child.rss(), lo, hi):
		case t.hopeful(child.rss(), lo+1, hi) || child.side > len(child.terms)+1:
			t.visit(depth + 1)
		default:
			t.scanPairs(next)
		}
	}
}

// tick counts a visit to a node, and reports after about a millisecond's work.
func (t *tree) tick(side int) {
	t.visits++
	if t.work += side*side*side + 1000; t.work > 1<<22 {
		t.work, t.err = 0, t.report("branches", t.visits, 0)
	}
}

// sort puts the open terms in falling order of their losses, and leaves lower
// bounds on those in l.losses.
func (l *level) sort() *node {
	n := &l.given
	l.squares, l.dots = scratch.Zeros(l.squares, n.side), scratch.Zeros(l.dots, n.side)
	losses := l.squares[:len(n.terms)]
	trust := 0.0
	if n.losses(losses, &l.room) {
		trust = 1 - 1e-6
	}
	l.order, l.losses = l.order[:0], l.losses[:0]
	for i, loss := range losses { // by insertion, since the parent's order is nearly right
		k := len(l.order)
		for l.order = append(l.order, i); k > 0 && losses[l.order[k-1]] < loss; k-- {
			l.order[k], l.order[k-1] = l.order[k-1], i
		}
	}
	for _, i := range l.order {
		l.losses = append(l.losses, trust*min(losses[i], math.MaxFloat64))
	}
	l.sorted.arrange(n, 0, l.order)
	return &l.sorted
}

// challenge tries a model against the record for its size.
func (t *tree) challenge(terms []int) {
	slices.Sort(terms)
	old := t.records[len(terms)]
	order := slices.Compare(terms, old.terms)
	if order == 0 || t.Context.Err() != nil {
		return
	}
	m := t.try(terms)
	if m == nil {
		return
	}
	f := m.fit()
	if gain, slack := old.residual-f.residual, old.slack+f.slack; gain > slack || gain >= -slack && order < 0 {
		t.setRecord(record{terms, f})
	}
}
