// Package rolling fits each moving window of a problem's rows, and never takes a
// row out of a triangle.
//
// A run of successive windows has a core of rows that they all hold. Either
// half of the run has a larger core: the same rows and as many more as the other
// half has windows. Halving again and again thus ends at each single window,
// after two extensions of a triangle for each. A triangle only ever sees rows of
// the windows that it serves, so no other row can change a bit of their results.
//
// Runs have a bounded length, and the core of a long window comes from a tree of
// triangles, so the work for a window does not grow with its length. Nor do
// chains of merges, whose rounding would hide a dependent column.
//
// Runs are independent, so each lane of a vector takes one. A lane finishes the
// windows that are far from any verdict, and hands the triangles of the others to
// the solver. Lanes hold squares and do not scale them, so windows with extreme
// values are halved again with the solver's reductions. So are very wide ones.
package rolling

import (
	"math/bits"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
)

const (
	longestRun = 256
	// widestInLanes is about where the solver's blocked kernels overtake the lanes.
	widestInLanes = 256
)

// A job is what all the workers share.
type job struct {
	*Fits
	data        *solver.Problem
	rows, cols  int // of [1 X y]
	window, run int
	blocks      *blockTree
	logWeights  func(lo, hi int) float64
}

// Fit fits every full window of data, which has one response and no value that a
// reduction would refuse.
func Fit(data *solver.Problem, window int) *Fits {
	rows, cols := data.Dims()
	j := &job{
		Fits: newFits(data, window), data: data, rows: rows, cols: cols,
		window: window, run: min(1<<(bits.Len(uint(window-window/4))-1), longestRun),
		blocks: newBlockTree(data, window), logWeights: sumsOfLogs(data),
	}
	windows, batch := rows-window+1, j.run
	if cols <= widestInLanes {
		batch *= asm.Lanes
	}
	batches := parallel.Chunks(windows, batch, batch).Parts
	workers := data.Threads.Workers(float64(windows) * float64(cols*cols) * float64(cols+100))
	shares := parallel.Split{N: windows, Parts: min(batches, 16*workers), Unit: batch}
	parallel.For(shares.Parts, workers, func(share int) {
		lo, hi := shares.Part(share)
		if cols <= widestInLanes {
			l := newLanes(j)
			for first := lo; first < hi; first += asm.Lanes * l.run {
				l.fitRuns(first)
			}
			l.release()
		}
		rest := reductions{job: j}
		for first := lo; first < hi; first += j.run {
			rest.fitRun(first)
		}
	})
	return j.Fits
}

// Cores are a stack of triangles, one for each depth of the halving. Rows and windows
// are counted from the start of the run.
type cores interface {
	fork(depth int) // copies that triangle to the next
	extend(depth, lo, hi int)
	finish(depth, first int) // the window that starts at that row
}

// halve finishes the windows that start at rows lo to hi−1, short of end. Their core,
// which is rows hi−1 to lo+window−1, is at the given depth.
func (j *job) halve(c cores, depth, lo, hi, end int) {
	if hi-lo == 1 {
		c.finish(depth, lo)
		return
	}
	mid := (lo + hi) / 2
	c.fork(depth)
	c.extend(depth+1, mid-1, hi-1)
	j.halve(c, depth+1, lo, mid, end)
	if mid < end {
		c.extend(depth, lo+j.window, mid+j.window)
		j.halve(c, depth, mid, hi, end)
	}
}

// depths returns the number of triangles that halving needs.
func (j *job) depths() int { return bits.Len(uint(j.run)) }

// windowsFrom returns the number of windows in the run that starts at row first.
func (j *job) windowsFrom(first int) int { return min(j.run, j.rows-j.window+1-first) }
