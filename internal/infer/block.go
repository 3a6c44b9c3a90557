package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// How far the root sum of squares of some terms may exceed their sum before that is
// formed again in doubled precision. The errors in coordinates average out in their length.
const (
	valueCancellation  = 64
	lengthCancellation = 256
)

// tiny keeps a row whose terms are all 0 out of doubt.
const tiny = 0x1p-1000

// A block is some rows of a batch. It does for them what a point does for one: first in
// plain arithmetic, and again in doubled precision for those whose terms have cancelled.
type block struct {
	*batch
	point       *point
	first, rows int
	infinite    bool // some element is

	columns              []float64 // where they lie,
	rowStride, colStride int       // and how

	terms, z, spare fold.Tile
	table, low      fold.Tile // of a polynomial: its columns, and what rounding took from its terms

	doubts                 []int // the rows that have cancelled
	bulk, lengths, room    []float64
	needs, values, stdErrs []float64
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
	b.first, b.rows = lo, hi-lo
	b.columns, b.rowStride, b.colStride = data[lo*rowStride:], rowStride, colStride
	if b.polynomial {
		b.tabulate()
		b.columns, b.rowStride, b.colStride = b.table.Data, 1, b.table.Stride
	}
}

// tabulate puts the powers of t in b.table, in plain arithmetic.
func (b *block) tabulate() {
	b.table.Resize(b.rows, len(b.origin))
	t := b.table.Column(0)
	asm.Pack(b.rows, 1, t, 0, b.columns, b.rowStride, b.colStride, nil)
	fold.Rescale(t, -b.powers.exp)
	centre := math.Ldexp(b.powers.centre, -b.powers.exp)
	for i := range t {
		t[i] -= centre
	}
	for k := 1; k < b.table.Cols; k++ {
		power, lower := b.table.Column(k), b.table.Column(k-1)
		for i, v := range t {
			power[i] = lower[i] * v
		}
	}
}

// loadPoint moves the point to row i.
func (b *block) loadPoint(i int) {
	b.point.load(rowOf(b.x, b.first+i))
}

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

// load fills b.terms in the order of a point's, as steps from the origin or as they are.
func (b *block) load(steps bool) {
	t, first := &b.terms, b.Coefficient(0)
	if t.Resize(b.rows, len(b.place)); b.intercept {
		ones := t.Column(0)
		clear(ones)
		for i := 0; !steps && i < len(ones); i++ {
			ones[i] = 1
		}
	}
	for j, end := first, first; j < len(b.place); j = end { // runs of columns that stay together
		for end++; end < len(b.place) && b.place[end] == b.place[end-1]+1; end++ {
		}
		var shift []float64
		if steps {
			shift = b.origin[j-first:]
		}
		asm.Pack(b.rows, end-j, t.Data[b.place[j]*t.Stride:], t.Stride, b.columns[(j-first)*b.colStride:], b.rowStride, b.colStride, shift)
	}
	for j, unit := range b.units {
		if unit != 0 && j >= first {
			fold.Rescale(t.Column(b.place[j]), -unit)
		}
	}
}

// loadExactly readies b for [block.combine].
func (b *block) loadExactly() {
	if b.load(false); !b.polynomial {
		return
	}
	b.low.Resize(b.rows, len(b.place))
	for i := range b.rows {
		b.loadPoint(i)
		for j, term := range b.point.terms {
			b.terms.Column(j)[i], b.low.Column(j)[i] = term.Hi, term.Lo
		}
	}
}

// combine sets dst to the product of x with the first terms of each row, in doubled precision.
func (b *block) combine(dst []float64, x []wide.Float) {
	clear(dst)
	b.room = scratch.Zeros(b.room, b.rows)
	for j, factor := range x {
		if asm.AxpyWide(factor.Hi, b.terms.Column(j), dst, b.room); factor.Lo != 0 {
			asm.Axpy(factor.Lo, b.terms.Column(j), b.room)
		}
		if b.polynomial {
			asm.Axpy(factor.Hi, b.low.Column(j), b.room)
		}
	}
	asm.Axpy(1, b.room, dst)
}

// manyDoubts reports whether the whole block is redone sooner than its doubtful rows.
func (b *block) manyDoubts() bool { return 16*len(b.doubts) > b.rows }

// sum adds constant + step·factors to sums for the step of each row, and sets b.bulk to
// the sums of the squares of those terms.
func (b *block) sum(sums []float64, constant float64, factors []float64) {
	b.bulk = scratch.Zeros(b.bulk, b.rows)
	asm.Affine(b.columns, b.rowStride, b.colStride, constant, b.origin, factors, sums, b.bulk)
}

// evaluate turns zeros into the scaled value of each row that is finite, and NaN for the
// others. A value that is smaller than the noise has its digits counted against that.
func (b *block) evaluate(values []float64) {
	const ratio = valueCancellation * valueCancellation
	floor := ratio*b.noise*b.noise + tiny
	if b.sum(values, b.originValue, b.slopes); asm.CountBelow(b.bulk, values, ratio, floor) == b.rows {
		return
	}
	b.doubts = b.doubts[:0]
	for i, v := range values {
		switch {
		case b.bulk[i] < ratio*v*v+floor:
		case v-v != 0 && b.holdsGap(i):
			values[i] = math.NaN()
		default:
			b.doubts = append(b.doubts, i)
		}
	}
	many := b.manyDoubts()
	if many {
		b.loadExactly()
		b.combine(b.bulk, b.coef)
	}
	for _, i := range b.doubts {
		if values[i] = b.bulk[i]; !many || math.IsNaN(values[i]) { // which it is close to overflow
			b.loadPoint(i)
			values[i] = combine(b.coef, b.point.terms)
		}
	}
}

