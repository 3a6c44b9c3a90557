package search

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A pass adds the sums over some rows to the products, or takes them out.
type pass struct {
	*products
	data     *solver.Problem // the rows
	roots    []float64       // of their weights
	sign     float64
	diagonal bool      // the squares and the blocks are summed too
	found    gappy.Map // the rows of each column, for the pass to fill in unless it is nil
}

const (
	bandRows  = 4 * asm.SetRows
	stripCols = 256
)

var idleRooms scratch.Pool[[]float64]

// weigh fills dst with a column of [1 X y] from row top on, less a shift and times the
// roots, with 0 in its gaps.
func weigh(dst []float64, p *solver.Problem, column, top int, shift float64, roots []float64) {
	if column == 0 {
		copy(dst, roots[top:])
		return
	}
	from, j := &p.X, column-1
	if _, cols := p.X.Dims(); j == cols {
		from, j = &p.Y, 0
	}
	data, rowStride, colStride := from.Raw()
	for part := range slices.Chunk(dst, asm.SetRows) {
		asm.Pack(len(part), 1, part, 0, data[top*rowStride+j*colStride:], rowStride, colStride, []float64{shift})
		asm.WeighPresent(part, roots[top:][:len(part)])
		top += len(part)
	}
}

// weighted returns columns of √W·Z, from row top to bottom−1, in room.
func (p *pass) weighted(room *[]float64, columns []int, top, bottom int) *mat.Dense {
	rows := bottom - top
	*room = scratch.Aligned(*room, rows*len(columns))
	bands := parallel.Chunks(rows, bandRows, asm.SetRows)
	parallel.For(bands.Parts, p.search.Threads.Workers(8*readCost*float64(len(*room))), func(band int) {
		lo, hi := bands.Part(band)
		for k, column := range columns {
			weigh((*room)[k*rows:][lo:hi], p.data, column, top+lo, p.shift[column], p.roots)
		}
	})
	return mat.NewDenseColMajor(rows, len(columns), *room)
}

// multiply sums the products of the given columns with all the others.
func (p *pass) multiply(columns []int) {
	rows, cols := p.data.Dims()
	room := idleRooms.Get()
	defer idleRooms.Put(room)
	vectors := p.weighted(room, columns, 0, rows)
	p.project(&p.data.X, 1, vectors, columns)
	p.project(&p.data.Y, cols-1, vectors, columns)
	if !p.diagonal {
		return
	}
	p.squares[0] += p.sign * asm.Dot(p.roots, p.roots)
	for term, block := range p.blocks {
		for top := 0; top < rows && !p.search.cancelled(); top += bandRows {
			z := p.weighted(room, p.search.Terms[term].Columns, top, min(top+bandRows, rows))
			block.AddMul(p.sign, z.T(), z, mat.Threads(int(p.search.Threads)))
		}
	}
}

// project multiplies x, which starts at column first of Z, by the vectors of the given columns.
func (p *pass) project(x *mat.Dense, first int, vectors *mat.Dense, columns []int) {
	rows, cols := x.Dims()
	count := gappy.Sums(len(columns))
	add := func(sums []float64, b gappy.Block) {
		if !p.search.cancelled() {
			found := p.found[min(first, len(p.found)):]
			gappy.Project(sums, found, x, vectors, p.roots, p.shift[first:], b)
		}
	}
	use := func(sums []float64, left, right, _ int) {
		for a, column := range columns {
			row := p.with[column][first+left : first+right]
			for j := range row {
				row[j] += p.sign * gappy.Product(sums[j*count:], a)
			}
		}
		for j := 0; p.diagonal && j < right-left; j++ {
			p.squares[first+left+j] += p.sign * sums[j*count]
		}
	}
	strips, bands := parallel.Chunks(cols, stripCols, asm.Lanes), parallel.Chunks(rows, bandRows, asm.SetRows)
	gappy.SumStrips(strips, bands, p.search.Threads.Workers(passCost(rows, cols)), count, add, use)
}
