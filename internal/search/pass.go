package search

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A pass multiplies some columns of Z by all of them. Each task takes a band of rows
// in a strip of columns, and reads it in tiles that are one word of a gapMap high.
type pass struct {
	*products
	data     *solver.Problem
	columns  []int
	diagonal bool // it sums the squares and the blocks too
	survey   bool // it notes the gaps

	weights []float64
	left    []float64 // W·Z, for the columns
	stride  int       // of the sums: one for each of the columns, then the squares
}

const (
	bandRows  = 1024
	stripCols = 252
	tileRows  = 64
)

type passRoom struct{ tile, panel, present, weights, left, sums []float64 }

var passRooms scratch.Pool[passRoom]

func wholeVectors(n int) int { return (n + asm.Lanes - 1) &^ (asm.Lanes - 1) }

// run adds the sums, times sign, to the products.
func (p *pass) run(roots []float64, sign float64) {
	rows, cols := p.data.Dims()
	room, threads := passRooms.Get(), p.search.Threads
	defer passRooms.Put(room)
	room.weights = append(room.weights[:0], roots...)
	p.weights = room.weights
	asm.Weigh(p.weights, roots)
	room.left, room.present = scratch.Aligned(room.left, rows*len(p.columns)), scratch.Aligned(room.present, rows)
	p.left, p.stride = room.left, wholeVectors(len(p.columns))+1
	parallel.For(len(p.columns), threads.Workers(8*readCost*float64(len(p.left))), func(k int) {
		load(p.left[k*rows:][:rows], p.data, p.columns[k], p.shift[p.columns[k]])
	})
	for column := range slices.Chunk(p.left, rows) {
		asm.FillGaps(column, room.present, p.weights)
		asm.Weigh(column, p.weights)
	}
	bands, strips := parallel.Chunks(rows, bandRows, tileRows), parallel.Chunks(cols-2, stripCols, 12)
	room.sums = scratch.Zeros(room.sums, bands.Parts*p.stride*cols)
	total, tasks := room.sums[:p.stride*cols], strips.Parts+1
	parallel.For(bands.Parts*tasks, threads.Workers(passCost(rows, cols)), func(task int) {
		top, bottom := bands.Part(task / tasks)
		part, first := p.data.Y.Slice(top, bottom, 0, 1), cols-1
		if task%tasks < strips.Parts {
			left, right := strips.Part(task % tasks)
			part, first = p.data.X.Slice(top, bottom, left, right), 1+left
		}
		if !p.search.cancelled() {
			p.sumPart(room.sums[task/tasks*len(total)+first*p.stride:], part, top, first)
		}
	})
	for band := range slices.Chunk(room.sums[len(total):], len(total)) {
		asm.Axpy(1, band, total)
	}
	if p.diagonal {
		total[p.stride-1] = asm.Dot(roots, roots)
		p.sumGroups(room, roots, sign)
	}
	into := make([][]float64, len(p.columns))
	for k, column := range p.columns {
		into[k] = p.with[column]
	}
	for j := range cols {
		sums := total[j*p.stride:][:p.stride]
		for k, row := range into {
			row[j] += sign * sums[k]
		}
		p.squares[j] += sign * sums[p.stride-1]
	}
}

// sumGroups adds to the block of each group. It spoils room.left.
func (p *pass) sumGroups(room *passRoom, roots []float64, sign float64) {
	for term, block := range p.blocks {
		columns := p.search.Terms[term].Columns
		for top := 0; top < len(roots) && !p.search.cancelled(); top += bandRows {
			height := min(bandRows, len(roots)-top)
			band := p.data.Rows(top, top+height)
			room.left = scratch.Aligned(room.left, height*len(columns))
			for k, column := range columns {
				v := room.left[k*height:][:height]
				load(v, &band, column, p.shift[column])
				asm.FillGaps(v, room.present[:height], roots[top:][:height])
				asm.Weigh(v, roots[top:][:height])
			}
			z := mat.NewDenseColMajor(height, len(columns), room.left)
			block.AddMul(sign, z.T(), z, mat.Threads(int(p.search.Threads)))
		}
	}
}

// sumPart adds up a part of Z that starts at the given row and column.
func (p *pass) sumPart(sums []float64, part *mat.Dense, top, first int) {
	const tileStride = tileRows + asm.Lanes
	room, lanes := passRooms.Get(), p.stride-1
	defer passRooms.Put(room)
	room.tile, room.panel = scratch.Aligned(room.tile, tileStride*stripCols), scratch.Aligned(room.panel, lanes*tileRows)
	room.present = scratch.Aligned(room.present, tileRows)
	clear(room.panel)
	rows, cols := part.Dims()
	x, rowStride, colStride := part.Raw()
	for i := 0; i < rows; i += tileRows {
		height := min(tileRows, rows-i)
		asm.Pack(height, cols, room.tile, tileStride, x[i*rowStride:], rowStride, colStride, p.shift[first:])
		for j := range cols {
			gaps := p.gaps.word(first+j, top+i)
			if !p.diagonal && *gaps == 0 {
				continue
			}
			count, squares := asm.FillGaps(room.tile[j*tileStride:][:height], room.present[:height], p.weights[top+i:][:height])
			if p.diagonal {
				sums[j*p.stride+lanes] += squares
			}
			if p.survey && count > 0 {
				*gaps = zeroBits(room.present[:height])
			}
		}
		asm.Pack(len(p.columns), height, room.panel, lanes, p.left[top+i:], len(p.weights), 1, nil)
		for j, next := 0, i+height; j < cols; j += 12 { // in pieces, between which the next tile's rows are fetched
			for ; colStride == 1 && next < min(i+2*height, rows) && (next-i-height)*cols < (j+12)*height; next++ {
				asm.Prefetch(x[next*rowStride:][:cols])
			}
			asm.Product(lanes, min(12, cols-j), height, 1, room.panel, lanes, room.tile[j*tileStride:], tileStride, sums[j*p.stride:], p.stride)
		}
	}
}
