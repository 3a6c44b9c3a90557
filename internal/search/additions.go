package search

import (
	"container/heap"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A queue is a heap with the lowest bound on top, and of equal ones the earliest term.
type queue []candidate

func (q queue) Len() int { return len(q) }
func (q queue) Less(i, j int) bool {
	return q[i].bound < q[j].bound || q[i].bound == q[j].bound && q[i].term < q[j].term
}
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)   { *q = append(*q, x.(candidate)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (s *Search) bestAddition() (*move, error) {
	c := s.newContest(false)
	if len(s.members) >= s.MaxTerms || c.current.residual == 0 || !c.enoughRows(c.current.n, c.current.rank+1) {
		return nil, nil
	}
	bounds := c.triangleBounds
	if s.rows != nil {
		bounds = c.rowBounds
	}
	s.singles = s.singles[:0]
	others := bounds(s.eligible())
	for heap.Init(&s.singles); len(s.singles) > 0; heap.Pop(&s.singles) {
		low := c.score(c.current, c.current.rank+1, s.singles[0].bound)
		if low > c.ceiling {
			break
		}
		if !c.dominated(s.singles[0]) {
			c.try(s.singles[0].term, low)
		}
	}
	if c.tryAll(others); !c.abandoned {
		return c.winner()
	}
	if err := s.readTriangle(); err != nil {
		return nil, err
	}
	return s.bestAddition()
}

// eligible returns the terms that are out of the model and have all that they need in it.
func (s *Search) eligible() []int {
	out := slices.Repeat([]bool{true}, len(s.Terms))
	for _, term := range s.members {
		out[term] = false
	}
	s.open = s.open[:0]
	for i := range s.Terms {
		if out[i] && !slices.ContainsFunc(s.Terms[i].Needs, func(need int) bool { return out[need] }) {
			s.open = append(s.open, i)
		}
	}
	return s.open
}

// dominated reports whether an earlier column is known to leave no more than this one,
// whose bound has had the rounding taken off to let ties in.
func (c *contest) dominated(single candidate) bool {
	return single.bound > 0 && slices.ContainsFunc(c.moves, func(m move) bool {
		return m.term < single.term && m.to.residual/m.from.residual <= (single.bound+c.current.rounding)/c.current.residual
	})
}

// triangleBounds queues each single column, with a bound on the residual that it would
// leave. It returns the groups, which get no bound.
func (c *contest) triangleBounds(terms []int) (others []candidate) {
	t := c.model
	squares, dots := t.freeProducts()
	for _, term := range terms {
		columns := c.Terms[term].Columns
		if len(columns) > 1 {
			others = append(others, candidate{term, math.Inf(-1)})
			continue
		}
		j := t.place(columns[0])
		norms, length := &t.columns[j].Norms, math.Sqrt(squares[j])
		if alone := verdict.Relate(norms, length); !alone.Dependent() {
			along := math.Abs(dots[j]) / length
			c.singles = append(c.singles, candidate{term, leastResidual(c.current, along, norms.Size()/length)})
		}
	}
	return others
}

// leastResidual bounds what a column would leave, if the residual has a part of the
// given length along the column's remainder, which is smaller than the column by the
// factor cancellation.
func leastResidual(from fit, along, cancellation float64) float64 {
	left := math.Sqrt(max(from.residual*from.residual-(1+1e-9)*along*along, 0))
	if left -= from.rounding + 2*verdict.ArithmeticError*along*cancellation; !(left > from.floor) {
		return 0
	}
	return left
}

// freeProducts returns, by place, the products of the free part of each column with
// itself and with that of y.
func (t *tableau) freeProducts() (squares, dots []float64) {
	squares, dots = make([]float64, len(t.columns)), make([]float64, len(t.columns))
	free, unused := t.rows[t.rank:], scratch.Zeros(t.work, len(t.columns))
	t.work = unused
	t.eachStrip(t.rank, len(free), func(lo, hi int) {
		for _, row := range free {
			asm.Measure(hi-lo, 1, row[lo:hi], 0, unused[lo:hi], squares[lo:hi])
			asm.Axpy(row[t.response()], row[lo:hi], dots[lo:hi])
		}
	})
	return squares, dots
}
