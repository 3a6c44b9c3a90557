package rolling

import (
	"math/bits"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
)

// A pyramid holds the reductions of blocks of rows, of pairs of blocks, and so
// on. Blocks are tall enough for it to take a small part of the data's memory.
type pyramid struct {
	data   *solver.Problem
	block  int                  // rows
	levels [][]solver.Reduction // element i of level k has blocks i·2^k to (i+1)·2^k − 1
}

// newPyramid builds the levels that are of use to windows of the given length.
func newPyramid(data *solver.Problem, window int) *pyramid {
	rows, cols := data.Dims()
	p := &pyramid{data: data, block: max(longestRun, 32*cols)}
	workers := data.Threads.Workers(fold.Flops(rows, cols))
	for k := 0; p.block<<k <= window/2; k++ {
		level := make([]solver.Reduction, rows/p.block>>k)
		parallel.For(len(level), workers, func(i int) {
			level[i].Reset(cols)
			p.extend(&level[i], i*p.block<<k, (i+1)*p.block<<k)
		})
		p.levels = append(p.levels, level)
	}
	return p
}

// extend adds rows lo to hi−1 to r.
func (p *pyramid) extend(r *solver.Reduction, lo, hi int) {
	first, end := (lo+p.block-1)/p.block, hi/p.block
	if p.levels == nil || first >= end {
		r.Extend(p.data, lo, hi)
		return
	}
	var part solver.Reduction // a merge may change its argument's shift
	for i := first; i < end; {
		k := min(bits.TrailingZeros(uint(i)), bits.Len(uint(end-i))-1, len(p.levels)-1)
		part.Copy(&p.levels[k][i>>k])
		r.Merge(&part, 1)
		i += 1 << k
	}
	r.Extend(p.data, lo, first*p.block)
	r.Extend(p.data, end*p.block, hi)
}
