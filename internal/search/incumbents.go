package search

import (
	"math"
	"slices"
)

// An incumbent is the model with the lowest criterion so far for its number of terms.
type incumbent struct {
	terms []int // in rising order
	fit
	limit float64 // at its rank, an RSS above this cannot tie with it
}

// enters adds a term to a trial, and reports whether that has gained by it.
func (t *tree) enters(m *tableau, term int) bool {
	gained := len(m.gained())
	m.add(t.columns[term])
	return len(m.gained()) > gained
}

// seed gives a first incumbent to each size that has a model.
func (t *tree) seed(open []int) {
	var terms []int
	m := t.model.trial(t.columnsOf(open))
	keep := func() {
		t.incumbents = append(t.incumbents, incumbent{})
		t.setIncumbent(sorted(terms), m.extension(t.model.rank))
	}
	keep()
	for _, term := range t.narrowFirst(open) {
		if len(t.members)+len(terms) >= t.MaxTerms || t.incumbents[len(terms)].residual == 0 || int64(m.rank) >= m.n {
			return
		}
		if t.enters(m, term) && int64(m.rank) < m.n {
			terms = append(terms, term)
			keep()
		}
	}
}

func (t *tree) setIncumbent(terms []int, f fit) {
	limit := f.residual + 2*f.rounding
	if t.deficiency > 0 { // deflating moves a column by the rounding of its data
		limit = f.residual + 2*f.floor
	}
	if f.residual == 0 { // only a lower rank could do better
		sizes := len(terms) + 1
		for sizes < len(t.incumbents) && t.model.rank+sizes < f.rank {
			sizes++
		}
		t.incumbents, limit = t.incumbents[:sizes], 2*f.floor
	}
	t.incumbents[len(terms)] = incumbent{terms, f, limit * limit}
}

// limit returns the RSS above which a model cannot tie with the incumbent for its
// size, if it has at least so many more columns than terms.
func (t *tree) limit(size, surplus int) float64 {
	r, rank := &t.incumbents[size], t.model.rank+size+max(surplus-t.deficiency, 0)
	if rank == r.rank {
		return r.limit
	}
	if int64(rank) >= t.model.n || r.residual == 0 && rank > r.rank {
		return -1
	}
	saving := t.Criterion.penalty(float64(r.rank), r.n) - t.Criterion.penalty(float64(rank), r.n)
	if math.IsInf(saving, 1) {
		return saving
	}
	return max(r.limit*math.Exp(saving/float64(r.n)), 4*r.floor*r.floor) // a perfect fit wins at any rank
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

// promising reports whether a model of the fixed terms and at least fewest of the
// open ones could displace an incumbent, with an RSS of at least bound.
func (t *tree) promising(bound float64, open []int, fewest int) bool {
	fixed := len(t.fixed)
	last := min(fixed+len(open), len(t.incumbents)-1)
	if !t.grouped { // spare the widths
		for size := fixed + fewest; size <= last; size++ {
			if bound <= t.incumbents[size].limit {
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
	for size, surplus := fixed+1, t.surplus(t.fixed); size <= last; size++ {
		surplus += t.widths[size-fixed-1] - 1
		if size >= fixed+fewest && bound <= t.limit(size, surplus) {
			return true
		}
	}
	return false
}

// challenge tries a model, whose terms are in rising order, against the incumbent for
// its size. A tie goes to the earlier terms.
func (t *tree) challenge(terms []int) {
	old := t.incumbents[len(terms)]
	order := slices.Compare(terms, old.terms)
	if order == 0 || t.redundant(terms) || t.cancelled() {
		return
	}
	m := t.model.trial(t.columnsOf(terms))
	for _, term := range t.narrowFirst(terms) {
		if !t.enters(m, term) || int64(m.rank) >= m.n {
			return
		}
	}
	r := incumbent{terms: terms, fit: m.extension(t.model.rank)}
	if order < 0 && !t.beats(old, r) || order > 0 && t.beats(r, old) {
		t.setIncumbent(terms, r.fit)
	}
}

// beats reports whether a is better than b by more than rounding.
func (t *tree) beats(a, b incumbent) bool {
	lower := func(a, b fit, margin float64) bool { return t.Criterion.lower(b, b, a, b, margin) }
	worst := a.floor + b.floor
	if a.residual == 0 || b.residual == 0 || lower(a.fit, b.fit, worst) || lower(b.fit, a.fit, worst) {
		return lower(a.fit, b.fit, 0)
	}
	onlyA, onlyB := without(a.terms, b.terms), without(b.terms, a.terms)
	shared := t.model.trial(t.columnsOf(slices.Concat(a.terms, onlyB)))
	shared.add(t.columnsOf(without(a.terms, onlyA)))
	return lower(shared.contrast(t.columnsOf(onlyA), t.columnsOf(onlyB)))
}
