// Package parallel shares work among goroutines without letting their number
// change any result.
package parallel

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Limit is the most threads that a caller allows. Zero or less is no limit.
type Limit int

// An Option carries a Limit through a public API without showing it.
type Option struct{ limit Limit }

// Option wraps l.
func (l Limit) Option() Option { return Option{l} }

// Last returns the limit in the last of opts, if any.
func Last[O ~struct{ limit Limit }](opts []O) Limit {
	if len(opts) == 0 {
		return 0
	}
	return Option(opts[len(opts)-1]).limit
}

// worthAThread is the least work, in flops, that repays waking a thread.
const worthAThread = 4e6

// Workers returns how many goroutines should share a job of about so many flops.
func (l Limit) Workers(flops float64) int {
	if l == 1 || flops < 2*worthAThread {
		return 1
	}
	workers := runtime.GOMAXPROCS(0)
	if l > 0 {
		workers = min(workers, int(l))
	}
	return int(min(float64(workers), flops/worthAThread))
}

// For calls body for each i below n, starting the calls in order. It waits for
// the calls and not for its helpers, which a busy machine may never have run.
func For(n, workers int, body func(i int)) {
	var next atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(n)
	work := func() {
		done := 0
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(i)
			done++
		}
		if done > 0 { // a WaitGroup takes even Add(0) amiss once it is spent
			unfinished.Add(-done)
		}
	}
	for range min(n, workers) - 1 {
		go work()
	}
	work()
	unfinished.Wait()
}

// Reduce merges leaf(0) to leaf(n−1) pairwise, in a tree that depends on n
// alone. Whoever finishes second of two siblings merges them, so only a few
// values for each worker and level are alive at a time.
func Reduce[T any](n, workers int, leaf func(i int) T, merge func(left, right T) T) (root T) {
	type node struct{ width, first int }
	var lock sync.Mutex
	waiting := map[node]T{}
	For(n, workers, func(first int) {
		value := leaf(first)
		for width := 1; width < n; width *= 2 {
			sibling := node{width, first ^ width}
			if sibling.first >= n {
				continue
			}
			lock.Lock()
			other, ready := waiting[sibling]
			if !ready {
				waiting[node{width, first}] = value
				lock.Unlock()
				return
			}
			delete(waiting, sibling)
			lock.Unlock()
			if sibling.first < first {
				value, other, first = other, value, sibling.first
			}
			value = merge(value, other)
		}
		root = value
	})
	return root
}

// A Job is the two functions of [Reduce].
type Job[T any] interface {
	Leaf(i int) T
	Merge(left, right T) T
}

// Tree is [Reduce] for jobs that may be small: one worker allocates nothing.
func Tree[T any, J Job[T]](n, workers int, job J) T {
	if workers == 1 || n == 1 {
		return subtree(job, 0, n)
	}
	shared := job // only this copy moves to the heap
	return Reduce(n, workers, shared.Leaf, shared.Merge)
}

func subtree[T any, J Job[T]](job J, first, n int) T {
	if n == 1 {
		return job.Leaf(first)
	}
	half := 1 << (bits.Len(uint(n-1)) - 1)
	return job.Merge(subtree(job, first, half), subtree(job, first+half, n-half))
}

// A Split divides n items into nearly equal parts.
type Split struct{ N, Parts, Unit int }

// Chunks splits n items into the fewest parts of at most size, a multiple of unit.
func Chunks(n, size, unit int) Split { return Split{n, (n + size - 1) / size, unit} }

// Part returns the range of part i, which starts at a multiple of Unit.
func (s Split) Part(i int) (lo, hi int) {
	if s.Parts == 1 { // the divisions would show in a small fit
		return 0, s.N
	}
	units, parts := int64((s.N+s.Unit-1)/s.Unit), int64(s.Parts)
	return int(units*int64(i)/parts) * s.Unit, min(s.N, int(units*int64(i+1)/parts)*s.Unit)
}