// locate sets b.lengths to those of the coordinates of the rows that have a value. The
// coordinates themselves are left in b.z only if the covariance is robust.
func (b *block) locate(values []float64) {
	m, stored := b.coordinates(), b.correction != nil || b.covariance.meat != nil
	b.load(true)
	b.z.Resize(b.rows, b.rank())
	if stored {
		b.room = scratch.Zeros(b.room, b.rows)
		asm.Pack(b.rows, b.z.Cols, b.z.Data, b.z.Stride, b.room, 1, 0, m.origin) // −z serves as well as z
		m.inverse.multiply(b.z.Data, -1, &b.terms)
		b.measure()
	} else {
		b.lengths = lengthsAlong(b.lengths, &m.inverse, &b.terms, m.origin)
	}
	b.doubtLengths(values, m.reach)
	if b.manyDoubts() {
		b.loadExactly()
		for k := range b.z.Cols {
			b.combine(b.z.Column(k), b.column(k))
		}
		b.measure()
	} else {
		for _, i := range b.doubts {
			b.loadPoint(i)
			b.lengths[i] = b.point.project()
			for k, v := range b.point.z {
				b.z.Column(k)[i] = v
			}
		}
	}
	if b.correction != nil {
		b.spare.Resize(b.rows, b.rank())
		clear(b.spare.Data)
		m.correction.multiply(b.spare.Data, 1, &b.z)
		b.z, b.spare = b.spare, b.z
		b.measure()
	}
}

// doubtLengths finds the rows whose terms have cancelled in their coordinates.
func (b *block) doubtLengths(values, reach []float64) {
	const ratio = lengthCancellation * lengthCancellation
	b.doubts, b.room = b.doubts[:0], scratch.Zeros(b.room, b.rows)
	if b.sum(b.room, 0, reach); asm.CountBelow(b.bulk, b.lengths, ratio, tiny) == b.rows {
		return
	}
	for i, length := range b.lengths {
		if !(b.bulk[i] < ratio*length*length+tiny) && !math.IsNaN(values[i]) {
			b.doubts = append(b.doubts, i)
		}
	}
}

// measure sets b.lengths from b.z.
func (b *block) measure() {
	b.lengths = scratch.Zeros(b.lengths, b.rows)
	addRowSquares(b.lengths, &b.z)
	asm.Sqrt(b.lengths)
}

// lengthsAlong returns, in the memory of old, the roots of what [factors.addSquares] adds.
func lengthsAlong(old []float64, f *factors, src *fold.Tile, start []float64) []float64 {
	lengths := scratch.Zeros(old, src.Padded())
	f.addSquares(lengths, src, start)
	asm.Sqrt(lengths)
	return lengths[:src.Rows]
}

// findStdErrs sets b.stdErrs, scaled, once the rows are located.
func (b *block) findStdErrs() {
	c, m := &b.covariance, b.coordinates()
	if c.meat == nil {
		b.stdErrs = scratch.Zeros(b.stdErrs, b.rows)
		asm.Axpy(c.sigma, b.lengths, b.stdErrs)
		return
	}
	b.stdErrs, b.room = lengthsAlong(b.stdErrs, &m.meat, &b.z, nil), lengthsAlong(b.room, &m.lone, &b.z, nil)
	for i, length := range b.lengths {
		b.stdErrs[i] = c.known(b.stdErrs[i], length, b.room[i])
	}
}

// strays sets b.needs to the length that the coordinates of each row must have for it to be
// estimable, and reports whether any row with a value needs some.
func (b *block) strays(values []float64) (some bool) {
	r, t := &b.relations, &b.terms
	if len(r.tolerance) == 0 {
		return false
	}
	b.load(false)
	b.combinations.multiply(t.Data[b.rank()*t.Stride:], -1, t)
	b.needs = scratch.Zeros(b.needs, b.rows)
	for k, tolerance := range r.tolerance {
		for i, miss := range t.Column(b.rank() + k) {
			if miss = math.Abs(miss); !(miss <= tolerance) && !math.IsNaN(values[i]) {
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
	if strays || stdErrs {
		b.locate(values)
	}
	for i := 0; strays && i < b.rows; i++ {
		if b.needs[i] != 0 && !(b.needs[i] <= b.lengths[i]) {
			values[i] = math.NaN()
		}
	}
	if fold.Rescale(values, b.responseUnit); stdErrs {
		b.findStdErrs()
		fold.Rescale(b.stdErrs, b.responseUnit)
	}
}

// spreads returns the standard error of each row's new observation, once b.values and
// b.stdErrs are set. A row that has no value loses its own standard error.
func (b *block) spreads(weights []float64) []float64 {
	b.room = scratch.Zeros(b.room, b.rows)
	spreads, values, scatter := b.room, b.values[:b.rows], b.scatter(1)
	for i, se := range b.stdErrs[:b.rows] {
		if math.IsNaN(values[i]) {
			b.stdErrs[i] = math.NaN()
		}
		if weights != nil {
			scatter = b.scatter(weights[b.first+i])
		}
		spreads[i] = se*se + scatter*scatter
	}
	asm.Sqrt(spreads)
	if lo, hi := asm.Extremes(spreads); !fold.Moderate(lo) || !fold.Moderate(hi) || lo == 0 {
		for i, se := range b.stdErrs {
			spreads[i] = math.Hypot(se, b.scatter(weightOf(weights, b.first+i)))
		}
	}
	return spreads
}
