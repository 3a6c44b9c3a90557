package mat

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A block of b stays in the second-level cache while strips of a pass by it.
const (
	blockDepth = 256
	blockCols  = 252
	stripRows  = 32
	kernelCols = 6
	deepLayer  = 8 * blockDepth
)

// compute divides the product among threads, by its shape alone wherever the
// division affects rounding.
func (p product) compute(threads parallel.Limit) {
	const readCost = 16 // in flops, of an element that comes from memory
	rows, cols, depth := float64(p.c.rows), float64(p.c.cols), float64(p.a.cols)
	workers := threads.Workers(depth * (2*rows*cols + readCost*(rows+cols)))
	switch {
	case rows*cols*depth == 0:
	case max(p.c.rows, p.c.cols) <= blockCols && p.a.cols > 2*deepLayer:
		p.splitDepth(workers)
	case workers > 1:
		p.splitResult(workers)
	default:
		p.run()
	}
}

// splitResult gives each worker blocks of c.
func (p product) splitResult(workers int) {
	cols := parallel.Chunks(p.c.cols, blockCols, kernelCols)
	rows := parallel.Chunks(p.c.rows, stripRows, stripRows)
	rows.Parts = min(rows.Parts, (8*workers+cols.Parts-1)/cols.Parts)
	parallel.For(rows.Parts*cols.Parts, workers, func(task int) {
		i0, i1 := rows.Part(task % rows.Parts)
		j0, j1 := cols.Part(task / rows.Parts)
		part := p.part(i0, i1, j0, j1)
		part.run()
	})
}

var partialSums scratch.Pool[Dense]

// splitDepth sums layers pairwise, for a c too small to divide.
func (p product) splitDepth(workers int) {
	rows, cols, stride := p.c.rows, p.c.cols, scratch.Padded(p.c.rows)
	depth := parallel.Chunks(p.a.cols, deepLayer, blockDepth)
	sum := parallel.Reduce(depth.Parts, workers, func(i int) *Dense {
		c, layer := partialSums.Get(), p.layer(depth.Part(i))
		*c = Dense{scratch.Zeros(c.data, stride*cols), rows, cols, 1, stride}
		layer.alpha, layer.c = 1, *c
		layer.run()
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

// run computes the product on one thread.
func (p *product) run() {
	room := packings.Get()
	defer packings.Put(room)
	if p.c.cols == 1 && p.b.rowStride == 1 {
		p.runVector(room)
		return
	}
	cols, depth := parallel.Chunks(p.c.cols, blockCols, kernelCols), parallel.Chunks(p.a.cols, blockDepth, asm.Lanes)
	for jPart := range cols.Parts {
		j0, j1 := cols.Part(jPart)
		for kPart := range depth.Parts {
			block := p.part(0, p.c.rows, j0, j1).layer(depth.Part(kPart))
			if block.b.rowStride != 1 {
				block.b = packed(&room.block, &block.b)
			}
			// A short strip of a thin product would be all overhead.
			height := stripRows * max(1, min(blockDepth/block.b.rows, blockCols/block.b.cols))
			for i := 0; i < p.c.rows; i += height {
				strip := block.part(i, min(i+height, p.c.rows), 0, j1-j0)
				strip.runStrip(room)
			}
		}
	}
}

var zeros [deepLayer]float64

// runVector computes a product with one column, and reads a where it lies.
func (p *product) runVector(room *packing) {
	a, height, width := &p.a, 256, deepLayer // of one call, which follows the order of a
	if a.rowStride == 1 {
		height, width = 8192, 60
	}
	for i := 0; i < a.rows; i += height {
		c := p.c.data[i:min(i+height, a.rows)]
		sums := c
		if p.alpha != 1 {
			room.block = scratch.Aligned(room.block, len(c))
			sums = room.block
			clear(sums)
		}
		for j := 0; j < a.cols; j += width {
			part := asm.Shifted{
				Rows: len(c), Cols: min(width, a.cols-j), Shift: zeros[:],
				Data: a.data[i*a.rowStride+j*a.colStride:], RowStride: a.rowStride, ColStride: a.colStride,
			}
			part.AddProduct(0, p.b.data[j:], sums, nil)
		}
		if p.alpha != 1 {
			asm.Axpy(p.alpha, sums, c)
		}
	}
}

// runStrip calls the kernel. Rows that do not fill a vector are padded in
// copies of a and c.
func (p *product) runStrip(room *packing) {
	a, c, rows := p.a, p.c, scratch.Padded(p.c.rows)
	if rows != c.rows || a.rowStride != 1 || c.cols > 2*kernelCols {
		a = packed(&room.strip, &p.a)
	}
	if rows != c.rows {
		c = packed(&room.edge, &p.c)
	}
	asm.Product(rows, c.cols, a.cols, p.alpha, a.data, a.colStride, p.b.data, p.b.colStride, c.data, c.colStride)
	if rows != c.rows {
		p.c.Copy(&c)
	}
}

// packed copies m into aligned columns, an odd number of cache lines apart.
// What lies below them is left as it was.
func packed(room *[]float64, m *Dense) Dense {
	stride := scratch.Padded(m.rows) | asm.Lanes
	*room = scratch.Aligned(*room, stride*m.cols)
	asm.Pack(m.rows, m.cols, *room, stride, m.data, m.rowStride, m.colStride, nil)
	return Dense{*room, m.rows, m.cols, 1, stride}
}
