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

// A candidate is a term with a lower bound on the score of its move.
type candidate struct {
	term int
	low  float64
}

// A contest finds the best of the drops, or of the additions. Of those that tie,
// the winner leaves the earlier term in the model.
type contest struct {
	*Search
	drop      bool
	current   fit
	threshold float64 // a move must score below it
	ceiling   float64 // the winner's score is no higher
	moves     []move
	err       error // ends the trials
}

func (s *Search) newContest(drop bool) *contest {
	current := s.model.fit()
	threshold := s.Criterion.threshold(current, drop)
	if len(s.members) > s.MaxTerms {
		threshold = math.Inf(1)
	}
	return &contest{Search: s, drop: drop, current: current, threshold: threshold, ceiling: threshold}
}

// score rates the move from a fit to the given rank and residual.
func (c *contest) score(from fit, rank int, residual float64) float64 {
	return c.Criterion.score(c.current, from, fit{n: from.n, rank: rank, residual: residual})
}

// precedence is negative if the move of term a wins a tie with that of b.
func (c *contest) precedence(a, b int) int {
	if c.drop {
		return b - a
	}
	return a - b
}

// winner tries candidates in the order of their bounds, and returns the best move, if any.
func (c *contest) winner(candidates []candidate) (best *move, err error) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.low, b.low) })
	for _, o := range candidates {
		c.try(o)
	}
	if c.err != nil {
		return nil, c.err
	}
	slices.SortFunc(c.moves, func(a, b move) int { return c.precedence(a.term, b.term) })
	for i, m := range c.moves {
		if m.low <= c.ceiling && (best == nil || c.beats(m, *best)) {
			best = &c.moves[i]
		}
	}
	return best, c.Context.Err()
}

// try gives a candidate a trial, unless it cannot win.
func (c *contest) try(o candidate) {
	atLeastTies := func(m move) bool { return m.high <= o.low && c.precedence(m.term, o.term) < 0 }
	if o.low > c.ceiling || slices.ContainsFunc(c.moves, atLeastTies) || c.err != nil || c.cancelled() {
		return
	}
	m := move{term: o.term, drop: c.drop}
	if c.drop {
		c.tryDrop(&m)
	} else if !c.tryAddition(&m) {
		return
	}
	c.rate(&m)
	if m.score < c.threshold && m.low <= c.ceiling {
		c.moves = append(c.moves, m)
		c.ceiling = min(c.ceiling, m.high)
	}
}

// rate sets the score of a move, and its range.
func (c *contest) rate(m *move) {
	to := m.to
	if to.rank == m.from.rank { // a term that the others span is dropped first
		m.low, m.score, m.high = math.Inf(-1), math.Inf(-1), math.Inf(-1)
		return
	}
	if to.residual == 0 {
		to.rounding = 0
	}
	m.low = c.score(m.from, to.rank, max(to.residual-to.rounding, to.residual/2))
	m.score = c.score(m.from, to.rank, to.residual)
	m.high = c.score(m.from, to.rank, to.residual+to.rounding)
}

// tryDrop fits the model without a term. If an aliased column steps in, the term
// counts for as many columns as it could then bring back.
func (c *contest) tryDrop(m *move) {
	columns, t := c.Terms[m.term].Columns, c.model.trial(nil)
	t.drop(columns)
	m.from, m.to = c.current, t.fit()
	if len(c.model.aliased) > 0 {
		m.to.rank = m.from.rank - len(t.with(columns).gained())
	}
}

// tryAddition fits the model with a term, and reports whether that is a move. Its
// rounding includes that of the term's data, so that a column ties with its copy in
// other units.
func (c *contest) tryAddition(m *move) bool {
	if c.outgrown() {
		c.err = errOutgrown
		return false
	}
	columns := c.Terms[m.term].Columns
	t, err := c.trial(columns)
	if err != nil || t.n == 0 {
		c.err = err
		return false
	}
	m.from = t.fit()
	t.add(columns)
	m.to = t.extension(m.from.rank)
	for k, column := range t.gained() {
		m.to.rounding += 2 * verdict.Roundoff * math.Abs(t.coef[t.inherited+k]) * column.Data
	}
	if c.rows != nil {
		m.model = t
		c.rows.redundant[m.term] = m.to.rank == m.from.rank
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

// beats reports whether move a is better than b by more than rounding.
func (s *Search) beats(a, b move) bool {
	if a.high < b.low || b.high <= a.low || s.cancelled() {
		return a.high < b.low
	}
	if !a.drop && !b.drop && a.to.rank == b.to.rank && a.score >= b.score {
		return false // additions were tried from their common model already
	}
	addA, dropA := s.changes(a)
	addB, dropB := s.changes(b)
	shared, err := s.trial(slices.Concat(addA, addB))
	if err != nil || shared.n != a.to.n || shared.n != b.to.n { // on different rows they share no rounding
		return a.score < b.score
	}
	from := shared.fit()
	shared.drop(slices.Concat(dropA, dropB))
	toA, toB, margin := shared.contrast(slices.Concat(addA, dropB), slices.Concat(dropA, addB))
	return s.Criterion.lower(s.model.fit(), from, toA, toB, margin)
}

// changes returns the columns that a move adds, or those that it drops.
func (s *Search) changes(m move) (added, dropped []int) {
	if m.drop {
		return nil, s.Terms[m.term].Columns
	}
	return s.Terms[m.term].Columns, nil
}
