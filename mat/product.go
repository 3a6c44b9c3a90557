package mat

import (
	"fmt"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// An Option adjusts a product or a solve.
type Option = parallel.Limit

// Threads limits a call to n threads; the default is GOMAXPROCS. Results do not
// depend on it.
func Threads(n int) Option { return Option(n) }

// Mul returns the product a·b.
func Mul(a, b *Dense, opts ...Option) *Dense {
	c := NewDense(a.rows, b.cols, nil)
	if a.colStride != 1 && b.colStride != 1 {
		c = NewDenseColMajor(c.rows, c.cols, c.data)
	}
	c.AddMul(1, a, b, opts...)
	return c
}

// MulVec returns the product a·x.
func MulVec(a *Dense, x []float64, opts ...Option) []float64 {
	y := NewDenseColMajor(a.rows, 1, nil)
	y.AddMul(1, a, &Dense{x, len(x), 1, 1, len(x)}, opts...)
	return y.data
}

// AddMul adds alpha·a·b to m, which must not overlap a or b.
func (m *Dense) AddMul(alpha float64, a, b *Dense, opts ...Option) {
	if a.cols != b.rows || m.rows != a.rows || m.cols != b.cols {
		panic(fmt.Sprintf("mat: product of %d × %d and %d × %d into %d × %d", a.rows, a.cols, b.rows, b.cols, m.rows, m.cols))
	}
	if m.rows == 0 || m.cols == 0 || a.cols == 0 {
		return
	}
	p := product{alpha, *a, *b, *m}
	if m.rowStride != 1 || m.rows == 1 && m.colStride == 1 { // the kernel runs down the columns of c
		p = product{alpha, *b.T(), *a.T(), *m.T()}
	}
	const readCost = 16 // in flops, of an element that comes from memory
	rows, cols, depth := float64(p.c.rows), float64(p.c.cols), float64(p.a.cols)
	workers := parallel.Last(opts).Workers(depth * (2*rows*cols + readCost*(rows+cols)))
	switch {
	case max(p.c.rows, p.c.cols) <= blockCols && p.a.cols > 2*deepPart:
		p.splitDepth(workers)
	case workers > 1:
		p.splitResult(workers)
	default:
		p.run()
	}
}

// A product is c += alpha·a·b with c column-major.
type product struct {
	alpha   float64
	a, b, c Dense
}

// A block of b stays in the second-level cache while strips of a pass by it.
const (
	blockDepth = 256
	blockCols  = 252
	stripRows  = 32
	deepPart   = 8 * blockDepth
)

// splitResult gives each worker blocks of c.
func (p product) splitResult(workers int) {
	cols := parallel.Chunks(p.c.cols, blockCols, 6)
	rows := parallel.Chunks(p.c.rows, stripRows, stripRows)
	rows.Parts = min(rows.Parts, (8*workers+cols.Parts-1)/cols.Parts)
	parallel.For(rows.Parts*cols.Parts, workers, func(task int) {
		i0, i1 := rows.Part(task % rows.Parts)
		j0, j1 := cols.Part(task / rows.Parts)
		part := product{p.alpha, p.a.slice(i0, i1, 0, p.a.cols), p.b.slice(0, p.b.rows, j0, j1), p.c.slice(i0, i1, j0, j1)}
		part.run()
	})
}

var partialSums scratch.Pool[Dense]

// splitDepth sums partial products pairwise, for a c too small to divide.
func (p product) splitDepth(workers int) {
	rows, cols := p.c.rows, p.c.cols
	stride := (rows + asm.Lanes - 1) &^ (asm.Lanes - 1)
	depth := parallel.Chunks(p.a.cols, deepPart, blockDepth)
	sum := parallel.Reduce(depth.Parts, workers, func(i int) *Dense {
		k0, k1 := depth.Part(i)
		c := partialSums.Get()
		*c = Dense{scratch.Zeros(c.data, stride*cols), rows, cols, 1, stride}
		part := product{1, p.a.slice(0, rows, k0, k1), p.b.slice(k0, k1, 0, cols), *c}
		part.run()
		return c
	}, func(left, right *Dense) *Dense {
		asm.Axpy(1, right.data, left.data)
		partialSums.Put(right)
		return left
	})
	for j := range cols {
		asm.Axpy(p.alpha, sum.data[j*stride:][:rows], p.c.data[j*p.c.colStride:][:rows])
	}
	partialSums.Put(sum)
}

type packing struct{ strip, block, edge []float64 }

var packings scratch.Pool[packing]

func (p *product) run() {
	room := packings.Get()
	defer packings.Put(room)
	cols, depth := parallel.Chunks(p.c.cols, blockCols, 6), parallel.Chunks(p.a.cols, blockDepth, asm.Lanes)
	if p.c.cols == 1 && p.a.colStride == 1 && p.b.rowStride == 1 && p.a.cols >= 4*asm.Lanes {
		for i := range p.c.rows {
			p.c.data[i] += p.alpha * asm.Dot(p.a.data[i*p.a.rowStride:][:p.a.cols], p.b.data[:p.a.cols])
		}
		return
	}
	for jPart := range cols.Parts {
		j0, j1 := cols.Part(jPart)
		for kPart := range depth.Parts {
			k0, k1 := depth.Part(kPart)
			block := p.b.slice(k0, k1, j0, j1)
			if block.rowStride != 1 {
				block = packed(&room.block, &block)
			}
			// A short strip of a thin product would be all overhead.
			height := stripRows * max(1, min(blockDepth/block.rows, blockCols/block.cols))
			for i := 0; i < p.c.rows; i += height {
				end := min(i+height, p.c.rows)
				strip, c := p.a.slice(i, end, k0, k1), p.c.slice(i, end, j0, j1)
				room.multiply(p.alpha, &strip, &block, &c)
			}
		}
	}
}

// multiply adds alpha·strip·block to c. Rows that do not fill a vector are
// padded in copies of strip and c.
func (room *packing) multiply(alpha float64, strip, block, c *Dense) {
	rows := (c.rows + asm.Lanes - 1) &^ (asm.Lanes - 1)
	a, sum := *strip, *c
	if rows != c.rows || a.rowStride != 1 || c.cols > 12 {
		a = packed(&room.strip, strip)
	}
	if rows != c.rows {
		sum = packed(&room.edge, c)
	}
	asm.Product(rows, c.cols, a.cols, alpha, a.data, a.colStride, block.data, block.colStride, sum.data, sum.colStride)
	if rows != c.rows {
		c.Copy(&sum)
	}
}

// packed copies m into aligned columns, an odd number of cache lines apart.
// What lies below them is left as it was.
func packed(room *[]float64, m *Dense) Dense {
	stride := (m.rows+asm.Lanes-1)&^(asm.Lanes-1) | asm.Lanes
	*room = scratch.Aligned(*room, stride*m.cols)
	asm.Pack(m.rows, m.cols, *room, stride, m.data, m.rowStride, m.colStride, nil)
	return Dense{*room, m.rows, m.cols, 1, stride}
}
