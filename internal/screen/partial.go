package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// partial is the method when terms are given. The pass multiplies each column by the
// base's vectors and by itself, and notes its gaps. The products of those vectors
// with each other, over the column's rows, are their totals less what falls in its gaps.
// That Gram matrix is near a multiple of the identity unless the gaps are badly
// placed, so that eliminating in it is safe, and is seen not to be.
type partial struct {
	*job
	*base
	side, stride int          // the number of the base's vectors, and that in whole lanes
	totals       []float64    // their Gram matrix
	present      []asm.RowSet // for each column in turn, in each tile
}

type partialSpace struct {
	asm.Projector
	sets []asm.RowSet
	tile fold.Tile
	list asm.RowList
	gram
}

var idlePartialSpaces scratch.Pool[partialSpace]

func (s *job) newPartial(b *base) method {
	m := &partial{job: s, base: b, side: b.rank + 1, stride: (b.rank + asm.Lanes) &^ (asm.Lanes - 1)}
	m.present = make([]asm.RowSet, len(s.results)*len(b.used))
	m.totals = *m.products(new(asm.RowList), 0, len(b.used), func(t int) asm.RowSet { return b.used[t] })
	return m
}

// A column's sums come in runs, of its squares and then its products with some vectors.
const run = 1 + asm.ProjectedVectors

func (m *partial) shape() (sums, flops int) {
	sums = (m.side + run - 2) / (run - 1) * run
	return sums, 16 + 4*sums
}

// cross returns a column's product with vector a.
func cross(sums []float64, a int) float64 { return sums[a/(run-1)*run+1+a%(run-1)] }

func (m *partial) add(sums []float64, b block) {
	space := idlePartialSpaces.Get()
	defer idlePartialSpaces.Put(space)
	x, rowStride, colStride := m.X.Raw()
	count, _ := m.shape()
	space.sets = scratch.Zeros(space.sets, len(b.shift))
	for top := b.top; top < b.bottom; top += asm.SetRows {
		roots := m.roots[top:min(top+asm.SetRows, b.bottom)]
		for a, k := 0, 0; a < m.side; a, k = a+asm.ProjectedVectors, k+run {
			space.Load(roots, min(asm.ProjectedVectors, m.side-a), m.vectors[top*m.side+a:], m.side)
			space.Project(x[top*rowStride+b.left*colStride:], rowStride, colStride, b.shift, sums[k:], count, space.sets)
		}
		for j, set := range space.sets {
			m.present[(b.left+j)*len(m.used)+top/asm.SetRows] = set
		}
	}
}

// products returns the Gram matrix of the base's vectors over some rows of tiles
// lo to hi−1, summed pairwise.
func (m *partial) products(list *asm.RowList, lo, hi int, rows func(tile int) asm.RowSet) *[]float64 {
	const leafTiles, batchRows = 32, 64
	if middle := (lo + hi) / 2; hi-lo > leafTiles {
		return addSums(m.products(list, lo, middle, rows), m.products(list, middle, hi, rows))
	}
	sums := idleSums.Get()
	*sums = scratch.Zeros(*sums, m.stride*m.stride)
	for t := lo; t < hi; {
		for list.Reset(m.side); t < hi && len(list.Starts()) < batchRows; t++ {
			list.Add(rows(t), t)
		}
		list.AddGram(m.side, m.vectors, *sums, m.stride)
	}
	return sums
}

// assemble fills the Gram matrix of a column of n observations. If most of it is gaps,
// its rows are added up instead.
func (m *partial) assemble(space *partialSpace, present []asm.RowSet, n int64, sums []float64) {
	subtract := n > m.n/2
	listed := m.products(&space.list, 0, len(present), func(t int) asm.RowSet {
		if subtract {
			return m.used[t].AndNot(&present[t])
		}
		return m.used[t].And(&present[t])
	})
	defer idleSums.Put(listed)
	g, gross, sign := &space.gram, *listed, 0.0
	if subtract {
		gross, sign = m.totals, -1
	}
	product := func(a, b int) float64 { return gross[a*m.stride+b] + sign*(*listed)[a*m.stride+b] }
	x, y := m.rank, m.rank+1
	g.side = m.rank + 2
	g.data, g.diagonal = scratch.Zeros(g.data, g.side*g.side), g.diagonal[:0]
	for a := range m.rank {
		row := g.row(a)
		for b := a; b < m.rank; b++ {
			row[b] = product(a, b)
		}
		row[x], row[y], g.diagonal = cross(sums, a), product(a, m.rank), append(g.diagonal, gross[a*m.stride+a])
	}
	g.row(x)[x], g.row(x)[y], g.row(y)[y] = sums[0], cross(sums, m.rank), product(m.rank, m.rank)
	g.diagonal = append(g.diagonal, sums[0], gross[m.rank*m.stride+m.rank])
}

func (m *partial) decide(column int, sums []float64, shift float64) Result {
	present := m.present[column*len(m.used):][:len(m.used)]
	n, dd := int64(asm.CommonRows(present, m.used)), sums[0]
	switch {
	case !(dd < math.MaxFloat64):
		return Result{}
	case n < fewestRows:
		return untested(n, TooFewRows)
	case n < int64(m.rank)+2: // the given columns may have a lower rank on these rows
		return Result{}
	case math.Sqrt(dd+leastSum) < verdict.Roundoff*math.Abs(shift)*m.lightest: // no value differs from the shift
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
