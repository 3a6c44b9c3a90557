package search

import (
	"math"
	"slices"
)

// A record is the model with the lowest criterion so far for its number of terms.
type record struct {
	terms []int // in rising order
	fit
	limit float64 // at its rank, an RSS above this cannot tie with it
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
		t.records = append(t.records, record{})
		t.setRecord(slices.Sorted(slices.Values(terms)), m.fit())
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

func (t *tree) setRecord(terms []int, f fit) {
	limit := f.residual + 2*f.slack
	if t.deficiency > 0 { // deflating moves a column by the rounding of its data
		limit = f.residual + 2*f.floor
	}
	if f.residual == 0 { // only a lower rank could do better
		sizes := len(terms) + 1
		for sizes < len(t.records) && t.model.rank+sizes < f.rank {
			sizes++
		}
		t.records, limit = t.records[:sizes], 2*f.floor
	}
	t.records[len(terms)] = record{terms, f, limit * limit}
}

// limit returns the RSS above which a model cannot tie with the record for its
// size, if it has at least so many more columns than terms.
func (t *tree) limit(size, surplus int) float64 {
	if !t.grouped {
		return t.records[size].limit
	}
	return t.limitAtRank(&t.records[size], t.model.rank+size+max(surplus-t.deficiency, 0))
}

func (t *tree) limitAtRank(r *record, rank int) float64 {
	if rank == r.rank {
		return r.limit
	}
	if int64(rank) >= t.N || r.residual == 0 && rank > r.rank {
		return -1
	}
	n := float64(t.N)
	saving := t.Criterion.penalty(r.rank, n) - t.Criterion.penalty(rank, n)
	if math.IsInf(saving, 1) {
		return saving
	}
	return max(r.limit*math.Exp(saving/n), 4*r.floor*r.floor) // a perfect fit wins at any rank
}

// surplus counts the columns of terms beyond one for each.
func (t *tree) surplus(terms []int) (n int) {
	if t.grouped {
		for _, term := range terms {
			n += len(t.columns[term]) - 1
		}
	}
	return n
}

// hopeful reports whether a model of the settled terms and at least fewest of the
// open ones could set a record, with an RSS of at least bound.
func (t *tree) hopeful(bound float64, open []int, fewest int) bool {
	settled := len(t.settled)
	last := min(settled+len(open), len(t.records)-1)
	if !t.grouped {
		for size := settled + fewest; size <= last; size++ {
			if bound <= t.records[size].limit {
				return true
			}
		}
		return false
	}
	t.widths = t.widths[:0]
	for _, term := range open {
		t.widths = append(t.widths, len(t.columns[term]))
	}
	slices.Sort(t.widths)
	for size, surplus := settled+1, t.surplus(t.settled); size <= last; size++ {
		surplus += t.widths[size-settled-1] - 1
		if size >= settled+fewest && bound <= t.limit(size, surplus) {
			return true
		}
	}
	return false
}

// challenge tries a model against the record for its size.
func (t *tree) challenge(terms []int) {
	slices.Sort(terms)
	old := t.records[len(terms)]
	order := slices.Compare(terms, old.terms)
	if order == 0 || t.redundant(terms) || t.Context.Err() != nil {
		return
	}
	m := t.try(terms)
	if m == nil {
		return
	}
	if r := (record{terms: terms, fit: m.fit()}); order < 0 && !t.beats(old, r) || order > 0 && t.beats(r, old) {
		t.setRecord(terms, r.fit)
	}
}

// beats reports whether a is better than b by more than rounding.
func (t *tree) beats(a, b record) bool {
	lower := func(a, b fit, doubt float64) bool { return t.Criterion.lower(b, a, b, doubt, float64(t.N)) }
	if worst := a.floor + b.floor; a.residual == 0 || b.residual == 0 || lower(a.fit, b.fit, worst) || lower(b.fit, a.fit, worst) {
		return lower(a.fit, b.fit, 0)
	}
	shared, onlyB := part(b.terms, a.terms)
	_, onlyA := part(a.terms, b.terms)
	base := t.model.trial(t.columnsOf(slices.Concat(a.terms, onlyB)))
	base.add(t.columnsOf(shared))
	return lower(base.contrast(t.columnsOf(onlyA), t.columnsOf(onlyB)))
}

// part divides terms into those that are among the others and those that are not.
func part(terms, others []int) (among, rest []int) {
	for _, term := range terms {
		if slices.Contains(others, term) {
			among = append(among, term)
		} else {
			rest = append(rest, term)
		}
	}
	return among, rest
}
