package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// partial is the method when columns are given. Over a candidate's own rows it
// sums the products of the base's vectors with each other and with the
// candidate. That Gram matrix is near a multiple of the identity unless the gaps
// are badly placed, so that eliminating in it is safe, and is seen not to be.
//
// A column's sums are: its rows and the base's products by rows of the upper
// triangle; from crossAt, its products with the base; and last its squares.
type partial struct {
	*job
	*base
	crossAt, crossCount int // whole vectors
}

// mostSummed bounds the rank of the base, since the sums grow with its square.
// Beyond it every column is refitted.
const mostSummed = 128

func (s *job) newPartial() method {
	b := s.newBase()
	if b == nil {
		return nil
	}
	for _, j := range s.given {
		s.results[j] = untested(b.n, Given)
	}
	side := b.rank + 1
	padded := func(n int) int { return (n + asm.Lanes - 1) / asm.Lanes * asm.Lanes }
	return &partial{s, b, padded(1 + side*(side+1)/2), padded(side)}
}

func (m *partial) shape() (sums, width int) {
	if m.vectors == nil {
		return 0, 0
	}
	return m.crossAt + m.crossCount + 1, 256
}

const (
	partialRows = 128
	partialCols = 24
)

type partialSpace struct {
	terms, weights, totals []float64
	values, present        fold.Tile
}

var idlePartialSpaces scratch.Pool[partialSpace]

func (m *partial) add(sums []float64, b block) {
	space := idlePartialSpaces.Get()
	defer idlePartialSpaces.Put(space)
	x, rowStride, colStride := m.X.Raw()
	count, _ := m.shape()
	for top := b.top; top < b.bottom; top += partialRows {
		rows := min(partialRows, b.bottom-top)
		m.setTerms(space, top, rows)
		for j := 0; j < len(b.shift); j += partialCols {
			tile := &space.values
			tile.Resize(rows, min(partialCols, len(b.shift)-j))
			asm.Pack(rows, tile.Cols, tile.Data, tile.Stride, x[top*rowStride+(b.left+j)*colStride:], rowStride, colStride, b.shift[j:])
			m.addTile(sums[j*count:], space)
		}
	}
}

// setTerms lays out, for each row, what it adds to the sums of a column that is 1 there.
func (m *partial) setTerms(space *partialSpace, top, rows int) {
	side, stride := m.rank+1, m.crossAt+m.crossCount
	space.terms, space.weights = scratch.Aligned(space.terms, rows*stride), scratch.Aligned(space.weights, rows)
	clear(space.terms)
	for i := range rows {
		u, terms := m.vectors[(top+i)*side:][:side], space.terms[i*stride:][:stride]
		if m.used[top+i] {
			terms[0] = 1
		}
		products := terms[1:]
		for a, factor := range u {
			for k, v := range u[a:] {
				products[k] = factor * v
			}
			products = products[side-a:]
		}
		copy(terms[m.crossAt:], terms[1:1+side]) // u[0] is the root of the weight
		space.weights[i] = terms[1]
	}
	space.totals = scratch.Zeros(space.totals, m.crossAt)
	asm.Product(m.crossAt, 1, rows, 1, space.terms, stride, ones, 0, space.totals, 0)
}

func (m *partial) addTile(sums []float64, space *partialSpace) {
	values, present := &space.values, &space.present
	present.Resize(values.Rows, values.Cols)
	count, _ := m.shape()
	stride, complete := count-1, true
	for j := range values.Cols {
		gaps, squares := asm.FillGaps(values.Column(j), present.Column(j), space.weights)
		sums[j*count+stride] += squares
		complete = complete && gaps == 0
	}
	asm.Product(m.crossCount, values.Cols, values.Rows, 1, space.terms[m.crossAt:], stride, values.Data, values.Stride, sums[m.crossAt:], count)
	if !complete {
		asm.Product(m.crossAt, values.Cols, values.Rows, 1, space.terms, stride, present.Data, present.Stride, sums, count)
		return
	}
	for j := range values.Cols {
		asm.Axpy(1, space.totals, sums[j*count:][:m.crossAt])
	}
}

func (m *partial) unpack(g *gram, sums []float64) {
	x, y := m.rank, m.rank+1
	g.side = m.rank + 2
	g.data, g.diagonal = scratch.Zeros(g.data, g.side*g.side), g.diagonal[:0]
	products, cross := sums[1:], sums[m.crossAt:]
	for a := range m.rank {
		row := g.row(a)
		copy(row[a:x], products)
		row[x], row[y], products = cross[a], products[x-a], products[y-a:]
	}
	g.row(x)[x], g.row(x)[y], g.row(y)[y] = sums[len(sums)-1], cross[x], products[0]
	for a := range g.side {
		g.diagonal = append(g.diagonal, g.row(a)[a])
	}
}

func (m *partial) decide(sums []float64, shift float64) Result {
	n, dd := int64(sums[0]), sums[len(sums)-1]
	switch {
	case !(dd < math.MaxFloat64):
		return Result{}
	case n < fewestRows:
		return untested(n, TooFewRows)
	case n < int64(m.rank)+2: // the given columns may have a lower rank on these rows
		return Result{}
	case math.Sqrt(dd+leastSum) < verdict.Roundoff*math.Abs(shift)*math.Sqrt(sums[1]):
		return untested(n, Constant)
	}
	g := idleGrams.Get()
	defer idleGrams.Put(g)
	m.unpack(g, sums)
	g.eliminate()
	share := g.diagonal[0] // of the weight
	for a := range m.rank {
		if !survives(g.row(a)[a], max(g.diagonal[a], share), 0) {
			return Result{}
		}
	}
	x, y := m.rank, m.rank+1
	spread, rss, xSize := g.row(x)[x], g.row(y)[y], dd+share*shift*shift
	coef, terms := g.regress(x)
	xSize += m.size(coef)
	if !survives(spread, terms, rankFloor*xSize) {
		return Result{}
	}
	coef, terms = g.regress(y)
	slope := coef[x]
	if !survives(rss, terms, fitFloor*(m.ySize+slope*xSize*slope)) {
		return Result{}
	}
	intercept := (m.intercept - slope*shift) + asm.Dot(coef[:x], m.intercepts)
	return tested(n, n-int64(m.rank)-1, slope*spread*slope, rss, fold.Ldexp(slope, m.yUnit), fold.Ldexp(intercept, m.yUnit))
}
