package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/verdict"
)

// A move has been tried. At worst, rounding leaves its score between low and high.
type move struct {
	term             int
	drop             bool
	from, to         fit // on the rows of the larger model
	low, score, high float64
	model            *tableau // after an addition, if the row engine made the trial
}

// A candidate is a term with a lower bound on the score of its move, or on the residual.
type candidate struct {
	term  int
	bound float64
}

// A contest finds the best of the drops, or of the additions. Of those that tie,
// the winner leaves the earlier term in the model.
type contest struct {
	*Search
	drop      bool
	current   fit
	threshold float64
	ceiling   float64 // the winner's score is no higher
	moves     []move
	err       error
	abandoned bool // the row engine is to hand over to the triangle
}

func (s *Search) newContest(drop bool) *contest {
	c := &contest{Search: s, drop: drop, current: s.model.fit()}
	if c.threshold = s.Criterion.threshold(c.current, drop); len(s.members) > s.MaxTerms {
		c.threshold = math.Inf(1)
	}
	c.ceiling = c.threshold
	return c
}

// score rates the move from a fit to the given rank and residual.
func (c *contest) score(from fit, rank int, residual float64) float64 {
	return c.Criterion.score(c.current, from, fit{n: from.n, rank: rank, residual: residual})
}

func (c *contest) prefers(a, b int) bool { return a < b != c.drop }

// tryAll tries candidates in the order of the bounds on their scores.
func (c *contest) tryAll(candidates []candidate) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.bound, b.bound) })
	for _, o := range candidates {
		c.try(o.term, o.bound)
	}
}

// try gives a trial to a term whose score is at least low, unless it cannot win.
func (c *contest) try(term int, low float64) {
	beaten := func(m move) bool { return m.high <= low && c.prefers(m.term, term) }
	if low > c.ceiling || slices.ContainsFunc(c.moves, beaten) || c.err != nil || c.cancelled() {
		return
	}
	if c.abandoned = !c.drop && c.outgrown(); c.abandoned {
		return
	}
	m := move{term: term, drop: c.drop, low: math.Inf(-1), score: math.Inf(-1), high: math.Inf(-1)}
	if c.drop {
		c.tryDrop(&m)
	} else if !c.tryAddition(&m) {
		return
	}
	if to := m.to; to.rank != m.from.rank { // a term that the others span goes first
		if m.score = c.score(m.from, to.rank, to.residual); !(m.score < c.threshold) {
			return
		}
		if m.low, m.high = m.score, m.score; to.residual > 0 {
			m.low = c.score(m.from, to.rank, max(to.residual-to.rounding, to.residual/2))
			m.high = c.score(m.from, to.rank, to.residual+to.rounding)
		}
	}
	if m.low <= c.ceiling {
		c.moves, c.ceiling = append(c.moves, m), min(c.ceiling, m.high)
	}
}

// tryDrop fits the model without a term. If an aliased column steps in, the term
// counts for as many columns as it could then bring back.
func (c *contest) tryDrop(m *move) {
	columns, t := c.Terms[m.term].Columns, c.model.trial(nil)
	t.drop(columns)
	if m.from, m.to = c.current, t.fit(); len(c.model.aliased) > 0 {
		m.to.rank = m.from.rank - len(t.with(columns).gained())
	}
}

// tryAddition fits the model with a term, and reports whether that is a move. Its
// rounding includes that of the term's data, so that a column ties with its copy in
// other units.
func (c *contest) tryAddition(m *move) bool {
	columns := c.Terms[m.term].Columns
	t, err := c.trial(columns)
	if c.err = err; err != nil || t.n == 0 {
		return false
	}
	m.from = t.fit()
	t.add(columns)
	m.to = t.extension(m.from.rank)
	for k, column := range t.gained() {
		m.to.rounding += 2 * verdict.Roundoff * math.Abs(t.coef[t.inherited+k]) * column.Data
	}
	if c.rows != nil {
		m.model, c.rows.redundant[m.term] = t, m.to.rank == m.from.rank
	}
	return m.to.rank > m.from.rank && m.from.residual > 0 && c.enoughRows(m.to.n, m.to.rank)
}

// enoughRows reports whether an addition may leave n rows for a model of the given rank.
// With very few degrees of freedom, chance alone often gains more than the charge for rows.
func (c *contest) enoughRows(n int64, rank int) bool {
	const few = 10
	return n-int64(rank) >= max(1, min(few, c.current.n-n))
}

// trial returns a tableau of the model and further columns, on the rows complete in them.
func (s *Search) trial(columns []int) (*tableau, error) {
	if s.rows != nil {
		return s.rows.trial(columns)
	}
	return s.model.trial(columns), nil
}

func (c *contest) winner() (best *move, err error) {
	slices.SortFunc(c.moves, func(a, b move) int { return cmp.Compare(a.term, b.term) })
	if c.drop {
		slices.Reverse(c.moves)
	}
	for i, m := range c.moves { // in order of preference
		if m.low <= c.ceiling && (best == nil || c.beats(m, *best)) {
			best = &c.moves[i]
		}
	}
	return best, cmp.Or(c.err, c.Context.Err())
}

// beats reports whether move a is better than b by more than rounding.
func (s *Search) beats(a, b move) bool {
	if a.high < b.low || b.high <= a.low || s.cancelled() {
		return a.high < b.low
	}
	if !a.drop && !b.drop && a.to.rank == b.to.rank && a.score >= b.score {
		return false // additions were tried from their common model already
	}
	var only [2][]int // the columns that a leaves in the model and b does not, and the reverse
	var added, dropped []int
	for side, m := range []move{a, b} {
		columns := s.Terms[m.term].Columns
		if m.drop {
			side, dropped = 1-side, append(dropped, columns...)
		} else {
			added = append(added, columns...)
		}
		only[side] = append(only[side], columns...)
	}
	shared, err := s.trial(added)
	if err != nil || shared.n != a.to.n || shared.n != b.to.n { // on different rows they share no rounding
		return a.score < b.score
	}
	from := shared.fit()
	shared.drop(dropped)
	toA, toB, margin := shared.contrast(only[0], only[1])
	return s.Criterion.lower(s.model.fit(), from, toA, toB, margin)
}
