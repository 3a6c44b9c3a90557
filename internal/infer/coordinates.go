package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// lengthCancellation is to the length of some coordinates what [valueCancellation] is to a
// value. It is larger, since their errors average out.
const lengthCancellation = 256

// A coordinateMap takes the steps from the origin of a batch to their coordinates.
type coordinateMap struct {
	inverse, correction, meat, lone factors

	origin []float64 // its coordinates
	reach  []float64 // the length of those of a unit step in each kept term
	safe   float64   // coordinates that are longer cannot have cancelled
}

func (b *batch) newCoordinateMap() *coordinateMap {
	rank, c := b.rank(), &b.covariance
	inverse, vectors := make([]float64, rank*rank), make([]float64, 2*rank)
	m := &coordinateMap{origin: vectors[:rank], reach: vectors[rank:]}
	for k := range rank {
		m.origin[k] = wideDot(b.column(k), b.originTerms).Hi
		for i, v := range b.column(k) {
			inverse[k*rank+i] = v.Hi
			m.reach[i] += v.Hi * v.Hi
		}
	}
	asm.Sqrt(m.reach)
	m.safe = m.safeLength(inverse, b.Coefficient(0))
	m.inverse, m.correction = newFactors(inverse, rank), newFactors(b.correction, rank)
	m.meat, m.lone = newFactors(c.meat, rank), newFactors(c.lone, rank)
	return m
}

// safeLength returns the length above which no coordinates can have cancelled, or Inf or NaN if
// there is none. The comparison matrix of R⁻¹ bounds the steps that move the coordinates by 1.
// The terms before first take no steps.
func (m *coordinateMap) safeLength(inverse []float64, first int) float64 {
	rank, squares := len(m.origin), 0.0
	steps := make([]float64, rank)
	for k := first; k < rank && squares < lengthCancellation*lengthCancellation; k++ {
		column, sum := inverse[k*rank:][:k+1], 1.0
		for i, v := range column {
			sum += steps[i] * math.Abs(v)
		}
		steps[k] = sum / math.Abs(column[k])
		squares += steps[k] * m.reach[k] * steps[k] * m.reach[k]
	}
	// The terms of coordinates z come to at most √squares·(‖z‖ + ‖origin‖).
	return norm(m.origin) / max(lengthCancellation/math.Sqrt(squares)-1, 0)
}

// locate sets b.lengths to those of the coordinates of the rows that have a value. The
// coordinates themselves are left in b.z if the covariance is robust, with either sign.
func (b *block) locate(values []float64) {
	m, z, steps := b.coordinates(), &b.z, &b.steps
	z.Resize(b.rows, b.rank())
	b.room, b.squares = scratch.Zeros(b.room, b.rows), scratch.Zeros(b.squares, b.rows)
	if b.correction == nil && b.covariance.meat == nil {
		b.lengths = m.inverse.lengths(b.lengths, steps, b.Coefficient(0), m.origin)
	} else {
		asm.Pack(b.rows, z.Cols, z.Data, z.Stride, b.room, 1, 0, m.origin) // 0 − origin in every row
		m.inverse.multiply(z.Data, -1, steps)
		z.Ahead = steps.Ahead // for the product with the meat to ask for
		b.measure()
	}
	if shortest, _ := asm.Extremes(b.lengths); !(shortest > m.safe && fold.Finite(b.lengths)) {
		kept := b.stepColumns(0, z.Cols)
		kept.AddProduct(0, m.reach, b.room, b.squares)
		b.doubt(b.lengths, lengthCancellation*lengthCancellation, tiny, func(i int) bool { return math.IsNaN(values[i]) })
		b.relocate(m)
	}
	if b.correction != nil {
		b.spare.Resize(b.rows, z.Cols)
		clear(b.spare.Data)
		m.correction.multiply(b.spare.Data, 1, z)
		b.z, b.spare = b.spare, b.z
		b.measure()
	}
}

// relocate does the doubtful rows again. If that is the whole block, only the terms that are
// large enough to matter, such as those of a collinear pair, take doubled precision.
func (b *block) relocate(m *coordinateMap) {
	if !b.manyDoubts() {
		for _, i := range b.doubts {
			b.loadPoint(i)
			b.lengths[i] = b.point.project()
			for k, v := range b.point.z {
				b.z.Column(k)[i] = v
			}
		}
		return
	}
	b.loadTerms()
	shortest, _ := asm.Extremes(b.lengths)
	light := lengthCancellation * shortest / math.Sqrt(float64(b.rank()))
	b.heavy = b.heavy[:0]
	for j, reach := range m.reach {
		b.heavy = append(b.heavy, !(reach*fold.Largest(b.terms.Column(j)) < light))
	}
	for k := range b.z.Cols {
		b.combine(b.z.Column(k), b.column(k), b.heavy)
	}
	for j, heavy := range b.heavy {
		if heavy {
			clear(b.terms.Column(j))
		}
	}
	m.inverse.multiply(b.z.Data, 1, &b.terms)
	b.measure()
}

// measure sets b.lengths from b.z, and spoils b.room.
func (b *block) measure() {
	b.lengths = scratch.Zeros(b.lengths, b.rows)
	asm.Measure(b.rows, b.z.Cols, b.z.Data, b.z.Stride, b.room, b.lengths)
	asm.Sqrt(b.lengths)
}

// findStdErrs sets b.stdErrs, scaled, once the rows are located.
func (b *block) findStdErrs() {
	c, m := &b.covariance, b.coordinates()
	if c.meat == nil {
		b.stdErrs = scratch.Zeros(b.stdErrs, b.rows)
		asm.Axpy(c.sigma, b.lengths, b.stdErrs)
		return
	}
	b.stdErrs, b.room = m.meat.lengths(b.stdErrs, &b.z, 0, nil), m.lone.lengths(b.room, &b.z, 0, nil)
	for i, length := range b.lengths {
		b.stdErrs[i] = c.known(b.stdErrs[i], length, b.room[i])
	}
}

// spreads returns the standard error of each row's new observation, once b.values and
// b.stdErrs are set. A row that has no value loses its own standard error.
func (b *block) spreads(weights []float64) []float64 {
	b.room = scratch.Zeros(b.room, b.rows)
	spreads := b.room
	for i := 0; i < b.rows && b.rank() < len(b.place); i++ { // any other gap has reached it
		if math.IsNaN(b.values[i]) {
			b.stdErrs[i] = math.NaN()
		}
	}
	if weights == nil {
		asm.Axpy(b.scatter(1)*b.scatter(1), ones[:b.rows], spreads)
	}
	for i := 0; i < b.rows && weights != nil; i++ {
		scatter := b.scatter(weights[b.first+i])
		spreads[i] = scatter * scatter
	}
	asm.Measure(b.rows, 1, b.stdErrs, 0, b.squares, spreads) // adds their squares
	asm.Sqrt(spreads)
	if lo, hi := asm.Extremes(spreads); b.covariance.sigma > 0 && !(lo > 0 && fold.Moderate(lo) && fold.Moderate(hi)) {
		for i, se := range b.stdErrs {
			spreads[i] = math.Hypot(se, b.scatter(weightOf(weights, b.first+i)))
		}
	}
	return spreads
}
