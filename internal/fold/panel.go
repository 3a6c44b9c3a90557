package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

const width = asm.Panel

// negligible is a length whose square is about to underflow. A vector that
// short is far below rounding in any column that is in range, and is dropped.
const negligible = 0x1p-450

// reflector returns the ρ, d and β of householder's comment, for a diagonal
// element above a vector whose sum of squares is given.
func reflector(diagonal, squares float64) (norm, head, beta float64) {
	norm = math.Sqrt(diagonal*diagonal + squares)
	if diagonal >= 0 {
		norm = -norm
	}
	head = diagonal - norm
	return norm, head, -1 / (norm * head)
}

// A panel is the orthogonal map that clears four columns of a tile.
type panel struct {
	asm.Block
	column int // the first of the four, and so of its rows of R
	lo, hi int // the rows of the tile in which its reflectors can be non-zero

	// Rows from to to−1 of the four are first promoted, row k from row offset+k
	// of the tile, and all four are then multiplied by mix.
	from, to, offset int
	mix              [width * width]float64 // row-major
}

// rows is a row-major matrix: R, or what goes with it under Q.
type rows struct {
	data   []float64
	stride int
}

func (r rows) from(i, j int) []float64 { return r.data[i*r.stride+j:] }

// clear builds p from its columns of the tile, which become the reflectors.
func (p *panel) clear(tile *Tile, r rows) {
	n := min(width, tile.Cols-p.column)
	corner := rows{r.from(p.column, p.column), r.stride}
	if p.from < p.to {
		p.promote(tile, r, p.column, p.column+n, &identity)
		p.triangulate(corner, n)
	}
	p.Block = asm.Block{}
	if p.lo >= p.hi {
		return
	}
	v := tile.Data[p.column*tile.Stride+p.lo:]
	var w, dots [width]float64
	ahead := &tile.Ahead
	if tile.Cols > 24 { // the products have time enough to prefetch, and do it more gently
		ahead = new(asm.Ahead)
	}
	for k := range n {
		asm.Sweep(k, p.hi-p.lo, v, tile.Stride, &w, &dots, ahead)
		row := corner.from(k, 0)[:width]
		w = [width]float64{}
		if dots[k] < negligible*negligible {
			if row[k] == 0 { // leave a trace, in case the whole column is this small
				row[k] = Largest(v[k*tile.Stride:][:p.hi-p.lo])
			}
			continue
		}
		norm, head, beta := reflector(row[k], dots[k])
		for c := k + 1; c < n; c++ {
			w[c] = beta * (dots[c] + head*row[c])
			row[c] -= head * w[c]
		}
		row[k], p.Head[k], p.Map[k][k] = norm, head, beta
		for c := range k {
			sum := 0.0
			for l := c; l < k; l++ {
				sum += dots[l] * p.Map[l][c]
			}
			p.Map[k][c] = -beta * sum
		}
	}
}

var identity = [width * width]float64{0: 1, 5: 1, 10: 1, 15: 1}

// triangulate rotates the promoted rows of the corner into the rows above them,
// and records the rotations in p.mix.
func (p *panel) triangulate(corner rows, n int) {
	p.mix = identity
	for i := p.from; i < p.to; i++ {
		for k := range i {
			upper, lower := corner.from(k, 0)[k:n], corner.from(i, 0)[k:n]
			rotation := Givens(&upper[0], &lower[0])
			rotation.Apply(upper[1:], lower[1:])
			rotation.Apply(p.mix[k*width:][:width], p.mix[i*width:])
		}
	}
}

// promote moves the panel's new rows from a into r, and mixes all four. It takes
// columns lo to hi−1, no more than a chunk.
func (p *panel) promote(a *Tile, r rows, lo, hi int, mix *[width * width]float64) {
	n, stride := hi-lo, roundUp(hi-lo, asm.Lanes)
	a.room = scratch.Aligned(a.room, 2*width*chunkCols)[:2*width*stride]
	clear(a.room)
	unmixed, mixed := a.room, a.room[width*stride:]
	for k := range p.from {
		copy(unmixed[k*stride:], r.from(p.column+k, lo)[:n])
	}
	cells := a.Data[lo*a.Stride+p.offset+p.from:]
	asm.Pack(n, p.to-p.from, unmixed[p.from*stride:], stride, cells, a.Stride, 1, nil)
	for j := range n {
		for k := range p.to - p.from {
			cells[j*a.Stride+k] = 0
		}
	}
	asm.Product(stride, width, width, 1, unmixed, stride, mix[:], width, mixed, stride)
	for k := range p.to {
		copy(r.from(p.column+k, lo)[:n], mixed[k*stride:])
	}
}

// apply maps columns lo to hi−1 of r on top of a. The reflectors are in v.
func (p *panel) apply(v, a *Tile, r rows, lo, hi int) {
	if p.from < p.to {
		p.promote(a, r, lo, hi, &p.mix)
	}
	p.reflect(&p.Block, v, a, r, lo, hi)
}

// undo is the inverse of apply. The rows of r have a vector to spare after column hi−1.
func (p *panel) undo(v, a *Tile, r rows, lo, hi int) {
	p.reflect(&asm.Block{Map: transposed(&p.Map), Head: p.Head}, v, a, r, lo, hi)
	if p.from >= p.to {
		return
	}
	var inverse [width * width]float64
	for k, value := range p.mix {
		inverse[k%width*width+k/width] = value
	}
	n, stride := hi-lo, roundUp(hi-lo, asm.Lanes)
	a.room = scratch.Aligned(a.room, 2*width*chunkCols)[:width*stride]
	clear(a.room)
	asm.Product(stride, width, width, 1, r.from(p.column, lo), r.stride, inverse[:], width, a.room, stride)
	for k := range p.to {
		if row := a.room[k*stride:][:n]; k < p.from {
			copy(r.from(p.column+k, lo), row)
		} else {
			for j, value := range row {
				a.Data[(lo+j)*a.Stride+p.offset+k] = value
			}
		}
	}
}

func (p *panel) reflect(block *asm.Block, v, a *Tile, r rows, lo, hi int) {
	if p.lo < p.hi {
		asm.Reflect(p.hi-p.lo, hi-lo, block, v.Data[p.column*v.Stride+p.lo:], a.Data[lo*a.Stride+p.lo:], a.Stride, r.from(p.column, lo), r.stride, &a.Ahead)
	}
}

func transposed(m *[width][width]float64) (t [width][width]float64) {
	for i, row := range m {
		for j, value := range row {
			t[j][i] = value
		}
	}
	return t
}
