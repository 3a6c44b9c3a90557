package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// A move has been tried. At worst, rounding leaves its score between low and high.
type move struct {
	term      int
	drop      bool
	low, high float64
	to        fit
}

// A contest finds the best of the drops, or of the additions. Of those that tie,
// the winner leaves the earlier term in the model.
type contest struct {
	*Search
	drop    bool
	from    fit
	bar     float64
	ceiling float64 // the winner's score is no higher
	moves   []move
}

func (s *Search) newContest(drop bool) *contest {
	c := &contest{Search: s, drop: drop, from: s.model.fit()}
	if c.bar = s.Criterion.bar(c.from, float64(s.N), drop); len(s.members) > s.MaxTerms {
		c.bar = math.Inf(1)
	}
	c.ceiling = c.bar
	return c
}

func (c *contest) score(rank int, residual float64) float64 {
	return c.Criterion.score(c.from, fit{rank: rank, residual: residual}, float64(c.N))
}

func (c *contest) prefers(a, b int) bool { return a < b != c.drop }

// try enters a term whose score is at least low, unless it cannot win.
func (c *contest) try(term int, low float64) {
	beaten := func(m move) bool { return m.high <= low && c.prefers(m.term, term) }
	if low > c.ceiling || slices.ContainsFunc(c.moves, beaten) || c.Context.Err() != nil {
		return
	}
	to := c.outcome(c.Terms[term].Columns)
	m := move{term, c.drop, math.Inf(-1), math.Inf(-1), to}
	switch {
	case c.drop && to.rank >= c.from.rank: // the others span it, so it goes first
	case !c.drop && (to.rank == c.from.rank || int64(to.rank) >= c.N), !(c.score(to.rank, to.residual) < c.bar):
		return
	case to.residual == 0:
		m.low, m.high = c.score(to.rank, 0), c.score(to.rank, 0)
	default:
		m.low, m.high = c.score(to.rank, max(to.residual-to.slack, to.residual/2)), c.score(to.rank, to.residual+to.slack)
	}
	c.moves, c.ceiling = append(c.moves, m), min(c.ceiling, m.high)
}

// outcome tries a move. The slack of an addition includes the rounding of the
// term's own data, so that a column ties with its copy in other units.
func (c *contest) outcome(columns []int) fit {
	if c.drop {
		t := c.model.trial(nil)
		t.drop(columns)
		return t.fit()
	}
	t := c.model.trial(columns)
	t.add(columns)
	f := t.fit()
	for j := c.from.rank; j < t.rank; j++ {
		f.slack += 2 * solver.Roundoff * math.Abs(t.coef[j]) * t.raw[t.label[j]]
	}
	return f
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
	return best, c.Context.Err()
}

// beats reports whether move a is better than b by more than rounding.
func (s *Search) beats(a, b move) bool {
	if a.high < b.low || b.high <= a.low || s.Context.Err() != nil {
		return a.high < b.low
	}
	if !a.drop && !b.drop && a.to.rank == b.to.rank && a.to.residual >= b.to.residual {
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
	base := s.model.trial(added)
	base.drop(dropped)
	toA, toB, doubt := base.contrast(only[0], only[1])
	return s.Criterion.lower(s.model.fit(), toA, toB, doubt, float64(s.N))
}
