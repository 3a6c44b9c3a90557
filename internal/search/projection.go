package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
)

// A projection writes the model's columns and y, as the products have them, as Q·R.
type projection struct {
	*products
	*rowMemory           // has ZᵀQ by columns, and Q by rows: those in which some term has a gap
	columns    []int     // of Q, with y last
	inverse    []float64 // R⁻¹, column-major
	err        float64   // of QᵀQ = I and of the coordinates, relative to the peaks
}

// project takes R from the model's tableau. The next call overwrites the result.
func (e *rowEngine) project(t *tableau) *projection {
	p := &projection{products: e.products, rowMemory: e.rowMemory, inverse: make([]float64, (t.rank+1)*(t.rank+1))}
	for j := range t.rank {
		p.extend(t, j, t.rows[j][j])
	}
	p.extend(t, t.response(), t.remainder(t.response()))
	p.formCoordinates()
	if e.gappy {
		p.formQ(e.problem(nil))
	}
	return p
}

// extend adds a column to R⁻¹: that of a place in the tableau, with the given diagonal in R.
func (p *projection) extend(t *tableau, place int, diagonal float64) {
	const sumError = 1e-12 // relative, of a product over any number of rows
	j := len(p.columns)
	p.columns = append(p.columns, t.columns[place].number)
	inverse := p.inverse[j*(t.rank+1):][:j+1]
	for i, c := range t.regress(place, j) {
		inverse[i] = fold.Ldexp(-c/diagonal, -t.columns[i].exp)
	}
	inverse[j] = fold.Ldexp(1/diagonal, -t.columns[place].exp)
	if t.intercept && j > 0 { // the products have shifts of their own, so centre by their means
		inverse[0] = 0
		for i := 1; i <= j; i++ {
			inverse[0] -= inverse[i] * p.with[0][p.columns[i]] / p.squares[0]
		}
	}
	bulk := 0.0
	for i, v := range inverse {
		bulk += math.Abs(v) * p.peakNorm(p.columns[i])
	}
	p.err = math.Hypot(p.err, sumError*bulk)
}

// coordinate returns the product of a column of Z with vector i of Q.
func (p *projection) coordinate(i, column int) float64 { return p.coordinates[i*len(p.squares)+column] }

// formCoordinates multiplies the products of the model's columns by R⁻¹.
func (p *projection) formCoordinates() {
	const strip = 256
	k, cols, room := len(p.columns), len(p.squares), idleRooms.Get()
	defer idleRooms.Put(room)
	if cap(p.coordinates) < k*cols { // it grows at each step
		p.coordinates = make([]float64, 2*scratch.Padded(k)*cols)
	}
	p.coordinates = scratch.Zeros(p.coordinates, k*cols)
	*room = scratch.Aligned(*room, strip*scratch.Padded(k))
	for lo := 0; lo < cols; lo += strip {
		hi := min(lo+strip, cols)
		for j, column := range p.columns {
			copy((*room)[j*strip:], p.with[column][lo:hi])
		}
		asm.Product(hi-lo, k, k, 1, *room, strip, p.inverse, k, p.coordinates[lo:], cols)
	}
}

// formQ forms Q = √W·Z·R⁻¹. It takes a problem of the model's columns alone, which have the given numbers.
func (p *projection) formQ(model *solver.Problem, numbers []int) {
	const band = 64 // rows in one word of a RowSet
	rows, k := len(p.roots), len(p.columns)
	stride, room := scratch.Padded(k), idleRooms.Get()
	defer idleRooms.Put(room)
	p.q = scratch.Aligned(p.q, len(p.used)*asm.SetRows*stride)
	*room = scratch.Aligned(*room, 2*band*stride)
	z, q := (*room)[:band*stride], (*room)[band*stride:]
	for top := 0; top < rows; top += band {
		if t, w := top/asm.SetRows, top%asm.SetRows/band; p.used[t][w]&^p.complete[t][w] == 0 {
			continue
		}
		height := min(band, rows-top)
		for j, column := range p.columns {
			weigh(z[j*band:][:height], model, slices.Index(numbers, column), top, p.shift[column], p.roots)
		}
		clear(q)
		asm.Product(height, k, k, 1, z, band, p.inverse, k, q, band)
		asm.Pack(stride, height, p.q[top*stride:], stride, q, band, 1, nil)
	}
}
