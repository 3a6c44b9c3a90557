package fold

import "github.com/qrfit/qrfit/internal/parallel"

// Flops estimates the work of a fold, with reading an element at 40.
func Flops(rows, cols int) float64 { return float64(rows) * float64(cols) * float64(2*cols+40) }

// Leaves cuts rows into a power of two of ranges: enough for many cores, each
// long enough to outweigh its merge, and none so long that rounding errors pile
// up along it and hide a dependent column.
func Leaves(rows, cols int) parallel.Split {
	shortest := max(8*cols, 2048)
	leaves := 1
	for rows/2 >= leaves*shortest {
		leaves *= 2
		if leaves == 128 {
			shortest *= 4
		}
	}
	return parallel.Split{N: rows, Parts: leaves, Unit: 16}
}

// tree folds each leaf into a triangle of its own and merges them pairwise.
func tree(src Source, exp []int, threads parallel.Limit) *Triangle {
	rows, cols := src.Dims()
	q := tsqr{src, exp, Leaves(rows, cols), threads.Workers(Flops(rows, cols))}
	return parallel.Tree(q.leaves.Parts, q.workers, q)
}

// A tsqr is the parallel.Job of a tall and skinny QR.
type tsqr struct {
	src     Source
	exp     []int
	leaves  parallel.Split
	workers int
}

func (q tsqr) Leaf(i int) *Triangle {
	_, cols := q.src.Dims()
	lo, hi := q.leaves.Part(i)
	t := NewTriangle(cols)
	if hi-lo > 16*cols || hi-lo >= cols && cols <= 32 { // promotion would save next to nothing
		t.Grow(cols)
	}
	chain{into: t, src: q.src, first: lo, tiles: Tiles(hi-lo, cols), exp: q.exp}.run(q.workers / q.leaves.Parts)
	return t
}

func (q tsqr) Merge(left, right *Triangle) *Triangle {
	left.absorb(right, nil, 2*q.workers/q.leaves.Parts)
	right.Release()
	return left
}
