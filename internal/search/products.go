package search

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// products are the diagonal and a few rows of ZᵀWZ over the model's observations,
// where Z is [1 X y] less its shifts, with 0 in each gap.
type products struct {
	search  *Search
	roots   []float64 // √w, and 0 in a row that the model lacks
	shift   []float64
	with    map[int][]float64 // the rows, by column number
	squares []float64         // the diagonal
	peaks   []float64         // the diagonal before any rows were taken out, which sets the rounding

	observed []uint64 // a bit for each row, set if the model has it
	gaps     []uint64 // likewise for the gaps of each column in turn
	anyGap   []uint64 // and for those of any column
}

// newProducts starts with no sums. The shifts come from a sample of the observations.
func newProducts(s *Search, roots []float64, sample []int) *products {
	_, cols := s.Data.Dims()
	p := &products{search: s, roots: roots, shift: make([]float64, cols), with: map[int][]float64{}, squares: make([]float64, cols)}
	if s.Intercept {
		solver.ChooseShifts(p.shift[1:], &s.Data.X, sample)
		solver.ChooseShifts(p.shift[cols-1:], &s.Data.Y, sample)
	}
	for part := range slices.Chunk(roots, 64) {
		p.observed = append(p.observed, nonzero(part))
	}
	p.gaps = make([]uint64, cols*len(p.observed))
	return p
}

// nonzero returns a bit for each of at most 64 numbers.
func nonzero(x []float64) (word uint64) {
	for _, v := range slices.Backward(x) {
		bit := uint64(0)
		if v > 0 {
			bit = 1
		}
		word = word<<1 | bit
	}
	return word
}

// gapsIn returns one word of the set of the model's rows that have a gap in any of the columns.
func (p *products) gapsIn(columns []int, word int) (gaps uint64) {
	for _, column := range columns {
		gaps |= p.gaps[column*len(p.observed)+word]
	}
	return gaps & p.observed[word]
}

// missing counts the model's rows that have a gap in any of the columns.
func (p *products) missing(columns ...int) (n int) {
	for word := range p.observed {
		n += bits.OnesCount64(p.gapsIn(columns, word))
	}
	return n
}

// appendMissing appends those rows.
func (p *products) appendMissing(rows []int, columns ...int) []int {
	for word := range p.observed {
		for gaps := p.gapsIn(columns, word); gaps != 0; gaps &= gaps - 1 {
			rows = append(rows, 64*word+bits.TrailingZeros64(gaps))
		}
	}
	return rows
}

// keep forgets the products of other columns than those given, and reads the data for
// those that are new. The first call also finds the diagonal and the gaps.
func (p *products) keep(columns []int) error {
	spare := make([][]float64, len(columns))
	for column, row := range p.with {
		if !slices.Contains(columns, column) {
			spare = append(spare, row)
			delete(p.with, column)
		}
	}
	columns = slices.DeleteFunc(columns, func(column int) bool { return p.with[column] != nil })
	for k, column := range columns {
		p.with[column] = scratch.Zeros(spare[len(spare)-1-k], len(p.squares))
	}
	job := pass{products: p, data: p.search.Data, columns: columns, survey: p.peaks == nil, diagonal: p.peaks == nil}
	if job.run(p.roots, 1); !job.survey {
		return nil
	}
	p.anyGap = make([]uint64, len(p.observed))
	for gaps := range slices.Chunk(p.gaps, len(p.anyGap)) {
		for word := range gaps {
			p.anyGap[word] |= gaps[word]
		}
	}
	if p.peaks = slices.Clone(p.squares); !fold.Finite(p.peaks) {
		return p.search.Data.FirstBadValue()
	}
	return nil
}

