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
// near a multiple of the identity unless the gaps are badly placed, so its Cholesky factor is
// accurate, and the pivots show when it is not.
type partial struct {
	*job
	*base
	table   gappy.Table // of the base's vectors
	stride  int         // of a Gram matrix, with room for the column too
	totals  []float64   // that over all the observations
	present gappy.Map
}

type partialSpace struct {
	tile              fold.Tile
	list              asm.RowList
	gram, sizes, coef []float64
}

var idlePartialSpaces scratch.Pool[partialSpace]

func (s *job) newPartial(b *base) method {
	m := &partial{job: s, base: b, stride: scratch.Padded(b.rank + 2), present: gappy.NewMap(s.X.Dims())}
	m.table = gappy.Table{Data: b.vectors, Vectors: b.rank + 1, Stride: b.rank + 1}
	m.totals = make([]float64, m.stride*m.stride)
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

// factor leaves in space.gram the Cholesky factor of the basis, a column of n observations
// and the residual, in that order. In space.sizes it leaves the squares that went into
// each one's products, which set their rounding.
func (m *partial) factor(space *partialSpace, present []asm.RowSet, n int64, sums []float64) {
	x, y, stride := m.rank, m.rank+1, m.stride
	space.gram, space.sizes = scratch.Zeros(space.gram, len(m.totals)), space.sizes[:0]
	gram, gross := space.gram, space.gram
	subtract := n > m.n/2 // the gaps from the totals; otherwise the rows are the fewer
	m.table.AddGram(gram, stride, gappy.Rows{All: m.used, Set: present, Present: !subtract}, &space.list)
	if subtract {
		gross = m.totals
		for i, total := range m.totals[:y*stride] {
			gram[i] = total - gram[i]
		}
	}
	for a := range m.rank {
		space.sizes = append(space.sizes, gross[a*stride+a])
		row := gram[a*stride:]
		row[x], row[y] = gappy.Product(sums, a), row[x]
	}
	space.sizes = append(space.sizes, sums[0], gross[x*stride+x])
	gram[y*stride+y] = gram[x*stride+x]
	gram[x*stride+x], gram[x*stride+y] = sums[0], gappy.Product(sums, m.rank)
	asm.Cholesky(y+1, stride, gram, stride)
}

// regress returns the coefficients of vector j of the factor on those before it, and the
// squares of the terms that cancel to leave its pivot. The next call overwrites them.
func (m *partial) regress(space *partialSpace, j int) (coef []float64, terms float64) {
	space.coef = scratch.Zeros(space.coef, j)
	coef, terms = space.coef, space.sizes[j]
	for a := j - 1; a >= 0; a-- {
		row := space.gram[a*m.stride:]
		coef[a] = (row[j] - asm.Dot(row[a+1:j], coef[a+1:])) / row[a]
		terms += coef[a] * space.sizes[a] * coef[a]
	}
	return coef, terms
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
	m.factor(space, present, n, sums)
	pivot := func(a int) float64 { return square(space.gram[a*m.stride+a]) }
	share := pivot(0) // of the weight
	for a := range m.rank {
		if !survives(pivot(a), max(space.sizes[a], share), 0) {
			return Result{}
		}
	}
	x, y := m.rank, m.rank+1
	spread, rss := pivot(x), pivot(y)
	coef, terms := m.regress(space, x)
	xBulk := math.Sqrt(dd+share*shift*shift) + m.bulk(coef)
	if !survives(spread, terms, rankFloor*xBulk*xBulk) {
		return Result{}
	}
	coef, terms = m.regress(space, y)
	slope := coef[x]
	if !survives(rss, terms, fitFloor*square(m.yBulk+math.Abs(slope)*xBulk)) {
		return Result{}
	}
	intercept := (m.intercept - slope*shift) + asm.Dot(coef[:x], m.intercepts)
	squares := verdict.Squares{Explained: slope * spread * slope, Residual: rss, DFModel: 1}
	return tested(n, m.rank+1, squares, fold.Ldexp(slope, m.yUnit), fold.Ldexp(intercept, m.yUnit))
}
