package search

import (
	"context"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

const (
	// lookahead columns join the basis in a pass, which then spends about as long
	// on arithmetic as on reading.
	lookahead = 16
	readCost  = 40 // in flops, of an element that comes from memory
)

// growthCost is the work of bringing n columns into a basis, in flops for each
// element of the data: the passes, and Gram–Schmidt at the speed of the cache.
func growthCost(n, cols int) float64 {
	vectors := float64(n)
	return (2+vectors/lookahead)*readCost + 2*vectors + 12*vectors*vectors/float64(cols)
}

// A basis is orthonormal vectors that span some of the columns of
// √w·([1 X y] − shift). It supplies the rows of an incomplete tableau.
type basis struct {
	*solver.Problem
	*solver.Observations
	context context.Context

	vectors [][]float64
	joined  int       // columns, counted in full passes
	inside  []bool    // by column
	outside []float64 // the squared length of each column's part outside, by downdating
	doubt   []float64 // how far that may be off
}

// start returns the tableau in the basis of the ones and y, or nil if a column
// is too large or too small to be squared.
func (b *basis) start(intercept bool) *tableau {
	rows, cols := b.Dims()
	b.inside, b.outside, b.doubt = make([]bool, cols), make([]float64, cols), make([]float64, cols)
	ones, y := b.column(0, make([]float64, rows)), b.column(cols-1, make([]float64, rows))
	moderate := func(square float64) bool { return fold.Moderate(math.Sqrt(square)) }
	if !moderate(sumOfSquares(ones)) || !moderate(sumOfSquares(y)) {
		return nil
	}
	coordinates := b.join([]int{0, cols - 1}, b.outside)
	for j, square := range b.outside {
		if !moderate(square) || !fold.Moderate(math.Abs(b.Shift[j])) {
			return nil
		}
		b.doubt[j] = 1e-12 * square
	}
	for k, row := range coordinates {
		row[cols-1] = asm.Dot(b.vectors[k], y)
	}
	coordinates[0][0] = asm.Dot(b.vectors[0], ones)
	b.downdate(coordinates, []int{0, cols - 1})
	return newTableau(coordinates, b.outside, b.Shift, intercept, b.Threads)
}

// sumOfSquares is NaN rather than 0 if it underflows.
func sumOfSquares(x []float64) float64 {
	sum := asm.Dot(x, x)
	if sum == 0 {
		if lo, hi := asm.Extremes(x); lo != 0 || hi != 0 {
			return math.NaN()
		}
	}
	return sum
}

// grow brings columns inside, and gives t its new rows.
func (b *basis) grow(t *tableau, columns []int) {
	for part := range slices.Chunk(columns, lookahead) {
		b.joined += lookahead
		coordinates := b.join(part, nil)
		b.downdate(coordinates, part)
		for _, row := range coordinates {
			t.appendRow(row)
		}
	}
}

// downdate accounts for the coordinates along the vectors that joined brought.
func (b *basis) downdate(coordinates [][]float64, joined []int) {
	for _, row := range coordinates {
		for j, c := range row {
			if b.inside[j] {
				row[j] = 0
			} else {
				b.outside[j] = max(b.outside[j]-c*c, 0)
			}
		}
	}
	for _, j := range joined {
		b.inside[j], b.outside[j], b.doubt[j] = true, 0, 0
	}
}

// column fills v with column j.
func (b *basis) column(j int, v []float64) []float64 {
	_, cols := b.Dims()
	from, at := &b.X, j-1
	switch j {
	case 0:
		copy(v, b.Roots)
		return v
	case cols - 1:
		from, at = &b.Y, 0
	}
	data, rowStride, colStride := from.Raw()
	asm.Pack(len(v), 1, v, 0, data[at*colStride:], rowStride, colStride, b.Shift[j:])
	asm.Weigh(v, b.Roots)
	return v
}

// join adds vectors for at most lookahead columns, and returns for each the
// coordinates of X along it. If squares is not nil, X's sums of squares go there.
func (b *basis) join(columns []int, squares []float64) [][]float64 {
	rows, _ := b.Dims()
	fresh, n := make([]float64, rows*len(columns)), 0
	workers := b.Threads.Workers(8 * readCost * float64(len(fresh)))
	parallel.For(len(columns), workers, func(k int) { b.column(columns[k], fresh[k*rows:][:rows]) })
	for k := range columns {
		v := fresh[n*rows:][:rows]
		copy(v, fresh[k*rows:])
		if b.orthonormalize(v) {
			b.vectors = append(b.vectors, v)
			n++
		}
	}
	if n == 0 {
		return nil
	}
	return b.project(mat.NewDenseColMajor(rows, n, fresh[:rows*n]), squares)
}

// orthonormalize is Gram–Schmidt, repeated for as long as it cancels. It reports
// false if only rounding is left.
func (b *basis) orthonormalize(v []float64) bool {
	square := asm.Dot(v, v)
	for floor := solver.Roundoff * solver.Roundoff * square; square > floor; {
		for _, q := range b.vectors {
			asm.Axpy(-asm.Dot(q, v), q, v)
		}
		before := square
		if square = asm.Dot(v, v); square > before/2 {
			scale := 1 / math.Sqrt(square)
			for i := range v {
				v[i] *= scale
			}
			return true
		}
	}
	return false
}

// A pass gives each task a block of X, which it reads in tiles.
const (
	blockRows = 1024
	blockCols = 252
	tileRows  = 64
)

type workspace struct{ tile, panel []float64 }

var workspaces scratch.Pool[workspace]

// project returns the rows of qᵀX, with a place for every column of [1 X y].
func (b *basis) project(q *mat.Dense, squares []float64) [][]float64 {
	rows, cols := b.X.Dims()
	_, n := q.Dims()
	stride := (n + asm.Lanes) &^ (asm.Lanes - 1) // with room for a sum of squares
	if squares == nil {
		stride = (n + asm.Lanes - 1) &^ (asm.Lanes - 1)
	}
	bands, strips := parallel.Chunks(rows, blockRows, asm.Lanes), parallel.Chunks(cols, blockCols, 12)
	sums := make([]float64, bands.Parts*stride*cols)
	workers := b.Threads.Workers(float64(rows) * float64(cols) * float64(readCost+2*stride))
	parallel.For(bands.Parts*strips.Parts, workers, func(task int) {
		band := task / strips.Parts
		top, bottom := bands.Part(band)
		left, right := strips.Part(task % strips.Parts)
		if b.context.Err() == nil {
			b.projectBlock(q, top, bottom, left, right, sums[(band*cols+left)*stride:], stride, squares != nil)
		}
	})
	total := sums[:stride*cols]
	for band := 1; band < bands.Parts; band++ {
		asm.Axpy(1, sums[band*len(total):][:len(total)], total)
	}
	coordinates := make([][]float64, n)
	for k := range coordinates {
		coordinates[k] = make([]float64, cols+2)
		for j := range cols {
			coordinates[k][1+j] = total[j*stride+k]
		}
	}
	for j := 0; squares != nil && j < cols; j++ {
		squares[1+j] = total[j*stride+n]
	}
	return coordinates
}

// projectBlock adds qᵀX over a block to sums, and below it the sums of squares if asked.
func (b *basis) projectBlock(q *mat.Dense, top, bottom, left, right int, sums []float64, stride int, squares bool) {
	const tileStride = tileRows + asm.Lanes
	room := workspaces.Get()
	defer workspaces.Put(room)
	room.tile, room.panel = scratch.Aligned(room.tile, tileStride*blockCols), scratch.Aligned(room.panel, stride*tileRows)
	clear(room.panel)
	x, rowStride, colStride := b.X.Raw()
	vectors, _, length := q.Raw()
	_, n := q.Dims()
	weigh := b.Weights != nil || b.N < int64(length)
	for i := top; i < bottom; i += tileRows {
		height := min(tileRows, bottom-i)
		asm.Pack(height, right-left, room.tile, tileStride, x[i*rowStride+left*colStride:], rowStride, colStride, b.Shift[1+left:])
		for j := 0; (weigh || squares) && j < right-left; j++ {
			column := room.tile[j*tileStride:][:height]
			if weigh {
				asm.Weigh(column, b.Roots[i:][:height])
			}
			if squares {
				sums[j*stride+n] += sumOfSquares(column)
			}
		}
		asm.Pack(n, height, room.panel, stride, vectors[i:], length, 1, nil)
		asm.Product(stride, right-left, height, 1, room.panel, stride, room.tile, tileStride, sums, stride)
	}
}