// restrict takes out the rows that have a gap in any of the columns. It fails if they
// are so many, or so heavy, that it is better to start again.
func (p *products) restrict(columns []int) bool {
	data, lost := *p.search.Data, p.appendMissing(nil, columns...)
	rows, _ := data.Dims()
	if len(lost) == 0 || len(lost) > rows/4 {
		return len(lost) == 0
	}
	room, roots := passRooms.Get(), make([]float64, len(lost))
	defer passRooms.Put(room)
	for k, i := range lost {
		roots[k], p.roots[i] = p.roots[i], 0
		p.observed[i/64] &^= 1 << (i % 64)
	}
	data.X, data.Y = *Take(&room.sums, data.X.T(), lost, data.Threads).T(), *Take(&room.left, data.Y.T(), lost, 1).T()
	job := pass{products: p, data: &data, columns: slices.Sorted(maps.Keys(p.with)), diagonal: true}
	job.run(roots, -1)
	return p.squares[0] > p.peaks[0]/16
}

// A pass multiplies some columns of Z by all of them. Each task takes a block of
// the data, and reads it in tiles that are one word of bits high.
type pass struct {
	*products
	data     *solver.Problem
	columns  []int
	diagonal bool // it sums the squares too
	survey   bool // it notes the gaps

	weights []float64
	left    []float64 // W·Z, for the columns
	stride  int       // of the sums: one for each of the columns, then the squares
}

const (
	blockRows = 1024
	blockCols = 252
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
	bands, strips := parallel.Chunks(rows, blockRows, tileRows), parallel.Chunks(cols-2, blockCols, 12)
	room.sums = scratch.Zeros(room.sums, bands.Parts*p.stride*cols)
	total, tasks := room.sums[:p.stride*cols], strips.Parts+1
	parallel.For(bands.Parts*tasks, threads.Workers(passCost(rows, cols)), func(task int) {
		top, bottom := bands.Part(task / tasks)
		block, first := p.data.Y.Slice(top, bottom, 0, 1), cols-1
		if task%tasks < strips.Parts {
			left, right := strips.Part(task % tasks)
			block, first = p.data.X.Slice(top, bottom, left, right), 1+left
		}
		if !p.search.cancelled() {
			p.sumBlock(room.sums[task/tasks*len(total)+first*p.stride:], block, top, first)
		}
	})
	for band := range slices.Chunk(room.sums[len(total):], len(total)) {
		asm.Axpy(1, band, total)
	}
	if p.diagonal {
		total[p.stride-1] = asm.Dot(roots, roots)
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

// sumBlock adds up a block that starts at the given row and column of Z.
func (p *pass) sumBlock(sums []float64, block *mat.Dense, top, first int) {
	const tileStride = tileRows + asm.Lanes
	room, lanes := passRooms.Get(), p.stride-1
	defer passRooms.Put(room)
	room.tile, room.panel = scratch.Aligned(room.tile, tileStride*blockCols), scratch.Aligned(room.panel, lanes*tileRows)
	room.present = scratch.Aligned(room.present, tileRows)
	clear(room.panel)
	rows, cols := block.Dims()
	x, rowStride, colStride := block.Raw()
	for i := 0; i < rows; i += tileRows {
		height, word := min(tileRows, rows-i), (top+i)/tileRows
		asm.Pack(height, cols, room.tile, tileStride, x[i*rowStride:], rowStride, colStride, p.shift[first:])
		for j := range cols {
			gaps := &p.gaps[(first+j)*len(p.observed)+word]
			if !p.diagonal && *gaps == 0 {
				continue
			}
			count, squares := asm.FillGaps(room.tile[j*tileStride:][:height], room.present[:height], p.weights[top+i:][:height])
			if p.diagonal {
				sums[j*p.stride+lanes] += squares
			}
			if p.survey && count > 0 {
				*gaps = ^nonzero(room.present[:height])
			}
		}
		asm.Pack(len(p.columns), height, room.panel, lanes, p.left[top+i:], len(p.weights), 1, nil)
		for j, next := 0, i+height; j < cols; j += 12 {
			for ; colStride == 1 && next < min(i+2*height, rows) && (next-i-height)*cols < (j+12)*height; next++ {
				asm.Prefetch(x[next*rowStride:][:cols])
			}
			asm.Product(lanes, min(12, cols-j), height, 1, room.panel, lanes, room.tile[j*tileStride:], tileStride, sums[j*p.stride:], p.stride)
		}
	}
}
