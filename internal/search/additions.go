package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A gain bounds what a term would take from the RSS.
type gain struct {
	term         int
	lost         int     // the term lacks so many of the model's rows
	rank         int     // that it adds; 0 if there is no bound
	before       float64 // the most that the model leaves on the term's rows, as a share of its whole RSS
	share        float64 // the most of that which the term explains
	cancellation float64 // the largest ratio of one of its columns to that column's remainder
}

// plain reports whether the gain is that of one column which takes no rows. The
// scores of all such moves are in the order of their residuals.
func (g *gain) plain() bool { return g.rank == 1 && g.lost == 0 }

// leastResidual returns the least that the move could leave, rounding included.
func (g *gain) leastResidual(current *fit) float64 {
	squares := current.residual * current.residual * g.before
	left := math.Sqrt(squares * (1 - (1+1e-9)*g.share))
	return current.zeroIfPerfect(left - current.rounding - 2*verdict.ArithmeticError*g.cancellation*math.Sqrt(squares*g.share))
}

// bestAddition returns nil if no addition is good enough.
func (s *Search) bestAddition() (*move, error) {
	c := s.newContest(false)
	if len(s.members) >= s.MaxTerms || c.current.residual == 0 || !c.enoughRows(c.current.n, c.current.rank+1) {
		return nil, nil
	}
	if s.rows == nil {
		c.boundOnTriangle()
	} else if err := c.boundOnRows(); err != nil {
		return nil, err
	}
	m, err := c.winner(c.shortlist())
	if err != errOutgrown {
		return m, err
	}
	if err := s.readTriangle(); err != nil {
		return nil, err
	}
	return s.bestAddition()
}

// eligible yields the terms that are out of the model and have all that they need in it.
func (s *Search) eligible(yield func(term int) bool) {
	in := make([]bool, len(s.Terms))
	for _, term := range s.members {
		in[term] = true
	}
	out := func(term int) bool { return !in[term] }
	for term := range s.Terms {
		if out(term) && !slices.ContainsFunc(s.Terms[term].Needs, out) && !yield(term) {
			return
		}
	}
}

// shortlist returns the candidates whose gains might win. It tries the most promising
// column at once, which spares nearly all the others the cost of a score.
func (c *contest) shortlist() (candidates []candidate) {
	var first *gain
	for i := range c.gains {
		if g := &c.gains[i]; g.plain() && (first == nil || g.share > first.share) {
			first = g
		}
	}
	if first != nil {
		c.try(c.candidate(first))
	}
	tooLarge := math.Inf(1) // a residual with which a plain move is known to lose
	for i := range c.gains {
		g := &c.gains[i]
		if g == first || g.plain() && g.leastResidual(&c.current) >= tooLarge {
			continue
		}
		if o := c.candidate(g); o.low <= c.ceiling {
			candidates = append(candidates, o)
		} else if g.plain() {
			tooLarge = g.leastResidual(&c.current)
		}
	}
	return candidates
}

// candidate turns a gain into a bound on the score.
func (c *contest) candidate(g *gain) candidate {
	left := g.leastResidual(&c.current)
	if g.rank == 0 || g.rank > 1 && left == 0 { // perfect fits score by their ranks
		return candidate{g.term, math.Inf(-1)}
	}
	from := c.current
	from.n -= int64(g.lost)
	from.residual *= math.Sqrt(g.before)
	return candidate{g.term, c.score(from, from.rank+g.rank, left)}
}

// boundOnTriangle sets the gains from the free rows of the tableau. Groups get no bound.
func (c *contest) boundOnTriangle() {
	t := c.model
	squares, dots := t.freeProducts()
	c.gains = c.gains[:0]
	for term := range c.eligible {
		columns := c.Terms[term].Columns
		if len(columns) > 1 {
			c.gains = append(c.gains, gain{term: term})
			continue
		}
		j := t.place(columns[0])
		norms, length := &t.columns[j].Norms, math.Sqrt(squares[j])
		if alone := verdict.Relate(norms, length); !alone.Dependent() {
			cosine := dots[j] / length / c.current.residual
			c.gains = append(c.gains, gain{term: term, rank: 1, before: 1, share: cosine * cosine, cancellation: norms.Size() / length})
		}
	}
}

// freeProducts returns, by place, the products of the free part of each column with
// itself and with that of y.
func (t *tableau) freeProducts() (squares, dots []float64) {
	squares, dots = make([]float64, len(t.columns)), make([]float64, len(t.columns))
	t.work = scratch.Zeros(t.work, len(t.columns)) // for the sizes, which the kernel also sums
	free := t.rows[t.rank:]
	t.eachStrip(t.rank, len(free), func(lo, hi int) {
		for _, row := range free {
			asm.Measure(hi-lo, 1, row[lo:hi], 0, t.work[lo:hi], squares[lo:hi])
			asm.Axpy(row[t.response()], row[lo:hi], dots[lo:hi])
		}
	})
	return squares, dots
}
