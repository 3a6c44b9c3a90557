package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// This file bounds the gain of a term X from the products. Let Q be the orthonormal
// basis of the model and y, let C = QᵀX, and let G be the rows of Q where X is missing. On
// the other rows, [Q X] has the Gram matrix
//
//	⎡ I − GᵀG    C  ⎤
//	⎣   Cᵀ      XᵀX ⎦
//
// and with y put last, the last pivot of its Cholesky factorization is the RSS. Taking the
// matrix's rounding error off its diagonal can only lower that, which makes it a bound.

// boundOnRows sets the gains, and notes the terms that have too few rows to enter.
func (c *contest) boundOnRows() error {
	e, rank := c.rows, c.current.rank
	if err := e.updateProducts(); err != nil {
		return err
	}
	c.gains, c.starved = c.gains[:0], c.starved[:0]
	for term := range c.eligible {
		n := int64(asm.CommonRows(e.products.present[term], e.products.used))
		if !c.enoughRows(n, rank+1) {
			c.starved = append(c.starved, term)
		} else if !e.redundant[term] {
			c.gains = append(c.gains, gain{term: term, lost: int(c.current.n - n)})
		}
	}
	e.project(c.model).bound(c.gains)
	e.cost += boundCost(rank) * float64(len(c.gains))
	return nil
}

type gainRoom struct {
	gram []float64
	list asm.RowList
}

var idleGainRooms scratch.Pool[gainRoom]

// bound fills in the gains.
func (p *projection) bound(gains []gain) {
	if !(p.err < 1) {
		return
	}
	k, work := len(p.columns), 0.0
	for i := range gains {
		work += float64(gains[i].lost+1) * float64(2*k*k+4*readCost)
	}
	parts := parallel.Chunks(len(gains), 64, 1)
	parallel.For(parts.Parts, p.search.Threads.Workers(work), func(part int) {
		room := idleGainRooms.Get()
		defer idleGainRooms.Put(room)
		for i, end := parts.Part(part); i < end; i++ {
			g := &gains[i]
			if columns := p.search.Terms[g.term].Columns; g.lost == 0 && len(columns) == 1 {
				p.boundComplete(g, columns[0])
			} else if !p.search.cancelled() {
				p.boundByCholesky(g, columns, room)
			}
		}
	})
}

// boundComplete bounds one column with no gaps, for which I − GᵀG is the identity.
func (p *projection) boundComplete(g *gain, column int) {
	y, one := len(p.columns)-1, 1-p.err
	inModel := 0.0
	for i := range y {
		c := p.coordinate(i, column)
		inModel += c * c
	}
	if remainder := p.leastSquare(column) - inModel/one; remainder > 0 {
		c := p.coordinate(y, column)
		g.rank, g.before, g.cancellation = 1, 1, p.size(column)/math.Sqrt(remainder)
		g.share = 1 - (one-c*c/remainder)/(1+p.err)
	}
}

// boundByCholesky bounds any term. It gives up at a pivot that is not positive.
func (p *projection) boundByCholesky(g *gain, columns []int, room *gainRoom) {
	if len(columns) > 1 && p.blocks[g.term] == nil {
		return
	}
	rank := len(p.columns) - 1
	y := rank + len(columns)
	stride := scratch.Padded(y + 1)
	gram := p.gram(g, columns, stride, room)
	diagonal := func(j int) float64 { return gram[j*stride+j] }
	before := diagonal(y) + 5*p.err
	for j := range rank {
		before -= gram[j*stride+y] * gram[j*stride+y] // refitting on the term's rows takes off at least this
	}
	asm.Cholesky(y+1, stride, gram, stride)
	added := 0
	for j := 0; j <= y; j++ {
		switch own := rank <= j && j < y; {
		case own && p.absent(columns[j-rank]):
		case !(diagonal(j) > 0):
			return
		case own:
			added++
			g.cancellation = max(g.cancellation, p.size(columns[j-rank])/diagonal(j))
		}
	}
	g.rank, g.before, g.share = added, before, 1-diagonal(y)*diagonal(y)/before
}

// gram returns the upper triangle of the Gram matrix above, row-major and with y last.
func (p *projection) gram(g *gain, columns []int, stride int, room *gainRoom) []float64 {
	room.gram = scratch.Aligned(room.gram, stride*stride)
	gram, rank := room.gram, len(p.columns)-1
	y := rank + len(columns)
	clear(gram)
	if g.lost > 0 {
		q := gappy.Table{Data: p.q, Vectors: rank + 1, Stride: scratch.Padded(rank + 1)}
		q.AddGram(gram, stride, gappy.Rows{All: p.used, Set: p.present[g.term]}, &room.list)
	}
	ofQ := gram[:(rank+1)*stride]
	asm.Axpy(-2, ofQ, ofQ) // negates
	gram[y*stride+y] = gram[rank*stride+rank] + (1 - p.err)
	for j := range rank {
		row := gram[j*stride:]
		row[j] += 1 - p.err
		row[y] = row[rank]
		for a, column := range columns {
			row[rank+a] = p.coordinate(j, column)
		}
	}
	for a, column := range columns {
		row := gram[(rank+a)*stride:]
		row[rank+a], row[y] = p.leastSquare(column), p.coordinate(rank, column)
		for b := a + 1; b < len(columns); b++ {
			row[rank+b] = p.blocks[g.term].At(a, b)
		}
	}
	return gram
}

// leastSquare bounds the sum of squares of a column from below.
func (p *projection) leastSquare(column int) float64 {
	if peak := p.peakNorm(column); peak > 0 {
		return p.squares[column] - p.err*peak*peak
	}
	return 0
}
