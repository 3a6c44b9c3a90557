package screen

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// The terms of a tile's rows stay in the first-level cache while X streams by.
const (
	tileRows   = 1024
	tileStride = tileRows + asm.Lanes
)

var ones = slices.Repeat([]float64{1}, tileRows)

// simple is the method when no columns are given. It sees y·yScale − yShift.
type simple struct {
	*job
	yScale, yShift, wScale float64
}

func (s *job) newSimple() method {
	response := solver.Problem{X: *s.X.Slice(0, len(s.y), 0, 0), Y: s.Y, Weights: s.Weights, SkipMissing: true}
	sample := s.chooseShifts(&response)
	var shift [1]float64
	solver.ChooseShifts(shift[:], &s.Y, sample)
	m := &simple{job: s, yScale: reciprocal(fold.Largest(s.y), 0), wScale: 1}
	m.yShift = shift[0] * m.yScale
	if s.Weights != nil && len(sample) > 0 { // large weights keep w·d from underflow, which would pass for a constant
		m.wScale = reciprocal(s.Weights[sample[0]], 100)
	}
	return m
}

// reciprocal returns a power of two near 2^e/size, as far as the range allows.
func reciprocal(size float64, e int) float64 {
	_, own := math.Frexp(size)
	return math.Ldexp(1, e-min(max(own, -900), 1000))
}

func (m *simple) shape() (sums, flops int) { return asm.SumCount, 2 * asm.SumCount }

type simpleSpace struct {
	terms, across []float64
	tile          fold.Tile
}

var idleSimpleSpaces scratch.Pool[simpleSpace]

func (m *simple) add(sums []float64, b gappy.Block) {
	space := idleSimpleSpaces.Get()
	defer idleSimpleSpaces.Put(space)
	x, rowStride, colStride := m.X.Raw()
	shift := m.shift[b.Left:b.Right]
	cols, across := len(shift), 0
	if rowStride != 1 { // whole vectors of columns are read in place, and the last few transposed
		across = cols / asm.Lanes * asm.Lanes
	}
	space.terms = scratch.Aligned(space.terms, asm.TermCount*tileStride)
	space.across = scratch.Zeros(space.across, asm.SumCount*across)
	for top := b.Top; top < b.Bottom; top += tileRows {
		rows, corner := min(tileRows, b.Bottom-top), x[top*rowStride+b.Left*colStride:]
		weights := ones[:rows]
		if m.Weights != nil {
			weights = m.Weights[top:][:rows]
		}
		asm.RowTerms(space.terms, tileStride, m.y[top:][:rows], weights, m.yScale, m.yShift, m.wScale)
		if rowStride == 1 {
			asm.GappySums(rows, cols, corner, colStride, space.terms, tileStride, shift, sums)
			continue
		}
		asm.GappyRowSums(rows, across, corner, rowStride, space.terms, tileStride, shift, space.across, across)
		if tile := &space.tile; across < cols {
			tile.Resize(rows, cols-across)
			asm.Pack(rows, tile.Cols, tile.Data, tile.Stride, corner[across:], rowStride, 1, nil)
			asm.GappySums(rows, tile.Cols, tile.Data, tile.Stride, space.terms, tileStride, shift[across:], sums[across*asm.SumCount:])
		}
	}
	if across > 0 {
		asm.Pack(asm.SumCount, across, sums, asm.SumCount, space.across, across, 1, nil)
	}
}

func (m *simple) decide(column int, sums []float64) Result {
	n, w, dd, yy := int64(sums[asm.SumRows]), sums[asm.SumW], sums[asm.SumDD], sums[asm.SumYY]
	switch {
	case !(dd < math.MaxFloat64):
		return Result{}
	case n < fewestRows:
		return untested(n, TooFewRows)
	case sums[asm.SumRise] == 0 && sums[asm.SumD] == 0 && w >= 1:
		return untested(n, Constant)
	}
	dMean, yMean := sums[asm.SumD]/w, sums[asm.SumY]/w
	spread, cross := dd-dMean*sums[asm.SumD], sums[asm.SumDY]-dMean*sums[asm.SumY]
	slope := cross / spread
	rss := yy - yMean*sums[asm.SumY] - slope*cross
	shift := m.shift[column]
	xSize, ySize := dd+w*shift*shift, yy+w*m.yShift*m.yShift
	if !survives(spread, dd, rankFloor*xSize) || !survives(rss, yy+slope*dd*slope, fitFloor*(ySize+slope*xSize*slope)) {
		return Result{}
	}
	intercept := (m.yShift - slope*shift) + (yMean - slope*dMean)
	return tested(n, 2, verdict.Squares{Explained: slope * cross, Residual: rss, DFModel: 1}, slope/m.yScale, intercept/m.yScale)
}
