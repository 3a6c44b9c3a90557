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
		if leaves *= 2; leaves == 128 {
			shortest *= 4
		}
	}
	return parallel.Split{N: rows, Parts: leaves, Unit: 16}
}

// tree folds each leaf into a triangle of its own and merges them pairwise.
func tree(src Source, exp []int, threads parallel.Limit) *Triangle {
	rows, cols := src.Dims()
	g := grove{src, exp, Leaves(rows, cols), threads.Workers(Flops(rows, cols))}
	if g.workers == 1 {
		return g.subtree(0, g.leaves.Parts)
	}
	return parallel.Reduce(g.leaves.Parts, g.workers, g.leaf, g.merge)
}

type grove struct {
	src     Source
	exp     []int
	leaves  parallel.Split
	workers int
}

// subtree is parallel.Reduce for one worker, without its allocations.
func (g grove) subtree(first, n int) *Triangle {
	if n == 1 {
		return g.leaf(first)
	}
	return g.merge(g.subtree(first, n/2), g.subtree(first+n/2, n/2))
}

func (g grove) leaf(i int) *Triangle {
	_, cols := g.src.Dims()
	lo, hi := g.leaves.Part(i)
	t := NewTriangle(cols)
	if hi-lo > 16*cols || hi-lo >= cols && cols <= 32 { // promotion would save next to nothing
		t.Grow(cols)
	}
	chain{into: t, src: g.src, first: lo, tiles: Tiles(hi-lo, cols), exp: g.exp}.run(g.workers / g.leaves.Parts)
	return t
}

func (g grove) merge(left, right *Triangle) *Triangle {
	left.absorb(right, nil, 2*g.workers/g.leaves.Parts)
	right.Release()
	return left
}
