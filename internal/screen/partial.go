package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// partial is the method when terms are given. It takes the products of each column and the
// base's vectors over the column's rows, as package gappy describes. That Gram matrix is
// near a multiple of the identity unless the gaps are badly placed, so that eliminating in
// it is safe, and is seen not to be.
type partial struct {
	*job
	*base
	table   gappy.Table // of the base's vectors
	stride  int         // of their Gram matrices
	totals  []float64   // that over all the observations
	present gappy.Map
}

type partialSpace struct {
	tile   fold.Tile
	list   asm.RowList
	listed []float64
	gram
}

var idlePartialSpaces scratch.Pool[partialSpace]

func (s *job) newPartial(b *base) method {
	m := &partial{job: s, base: b, stride: scratch.Padded(b.rank + 1), present: gappy.NewMap(s.X.Dims())}
	m.table, m.totals = gappy.Table{Data: b.vectors, Vectors: b.rank + 1, Stride: b.rank + 1}, make([]float64, m.stride*m.stride)
	m.table.AddGram(m.totals, m.stride, gappy.Rows{All: b.used, Set: b.used, Present: true}, new(asm.RowList))
	return m
}

func (m *partial) shape() (sums, flops int) {
	sums = gappy.Sums(m.table.Vectors)
	return sums, 16 + 4*sums
}

func (m *partial) add(sums []float64, b gappy.Block) {
	rows, k := len(m.y), m.table.Vectors
	gappy.Project(sums, m.present, &m.X, mat.NewDense(rows, k, m.vectors[:rows*k]), m.roots, m.shift, b)
}

// assemble fills the Gram matrix of a column of n observations. If most of it is gaps,
// its rows are added up instead.
func (m *partial) assemble(space *partialSpace, present []asm.RowSet, n int64, sums []float64) {
	subtract := n > m.n/2
	space.listed = scratch.Zeros(space.listed, len(m.totals))
	m.table.AddGram(space.listed, m.stride, gappy.Rows{All: m.used, Set: present, Present: !subtract}, &space.list)
	g, gross, sign := &space.gram, space.listed, 0.0
	if subtract {
		gross, sign = m.totals, -1
	}
	product := func(a, b int) float64 { return gross[a*m.stride+b] + sign*space.listed[a*m.stride+b] }
	x, y := m.rank, m.rank+1
	g.side = m.rank + 2
	g.data, g.diagonal = scratch.Zeros(g.data, g.side*g.side), g.diagonal[:0]
	for a := range m.rank {
		row := g.row(a)
		for b := a; b < m.rank; b++ {
			row[b] = product(a, b)
		}
		row[x], row[y], g.diagonal = gappy.Product(sums, a), product(a, m.rank), append(g.diagonal, gross[a*m.stride+a])
	}
	g.row(x)[x], g.row(x)[y], g.row(y)[y] = sums[0], gappy.Product(sums, m.rank), product(m.rank, m.rank)
	g.diagonal = append(g.diagonal, sums[0], gross[m.rank*m.stride+m.rank])
}

func (m *partial) decide(column int, sums []float64) Result {
	present, shift := m.present[column], m.shift[column]
	n, dd := int64(asm.CommonRows(present, m.used)), sums[0]
	switch {
	case !(dd < math.MaxFloat64):
		return Result{}
	case n < fewestRows:
		return untested(n, TooFewRows)
	case n < int64(m.rank)+2: // the given columns may have a lower rank on these rows
		return Result{}
	case math.Sqrt(dd+gappy.LeastSum) < verdict.Roundoff*math.Abs(shift)*m.lightest: // no value differs from the shift
		return untested(n, Constant)
	}
	space := idlePartialSpaces.Get()
	defer idlePartialSpaces.Put(space)
	m.assemble(space, present, n, sums)
	g := &space.gram
	g.eliminate()
	share := g.row(0)[0] // of the weight
	for a := range m.rank {
		if !survives(g.row(a)[a], max(g.diagonal[a], share), 0) {
			return Result{}
		}
	}
	x, y := m.rank, m.rank+1
	spread, rss := g.row(x)[x], g.row(y)[y]
	coef, terms := g.regress(x)
	xBulk := math.Sqrt(dd+share*shift*shift) + m.bulk(coef)
	if !survives(spread, terms, rankFloor*xBulk*xBulk) {
		return Result{}
	}
	coef, terms = g.regress(y)
	slope := coef[x]
	if !survives(rss, terms, fitFloor*square(m.yBulk+math.Abs(slope)*xBulk)) {
		return Result{}
	}
	intercept := (m.intercept - slope*shift) + asm.Dot(coef[:x], m.intercepts)
	squares := verdict.Squares{Explained: slope * spread * slope, Residual: rss, Terms: 1}
	return tested(n, m.rank+1, squares, fold.Ldexp(slope, m.yUnit), fold.Ldexp(intercept, m.yUnit))
}
