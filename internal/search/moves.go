package search

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
)

// A move has been tried. At worst, rounding leaves its score between low and high.
type move struct {
	term      int
	drop      bool
	low, high float64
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
	m := move{term, c.drop, math.Inf(-1), math.Inf(-1)}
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

// An offer is a move that leaves at least the bound, be it a residual or a score.
type offer struct {
	term  int
	bound float64
}

// offers is a heap with the lowest bound on top.
type offers []offer

func (o offers) Len() int           { return len(o) }
func (o offers) Less(i, j int) bool { return o[i].bound < o[j].bound }
func (o offers) Swap(i, j int)      { o[i], o[j] = o[j], o[i] }
func (o *offers) Push(x any)        { *o = append(*o, x.(offer)) }
func (o *offers) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

func (s *Search) bestAddition() (*move, error) {
	c := s.newContest(false)
	if len(s.members) >= s.MaxTerms || c.from.residual == 0 || int64(c.from.rank)+1 >= s.N {
		return nil, nil
	}
	singles, groups := s.additions(c.from)
	for heap.Init(&singles); len(singles) > 0; heap.Pop(&singles) {
		low := c.score(c.from.rank+1, singles[0].bound)
		if low > c.ceiling {
			break
		}
		if s.basis != nil && !s.basis.inside[s.Terms[singles[0].term].Columns[0]] {
			if err := s.resolve(s.rivals(singles)); err != nil {
				return nil, err
			}
			return s.bestAddition()
		}
		c.try(singles[0].term, low)
	}
	for _, term := range groups {
		c.try(term, math.Inf(-1))
	}
	return c.winner()
}

// rivals returns the best columns that are outside the basis, and spoils the heap.
func (s *Search) rivals(singles offers) (columns []int) {
	for len(singles) > 0 && len(columns) < lookahead {
		if column := s.Terms[heap.Pop(&singles).(offer).term].Columns[0]; !s.basis.inside[column] {
			columns = append(columns, column)
		}
	}
	return columns
}

// additions returns the terms that could enter, the single columns with a bound
// on the residual that they would leave.
func (s *Search) additions(from fit) (singles offers, groups []int) {
	t, member := s.model, make([]bool, len(s.Terms))
	for _, term := range s.members {
		member[term] = true
	}
	squares, dots := t.products()
	singles = make(offers, 0, len(s.Terms))
	for i, term := range s.Terms {
		if member[i] {
			continue
		}
		if len(term.Columns) > 1 {
			groups = append(groups, i)
			continue
		}
		column := term.Columns[0]
		j, raw, doubt := t.place(column), t.raw[column], 0.0
		if s.basis != nil {
			squares[j], doubt = squares[j]+s.basis.outside[column], s.basis.doubt[column]
		}
		switch least := fold.RankTolerance * fold.RankTolerance * raw * raw; {
		case squares[j]-doubt > least:
			singles = append(singles, offer{i, leastResidual(from, math.Sqrt(squares[j]-doubt), dots[j], raw)})
		case squares[j]+doubt > least: // downdating has left no digits
			singles = append(singles, offer{i, 0})
		}
	}
	return singles, groups
}

// leastResidual bounds what a column would leave, given the length of its free
// part and the product of that with the residual.
func leastResidual(from fit, length, dot, raw float64) float64 {
	along := math.Abs(dot) / length
	left := math.Sqrt(max(from.residual*from.residual-(1+1e-9)*along*along, 0))
	if left -= from.slack + 64*solver.Roundoff*along*(raw/length); left <= from.floor {
		return 0
	}
	return left
}

// products returns, by place, the products of the free part of each column with
// itself and with that of y.
func (t *tableau) products() (squares, dots []float64) {
	squares, dots = make([]float64, len(t.label)), make([]float64, len(t.label))
	free, unused := t.rows[t.rank:], scratch.Zeros(t.work, len(t.label))
	t.work = unused
	t.eachStrip(t.rank, len(free), func(lo, hi int) {
		for _, row := range free {
			asm.Measure(hi-lo, 1, row[lo:hi], 0, unused[lo:hi], squares[lo:hi])
			asm.Axpy(row[t.response()], row[lo:hi], dots[lo:hi])
		}
	})
	return squares, dots
}
