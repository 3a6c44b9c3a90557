package infer

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// valueCancellation is how far the root sum of squares of its terms may exceed a value,
// before that is formed again in doubled precision.
const valueCancellation = 64

// tiny keeps a row whose terms are all 0 out of doubt.
const tiny = 0x1p-1000

// A block is some rows of a batch. It does for them what a point does for one: first in
// plain arithmetic, and again in doubled precision for those whose terms have cancelled.
type block struct {
	*batch
	point       *point
	first, rows int
	infinite    bool // some element is
	gapsOnly    bool // a row whose squares are NaN is known to hold NaN, and no infinity

	columns              []float64 // where they lie,
	rowStride, colStride int       // and how

	steps, terms, z, spare fold.Tile

	table []float64 // of a polynomial: x, its columns, and what rounding took from those
	low   fold.Tile // the same for its terms

	doubts []int  // the rows that have cancelled
	heavy  []bool // the terms that are large enough to do so

	// These have an element for each row. The squares are those of its terms, summed.
	squares, lengths, needs, values, stdErrs, room []float64
}

var idleBlocks scratch.Pool[block]

func (b *batch) block() *block {
	k := idleBlocks.Get()
	k.batch, k.point, k.infinite = b, b.point(), false
	return k
}

func (b *block) release() {
	b.point.release()
	b.batch, b.point, b.columns = nil, nil, nil
	idleBlocks.Put(b)
}

// moveTo moves b to rows lo to hi−1.
func (b *block) moveTo(lo, hi int) {
	data, rowStride, colStride := b.x.Raw()
	b.first, b.rows, b.gapsOnly = lo, hi-lo, false
	b.columns, b.rowStride, b.colStride = data[lo*rowStride:], rowStride, colStride
	if b.polynomial {
		degree, exp := len(b.origin), b.powers.exp
		b.table = scratch.Aligned(b.table, (1+2*degree)*b.rows)
		x := b.table[:b.rows]
		asm.Pack(b.rows, 1, x, 0, b.columns, rowStride, colStride, nil)
		fold.Rescale(x, -exp)
		b.columns, b.rowStride, b.colStride = b.table[b.rows:], 1, b.rows
		asm.Powers(degree, b.columns, b.columns[degree*b.rows:], x, 1, math.Ldexp(b.powers.centre, -exp))
	}
	if b.tiled {
		b.load(&b.steps, b.columns, b.origin)
		b.steps.Ahead.Follow(b.rows, b.Width(), data[lo*rowStride:], rowStride, colStride)
	}
}

// inPlace returns the columns where they lie, less a shift.
func (b *block) inPlace(shift []float64) asm.Shifted {
	return asm.Shifted{Rows: b.rows, Cols: len(b.origin), Data: b.columns, RowStride: b.rowStride, ColStride: b.colStride, Shift: shift}
}

// stepColumns returns columns lo to hi−1 of the tile of steps.
func (b *block) stepColumns(lo, hi int) asm.Shifted {
	t := &b.steps
	return asm.Shifted{Rows: b.rows, Cols: hi - lo, Data: t.Data[lo*t.Stride:], RowStride: 1, ColStride: t.Stride, Shift: b.zeros}
}

// loadPoint moves the point to row i.
func (b *block) loadPoint(i int) { b.point.load(rowOf(b.x, b.first+i)) }

// holdsGap reports whether row i is not finite, and notes any infinity.
func (b *block) holdsGap(i int) (gap bool) {
	row, stride := rowOf(b.x, b.first+i)
	for j := range b.Width() {
		if v := row[j*stride]; v-v != 0 {
			gap, b.infinite = true, b.infinite || math.IsInf(v, 0)
		}
	}
	return gap
}

// farFromOverflow reports whether that is known of every element but NaN. It reads the
// block again, which is quicker than looking into many gaps one by one.
func (b *block) farFromOverflow() bool {
	data, runs, length, stride := b.columns, len(b.origin), b.rows, b.colStride
	switch {
	case b.polynomial: // the powers of Inf are NaN
		return false
	case b.tiled:
		data, runs, stride = b.steps.Data, b.steps.Cols, b.steps.Stride
	case b.rowStride == runs:
		runs, length = 1, runs*length
	case b.rowStride != 1:
		return false
	}
	for k := range runs {
		if fold.Largest(data[k*stride:][:length]) > 0x1p500 {
			return false
		}
	}
	return true
}

var ones = slices.Repeat([]float64{1}, tallestBlock)

// load fills a tile with columns that lie as b's do, less any shift, in the order and the
// units of a point's terms. The intercept gets zeros.
func (b *block) load(t *fold.Tile, columns, shift []float64) {
	first := b.Coefficient(0)
	t.Resize(b.rows, len(b.place))
	if b.intercept {
		clear(t.Column(0))
	}
	for j, end := first, first; j < len(b.place); j = end { // runs of columns that stay together
		for end++; end < len(b.place) && b.place[end] == b.place[end-1]+1; end++ {
		}
		asm.Pack(b.rows, end-j, t.Data[b.place[j]*t.Stride:], t.Stride, columns[(j-first)*b.colStride:], b.rowStride, b.colStride, shift)
		if shift != nil {
			shift = shift[end-j:]
		}
	}
	for j, unit := range b.units {
		if unit != 0 {
			fold.Rescale(t.Column(b.place[j]), -unit)
		}
	}
}

