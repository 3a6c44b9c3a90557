package rolling

import (
	"math/bits"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
)

// A blockTree is a segment tree of reductions: those of blocks of rows, of pairs of
// blocks, and so on. Blocks are tall enough for it to take a small part of the data's
// memory.
type blockTree struct {
	data   *solver.Problem
	block  int                  // rows
	levels [][]solver.Reduction // element i of level k has blocks i·2^k to (i+1)·2^k − 1
}

// newBlockTree builds the levels that are of use to windows of the given length.
func newBlockTree(data *solver.Problem, window int) *blockTree {
	rows, cols := data.Dims()
	t := &blockTree{data: data, block: max(1024, 32*cols)}
	workers := data.Threads.Workers(fold.Flops(rows, cols))
	for k := 0; t.block<<k <= window/2; k++ {
		level := make([]solver.Reduction, rows/t.block>>k)
		parallel.For(len(level), workers, func(i int) { t.reduce(&level[i], i*t.block<<k, (i+1)*t.block<<k) })
		t.levels = append(t.levels, level)
	}
	return t
}

var idleReductions scratch.Pool[solver.Reduction]

// reduce makes r the reduction of rows lo to hi−1.
func (t *blockTree) reduce(r *solver.Reduction, lo, hi int) {
	_, cols := t.data.Dims()
	r.Reset(cols)
	first, end := (lo+t.block-1)/t.block, hi/t.block
	if t.levels == nil || first >= end {
		addRows(r, t.data, lo, hi)
		return
	}
	part := idleReductions.Get() // a merge may change its argument's shift
	defer idleReductions.Put(part)
	for i := first; i < end; {
		k := min(bits.TrailingZeros(uint(i)), bits.Len(uint(end-i))-1, len(t.levels)-1)
		part.Copy(&t.levels[k][i>>k])
		r.Merge(part, 1)
		i += 1 << k
	}
	addRows(r, t.data, lo, first*t.block)
	addRows(r, t.data, end*t.block, hi)
}

// addRows adds rows lo to hi−1 of data to r, on one thread.
func addRows(r *solver.Reduction, data *solver.Problem, lo, hi int) {
	if lo >= hi {
		return
	}
	rows := data.Rows(lo, hi)
	rows.Threads = 1
	if r.N > 0 && r.Continue(&rows) {
		return
	}
	part := idleReductions.Get()
	defer idleReductions.Put(part)
	if err := part.Reduce(&rows); err != nil {
		panic(err) // the caller has checked the values
	}
	r.Merge(part, 1)
}
