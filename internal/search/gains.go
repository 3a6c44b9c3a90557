package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A gain bounds what a term X would do to the RSS. Let C = QᵀX, and let G be the rows of Q
// where X is missing. On the other rows, [Q X] has the Gram matrix
//
//	⎡ I − GᵀG    C  ⎤
//	⎣   Cᵀ      XᵀX ⎦
//
// and with y put last, the last pivot of its Cholesky factorization is the RSS. Taking the
// matrix's rounding error off its diagonal can only lower that, which makes it a bound.
type gain struct {
	term, lost   int     // the term lacks so many of the model's rows
	rank         int     // that it adds; 0 if there is no bound
	before       float64 // the most that the model leaves on the term's rows, as a share of its whole RSS
	share        float64 // the most of that which the term explains
	cancellation float64 // the largest ratio of one of its columns to that column's remainder
}

// rowBounds queues each complete single column, with a bound on the residual that it would
// leave. It returns the other terms, with a bound on their score where there is one.
func (c *contest) rowBounds(terms []int) (others []candidate) {
	e, current := c.rows, c.current
	if c.err = e.update(); c.err != nil {
		return nil
	}
	e.gains, c.starved = e.gains[:0], c.starved[:0]
	used := e.products.used
	n := asm.CommonRows(used, used)
	for _, term := range terms {
		if g := (gain{term: term, lost: n - asm.CommonRows(e.products.present[term], used)}); !c.enoughRows(current.n-int64(g.lost), current.rank+1) {
			c.starved = append(c.starved, term)
		} else if !e.redundant[term] {
			e.gains = append(e.gains, g)
		}
	}
	e.project(c.model).bound(e.gains)
	e.cost += float64(len(terms)) * float64(2*current.rank*current.rank+25*readCost)
	for _, g := range e.gains {
		from := current
		from.n, from.residual = current.n-int64(g.lost), current.residual*math.Sqrt(g.before)
		switch left := leastResidual(from, from.residual*math.Sqrt(g.share), g.cancellation); {
		case g.rank == 0 || left == 0:
			others = append(others, candidate{g.term, math.Inf(-1)})
		case g.lost == 0 && len(c.Terms[g.term].Columns) == 1:
			c.singles = append(c.singles, candidate{g.term, left})
		default:
			others = append(others, candidate{g.term, c.score(from, from.rank+g.rank, left)})
		}
	}
	return others
}

type gainRoom struct {
	gram, pivots, factors []float64
	list                  asm.RowList
}

var gainRooms scratch.Pool[gainRoom]

// bound fills in the gains.
func (p *projection) bound(gains []gain) {
	k, work, parts := len(p.columns), 0.0, parallel.Chunks(len(gains), 64, 1)
	for _, g := range gains {
		work += float64(g.lost+1) * float64(2*k*k+4*readCost)
	}
	parallel.For(parts.Parts, p.search.Threads.Workers(work), func(part int) {
		room := gainRooms.Get()
		defer gainRooms.Put(room)
		for i, end := parts.Part(part); i < end && p.err < 1; i++ {
			if g, columns := &gains[i], p.search.Terms[gains[i].term].Columns; g.lost == 0 && len(columns) == 1 {
				p.boundComplete(g, columns[0])
			} else if !p.search.cancelled() {
				p.boundByCholesky(g, columns, room)
			}
		}
	})
}

// boundComplete bounds one column with no gaps, for which I − GᵀG is the identity.
func (p *projection) boundComplete(g *gain, column int) {
	c, cols, y, one := p.coordinates[column:], len(p.squares), len(p.columns)-1, 1-p.err
	inModel := 0.0
	for i := range y {
		inModel += c[i*cols] * c[i*cols]
	}
	if remainder := p.leastSquare(column) - inModel/one; remainder > 0 {
		g.rank, g.before, g.cancellation = 1, 1, p.size(column)/math.Sqrt(remainder)
		g.share = 1 - (one-c[y*cols]*c[y*cols]/remainder)/(1+p.err)
	}
}

// leastSquare bounds the sum of squares of the column from below.
func (p *projection) leastSquare(column int) float64 {
	return p.squares[column] - p.err*p.peakNorm(column)*p.peakNorm(column)
}

// size bounds the norm of the column as given, from above.
func (p *products) size(column int) float64 {
	return p.peakNorm(column) + math.Abs(p.shift[column])*p.peakNorm(0)
}

// absent reports whether a column has only zeros left, like the dummy of a rare level.
func (p *projection) absent(column int) bool {
	return p.squares[column] == 0 && p.with[0][column] == 0 && p.with[len(p.squares)-1][column] == 0
}

// boundByCholesky bounds any term, by factoring the Gram matrix of its gain.
func (p *projection) boundByCholesky(g *gain, columns []int, room *gainRoom) {
	if len(columns) > 1 && p.blocks[g.term] == nil {
		return
	}
	rank, cols := len(p.columns)-1, len(p.squares)
	last := rank + len(columns)
	stride := scratch.Padded(last + 1)
	gram := p.downdatedIdentity(room, g, stride)
	before := gram[rank*stride+rank] + 5*p.err
	gram[last*stride+last] = gram[rank*stride+rank]
	for j := range rank {
		along := gram[j*stride+rank]
		gram[j*stride+last], before = along, before-along*along // less than the refit would take off
	}
	for a, column := range columns {
		for j := range rank {
			gram[j*stride+rank+a] = p.coordinates[j*cols+column]
		}
		own := gram[(rank+a)*stride:]
		own[rank+a], own[last] = p.leastSquare(column), p.coordinates[rank*cols+column]
		for b := a + 1; b < len(columns); b++ {
			own[rank+b] = p.blocks[g.term].At(a, b)
		}
	}
	room.pivots, room.factors = scratch.Aligned(room.pivots, stride), scratch.Aligned(room.factors, stride)
	added := 0
	for j := 0; j <= last; j++ { // as L·D·Lᵀ, from the left; pivots holds D⁻¹
		for i, reciprocal := range room.pivots[:j] {
			room.factors[i] = gram[i*stride+j] * reciprocal
		}
		top, own := j&^(asm.Lanes-1), gram[j*stride:][:stride]
		asm.Product(stride-top, 1, j, -1, gram[top:], stride, room.factors, 0, own[top:], 0)
		switch room.pivots[j] = 1 / own[j]; {
		case j >= rank && j < last && p.absent(columns[j-rank]):
			room.pivots[j] = 0
			clear(own)
		case !(own[j] > 0):
			return
		case j >= rank && j < last:
			added, g.cancellation = added+1, max(g.cancellation, p.size(columns[j-rank])/math.Sqrt(own[j]))
		}
	}
	g.rank, g.before, g.share = added, before, 1-gram[last*stride+last]/before
}

// downdatedIdentity returns (1 − err)·I − GᵀG for a term, in the upper triangle of a
// row-major matrix of the given side.
func (p *projection) downdatedIdentity(room *gainRoom, g *gain, side int) []float64 {
	room.gram = scratch.Aligned(room.gram, side*side)
	gram, k := room.gram, len(p.columns)
	clear(gram)
	if g.lost > 0 {
		p.q.AddGram(gram, side, gappy.Rows{All: p.used, Set: p.present[g.term]}, &room.list)
	}
	asm.Axpy(-2, gram[:k*side], gram[:k*side]) // negates
	for j := range k {
		gram[j*side+j] += 1 - p.err
	}
	return gram
}
