package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A projection writes the model's columns and y, as the products have them, as Q·R.
type projection struct {
	*products
	columns     []int     // of Q, with y last
	inverse     []float64 // R⁻¹, column-major
	err         float64   // of QᵀQ = I and of the coordinates, relative to the peaks
	coordinates []float64 // ZᵀQ, column-major
	q           []float64 // row-major, and set only in rows that have a gap
	stride      int       // of q
}

// project takes R⁻¹ from the model's tableau. The next call overwrites the result.
func (e *rowEngine) project(t *tableau) *projection {
	const sumError = 1e-12 // relative, of a product over any number of rows
	p, k := &e.projection, t.rank+1
	p.products, p.columns, p.stride, p.err = e.products, p.columns[:0], wholeVectors(k), 0
	p.inverse = slices.Grow(p.inverse[:0], k*k)[:k*k]
	clear(p.inverse)
	for j := range k {
		place, diagonal := t.response(), 0.0
		if j < t.rank {
			place, diagonal = j, t.rows[j][j]
		} else {
			diagonal = t.remainder(place)
		}
		p.columns = append(p.columns, t.columns[place].number)
		inverse := p.inverse[j*k:][:j+1]
		for i, c := range t.regress(place, j) {
			inverse[i] = fold.Ldexp(-c/diagonal, -t.columns[i].exp)
		}
		inverse[j] = fold.Ldexp(1/diagonal, -t.columns[place].exp)
		if sums := p.with[0]; t.intercept && j > 0 { // the products have shifts of their own
			inverse[0] = 0
			for i := 1; i <= j; i++ {
				inverse[0] -= inverse[i] * sums[p.columns[i]] / p.squares[0]
			}
		}
		bulk := 0.0
		for i, v := range inverse {
			bulk += math.Abs(v) * p.peakNorm(p.columns[i])
		}
		p.err = math.Hypot(p.err, sumError*bulk)
	}
	if p.formCoordinates(); e.gappy {
		e.formQ()
	}
	return p
}

func (p *projection) formCoordinates() {
	const strip = 256
	k, cols, room := len(p.columns), len(p.squares), passRooms.Get()
	defer passRooms.Put(room)
	if cap(p.coordinates) < k*cols {
		p.coordinates = make([]float64, 2*p.stride*cols)
	}
	p.coordinates, room.tile = scratch.Zeros(p.coordinates, k*cols), scratch.Aligned(room.tile, strip*p.stride)
	for lo := 0; lo < cols; lo += strip {
		hi := min(lo+strip, cols)
		for j, column := range p.columns {
			copy(room.tile[j*strip:], p.with[column][lo:hi])
		}
		asm.Product(hi-lo, k, k, 1, room.tile, strip, p.inverse, k, p.coordinates[lo:], cols)
	}
}

func (e *rowEngine) formQ() {
	p := &e.projection
	rows, k := len(p.roots), len(p.columns)
	y, yStride, _ := e.search.Data.Y.Raw()
	room := passRooms.Get()
	defer passRooms.Put(room)
	p.q, room.tile = scratch.Aligned(p.q, rows*p.stride), scratch.Aligned(room.tile, 2*tileRows*p.stride)
	z, q := room.tile[:tileRows*p.stride], room.tile[tileRows*p.stride:]
	for top := 0; top < rows; top += tileRows {
		if !p.gappy[top/tileRows] {
			continue
		}
		roots := p.roots[top:min(top+tileRows, rows)]
		for j, column := range p.columns {
			dst, from, step := z[j*tileRows:][:len(roots)], y, yStride
			if column == 0 {
				copy(dst, roots)
				continue
			} else if j < k-1 {
				from, step = e.store[rows*slices.Index(e.held, column):], 1
			}
			asm.Pack(len(dst), 1, dst, 0, from[top*step:], step, 1, p.shift[column:])
			asm.Weigh(dst, roots)
		}
		clear(q)
		asm.Product(len(roots), k, k, 1, z, tileRows, p.inverse, k, q, tileRows)
		asm.Pack(p.stride, len(roots), p.q[top*p.stride:], p.stride, q, tileRows, 1, nil)
	}
}
