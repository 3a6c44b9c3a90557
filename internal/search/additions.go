package search

import (
	"container/heap"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
)

// An offer is a move that leaves at least the bound, be it a residual or a score.
type offer struct {
	term  int
	bound float64
}

// offers is a heap with the lowest bound on top, and of equal ones the earliest term.
type offers []offer

func (o offers) Len() int { return len(o) }
func (o offers) Less(i, j int) bool {
	return o[i].bound < o[j].bound || o[i].bound == o[j].bound && o[i].term < o[j].term
}
func (o offers) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o *offers) Push(x any)   { *o = append(*o, x.(offer)) }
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
		if c.outdone(singles[0]) {
			continue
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

// outdone reports whether an earlier column is known to leave no more than the one
// on offer, whose bound has had the slack taken off to let ties in.
func (c *contest) outdone(o offer) bool {
	return o.bound > 0 && slices.ContainsFunc(c.moves, func(m move) bool {
		return m.term < o.term && m.to.residual <= o.bound+c.from.slack
	})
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
