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
	data    *solver.Problem // the rows
	roots   []float64       // of their weights
	present gappy.Map       // for the pass to fill in, unless it is nil
	sign    float64
}

const (
	bandRows  = 4 * asm.SetRows
	stripCols = 256
)

var idleRooms scratch.Pool[[]float64]

// weigh fills dst with a column of [1 X y] from row top on, less a shift and times the
// roots, with 0 in its gaps.
func weigh(dst []float64, p *solver.Problem, column, top int, shift float64, roots []float64) {
	for part := range slices.Chunk(dst, asm.SetRows) {
		load(part, p, column, top, shift)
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

// multiply sums the products of the given columns with all the others. With diagonal, it
// also sums the squares and the blocks.
func (p *pass) multiply(columns []int, diagonal bool) {
	rows, cols := p.data.Dims()
	room := idleRooms.Get()
	defer idleRooms.Put(room)
	vectors, count := p.weighted(room, columns, 0, rows), gappy.Sums(len(columns))
	sum := func(x *mat.Dense, first int) {
		_, width := x.Dims()
		strips, bands := parallel.Chunks(width, stripCols, asm.Lanes), parallel.Chunks(rows, bandRows, asm.SetRows)
		gappy.EachStrip(strips, bands, p.search.Threads.Workers(passCost(rows, width)), func(s gappy.Strip) {
			part, lo, hi := x.Slice(0, rows, s.Left, s.Right), first+s.Left, first+s.Right
			present := p.present[min(lo, len(p.present)):]
			s.Sum(count*(hi-lo), func(sums []float64, top, bottom int) {
				if !p.search.cancelled() {
					gappy.Project(sums, present, part, vectors, p.roots, p.shift[lo:], top, bottom)
				}
			}, func(sums []float64) {
				for a, column := range columns {
					for j, row := lo, p.with[column]; j < hi; j++ {
						row[j] += p.sign * gappy.Product(sums[(j-lo)*count:], a)
					}
				}
				for j := lo; diagonal && j < hi; j++ {
					p.squares[j] += p.sign * sums[(j-lo)*count]
				}
			})
		})
	}
	sum(&p.data.X, 1)
	sum(&p.data.Y, cols-1)
	if !diagonal {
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
