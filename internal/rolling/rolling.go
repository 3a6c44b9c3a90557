// Package rolling reduces each moving window of a problem's rows, and never
// takes a row out of a triangle.
//
// A run of successive windows has a core of rows that they all hold. Either
// half of the run has a larger core: the same rows and as many more as the other
// half has windows. Halving again and again thus ends at each single window,
// after two extensions of a triangle for each. A triangle only ever sees rows of
// the windows that it serves, so no other row can change a bit of their results.
//
// Runs have a bounded length, and the first core of each comes from a pyramid of
// triangles, so the work for a window does not grow with its length. Nor do
// chains of merges, whose rounding would hide a dependent column.
package rolling

import (
	"math/bits"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
)

const longestRun = 1024

// A Visitor receives the reduction of the window that ends at row last, and may
// spoil it.
type Visitor func(last int, window *solver.Reduction)

// Each visits every full window of data, which has one response and no value
// that a reduction would refuse. Each goroutine gets a visitor of its own.
func Each(data *solver.Problem, window int, newVisitor func() Visitor) {
	rows, cols := data.Dims()
	windows, run := rows-window+1, min(1<<(bits.Len(uint(window-window/4))-1), longestRun)
	runs := parallel.Chunks(windows, run, run)
	workers := data.Threads.Workers(float64(windows) * float64(cols*cols) * float64(cols+500))
	blocks := newPyramid(data, window)
	shares := parallel.Split{N: runs.Parts, Parts: min(runs.Parts, 16*workers), Unit: 1}
	parallel.For(shares.Parts, workers, func(share int) {
		w := walk{data, window, newVisitor(), make([]solver.Reduction, bits.Len(uint(run)))}
		for i, end := shares.Part(share); i < end; i++ {
			lo, hi := runs.Part(i)
			w.cores[0].Reset(cols)
			blocks.extend(&w.cores[0], hi-1, lo+window)
			w.halve(w.cores, lo, hi)
		}
	})
}

type walk struct {
	data   *solver.Problem
	window int
	visit  Visitor
	cores  []solver.Reduction // one for each depth
}

// halve visits the windows that start at rows lo to hi−1. Their core, which is
// rows hi−1 to lo+window−1, is in cores[0].
func (w *walk) halve(cores []solver.Reduction, lo, hi int) {
	if hi-lo == 1 {
		w.visit(lo+w.window-1, &cores[0])
		return
	}
	mid := lo + 1<<(bits.Len(uint(hi-lo-1))-1)
	cores[1].Copy(&cores[0])
	cores[1].Extend(w.data, mid-1, hi-1)
	w.halve(cores[1:], lo, mid)
	cores[0].Extend(w.data, lo+w.window, mid+w.window)
	w.halve(cores, mid, hi)
}