// loadTerms fills b.terms and b.low with the terms as they are, with no origin.
func (b *block) loadTerms() {
	b.load(&b.terms, b.columns, nil)
	if b.intercept {
		copy(b.terms.Column(0), ones)
	}
	if b.polynomial {
		b.load(&b.low, b.columns[len(b.origin)*b.rows:], nil)
	}
}

// combine sets dst to the product of x with the first terms of each row, in doubled
// precision. It takes only the heavy terms, unless that is nil.
func (b *block) combine(dst []float64, x []wide.Float, heavy []bool) {
	clear(dst)
	b.room = scratch.Zeros(b.room, b.rows)
	for j, factor := range x {
		if heavy != nil && !heavy[j] {
			continue
		}
		asm.AxpyWide(factor.Hi, b.terms.Column(j), dst, b.room)
		if factor.Lo != 0 {
			asm.Axpy(factor.Lo, b.terms.Column(j), b.room)
		}
		if b.polynomial {
			asm.Axpy(factor.Hi, b.low.Column(j), b.room)
		}
	}
	asm.Axpy(1, b.room, dst)
}

// doubt finds the rows whose b.squares are not below ratio·sum² + floor, less those that have a gap.
func (b *block) doubt(sums []float64, ratio, floor float64, gap func(row int) bool) {
	b.doubts = b.doubts[:0]
	squares := b.squares[:len(sums)]
	below, undefined := asm.CountBelow(squares, sums, ratio, floor)
	b.gapsOnly = b.gapsOnly || 64*undefined > b.rows && b.farFromOverflow()
	if below == b.rows || b.gapsOnly && below+undefined == b.rows {
		return
	}
	for i := firstAbove(squares, sums, ratio, floor); i < len(sums); i += 1 + firstAbove(squares[i+1:], sums[i+1:], ratio, floor) {
		if !(b.gapsOnly && math.IsNaN(squares[i])) && !gap(i) {
			b.doubts = append(b.doubts, i)
		}
	}
}

func firstAbove(squares, sums []float64, ratio, floor float64) int {
	for i, sum := range sums[:len(squares)] {
		if !(squares[i] < ratio*sum*sum+floor) {
			return i
		}
	}
	return len(squares)
}

// manyDoubts reports whether the whole block is redone sooner than its doubtful rows.
func (b *block) manyDoubts() bool { return 16*len(b.doubts) > b.rows }

// evaluate turns zeros into the scaled value of each row that is finite, and NaN for the
// others. A value that is smaller than the noise has its digits counted against that.
func (b *block) evaluate(values []float64) {
	const ratio = valueCancellation * valueCancellation
	floor := ratio*b.noise*b.noise + tiny
	b.squares = scratch.Zeros(b.squares, b.rows)
	steps := b.inPlace(b.origin)
	if b.tiled {
		steps = b.stepColumns(b.Coefficient(0), len(b.place))
	}
	steps.AddProduct(b.originValue, b.slopes, values, b.squares)
	b.doubt(values, ratio, floor, func(i int) bool {
		gap := values[i]-values[i] != 0 && b.holdsGap(i)
		if gap {
			values[i] = math.NaN()
		}
		return gap
	})
	many := b.manyDoubts()
	if many {
		b.loadTerms()
		b.combine(b.squares, b.coef, nil)
	}
	for _, i := range b.doubts {
		values[i] = b.squares[i]
		if !many || math.IsNaN(values[i]) { // doubled products give NaN near overflow
			b.loadPoint(i)
			values[i] = combine(b.coef, b.point.terms)
		}
	}
}

// strays sets b.needs to the length that the coordinates of each row must have for it to be
// estimable, and reports whether any row with a value needs some.
func (b *block) strays(values []float64) (some bool) {
	r, t := &b.relations, &b.steps
	if len(r.tolerance) == 0 {
		return false
	}
	if b.tiled {
		if fold.Largest(b.origin) > 0 { // steps from a far origin have lost digits
			t = &b.terms
			b.load(t, b.columns, nil)
		}
		b.combinations.multiply(t.Data[b.rank()*t.Stride:], -1, t)
	}
	b.needs = scratch.Zeros(b.needs, b.rows)
	for k, tolerance := range r.tolerance {
		misses, constant := b.squares, 0.0
		if b.tiled {
			misses = t.Column(b.rank() + k)
		} else {
			clear(misses)
			x := b.inPlace(b.zeros)
			x.AddProduct(0, b.misses[k*x.Cols:], misses, nil)
		}
		if b.intercept {
			constant = r.combinations[k*b.rank()]
		}
		if lo, hi := asm.Extremes(misses); max(hi-constant, constant-lo) <= tolerance && (b.gapsOnly || fold.Finite(misses)) {
			continue
		}
		for i, miss := range misses {
			miss = math.Abs(miss - constant)
			if !(miss <= tolerance) && !math.IsNaN(values[i]) {
				b.needs[i], some = max(b.needs[i], miss/r.growth[k]), true
			}
		}
	}
	return some
}

// predict turns zeros into the values of the rows. If asked, it sets b.stdErrs too.
func (b *block) predict(values []float64, stdErrs bool) {
	b.evaluate(values)
	strays := b.strays(values)
	if strays && !b.tiled {
		b.load(&b.steps, b.columns, b.origin)
	}
	if strays || stdErrs {
		b.locate(values)
	}
	for i := 0; strays && i < b.rows; i++ {
		if b.needs[i] != 0 && !(b.needs[i] <= b.lengths[i]) {
			values[i] = math.NaN()
		}
	}
	fold.Rescale(values, b.responseUnit)
	if stdErrs {
		b.findStdErrs()
		fold.Rescale(b.stdErrs, b.responseUnit)
	}
}
