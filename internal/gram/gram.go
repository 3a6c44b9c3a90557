// Package gram sums the Gram matrix AᵀA of rows that arrive in tiles.
//
// Tiles are summed in turn along a leaf of rows, and the leaves pairwise. The
// cuts depend on the shape alone, so threads change no bit, and the rounding
// error of element (i, j) stays a few ε·‖aᵢ‖·‖aⱼ‖ for any number of rows.
//
// Callers with a mat.Dense use mat.Mul, and those with a fold.Source fold.Gram.
package gram

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A Matrix is the upper triangle of AᵀA.
type Matrix struct {
	Data         []float64 // row-major, zero below the diagonal
	Cols, Stride int
	N            int64 // observations, if the source counts them

	precision asm.Precision
	workers   int // for one tile
}

var idle scratch.Pool[Matrix]

// Release offers g's memory for reuse. It is optional.
func (g *Matrix) Release() { idle.Put(g) }

// Row returns row i, with its zeros.
func (g *Matrix) Row(i int) []float64 { return g.Data[i*g.Stride:][:g.Cols] }

// At returns an element from either side of the diagonal.
func (g *Matrix) At(i, j int) float64 { return g.Row(min(i, j))[max(i, j)] }

// Squares returns the sum of squares of column j.
func (g *Matrix) Squares(j int) float64 { return g.Data[j*g.Stride+j] }

// A Source supplies the rows of A. Its methods may be called concurrently.
type Source interface {
	Dims() (rows, cols int)
	// AddTiles calls g.Add for each tile in turn. They count from row first.
	AddTiles(g *Matrix, first int, tiles parallel.Split)
}

// Sum returns the Gram matrix of src. P is the precision within a tile; the tiles add up in double.
func Sum[S Source](src S, p asm.Precision, threads parallel.Limit) *Matrix {
	rows, cols := src.Dims()
	height := tileRows(rows, cols, p)
	leaves, workers := cut(rows, cols, height), threads.Workers(flops(rows, cols))
	return parallel.Tree(leaves.Parts, workers, job[S]{src, p, height, leaves, (workers + leaves.Parts - 1) / leaves.Parts})
}

// flops estimates the work, with reading an element at 20.
func flops(rows, cols int) float64 { return float64(rows) * float64(cols) * float64(cols+20) }

// cut halves the leaves while they have so many tiles that errors would pile up, or are
// too few for the cores. But each must outweigh its own matrix.
func cut(rows, cols, height int) parallel.Split {
	const tiles, cores, worthSharing = 48, 16, 4e6
	parts := 1
	for leaf := rows; leaf > 16*cols; leaf, parts = leaf/2, 2*parts {
		if leaf <= tiles*height && (parts >= cores || flops(leaf, cols) < worthSharing) {
			break
		}
	}
	return parallel.Split{N: rows, Parts: parts, Unit: tileUnit}
}

const tileUnit = asm.PanelRows

// tileRows returns the height of a tile. Tall ones spread the cost of adding up the lanes, of
// which single precision has twice as many. But the widest vectors multiply narrow data as fast
// as it comes from memory, and short tiles keep the two in step and in the first-level cache.
func tileRows(rows, cols int, p asm.Precision) int {
	const short, tallest = 128, 256
	tall := asm.RunRows()
	if p == asm.Single {
		tall = min(2*tall, tallest)
	}
	if tall <= short || cols > 56 || rows <= 2048 || cols <= 8 && rows <= 100_000 {
		return tall
	}
	return min(max(3400/max(cols, 1)/tileUnit*tileUnit, 64), short)
}

type job[S Source] struct {
	src       S
	precision asm.Precision
	height    int // of a tile
	leaves    parallel.Split
	workers   int // for one leaf
}

func (j job[S]) Leaf(i int) *Matrix {
	_, cols := j.src.Dims()
	g, stride := idle.Get(), scratch.Stride(cols)
	*g = Matrix{Data: scratch.Aligned(g.Data, cols*stride), Cols: cols, Stride: stride, precision: j.precision, workers: j.workers}
	clear(g.Data)
	lo, hi := j.leaves.Part(i)
	j.src.AddTiles(g, lo, parallel.Chunks(hi-lo, j.height, tileUnit))
	return g
}

func (job[S]) Merge(left, right *Matrix) *Matrix {
	left.Include(right)
	right.Release()
	return left
}

// Include adds the rows of other.
func (g *Matrix) Include(other *Matrix) {
	g.N += other.N
	if g.Cols < 64 {
		asm.Axpy(1, other.Data, g.Data)
		return
	}
	for i := range g.Cols {
		lo, hi := i*g.Stride+i&^(asm.Lanes-1), (i+1)*g.Stride
		asm.Axpy(1, other.Data[lo:hi], g.Data[lo:hi])
	}
}

// Add adds a column-major tile, padded with zeros to a multiple of asm.Lanes rows,
// and meanwhile prefetches what is ahead. In single precision it overwrites the
// tile, whose rows asm.PanelRows must divide.
func (g *Matrix) Add(rows int, tile []float64, stride int, ahead asm.Ahead) {
	if g.precision == asm.Single {
		halved := rows/2 | asm.Lanes // an odd number of cache lines
		asm.Pair(rows, g.Cols, tile, halved, tile, stride)
		rows, stride = rows/2, halved
	}
	g.multiply(rows, tile, stride, ahead)
}

func (g *Matrix) multiply(rows int, tile []float64, stride int, ahead asm.Ahead) {
	const share = 8 * asm.Lanes // columns that are worth handing to a thread
	if g.workers == 1 || g.Cols < 4*share {
		asm.Gram(g.precision, rows, 0, g.Cols, tile, stride, g.Data, g.Stride, &ahead)
		return
	}
	parallel.For((g.Cols+share-1)/share, g.workers, func(i int) {
		hi := g.Cols - i*share // the longest columns first
		asm.Gram(g.precision, rows, max(hi-share, 0), hi, tile, stride, g.Data, g.Stride, new(asm.Ahead))
	})
}
