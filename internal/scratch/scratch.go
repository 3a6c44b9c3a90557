// Package scratch reuses working memory, so that small jobs do not allocate.
package scratch

import (
	"sync"
	"unsafe"
)

// A Pool keeps idle values of T. Its zero value is ready to use.
type Pool[T any] struct{ pool sync.Pool }

// Get returns an idle value as it was left, or a new zero one.
func (p *Pool[T]) Get() *T {
	if v := p.pool.Get(); v != nil {
		return v.(*T)
	}
	return new(T)
}

// Put makes v idle.
func (p *Pool[T]) Put(v *T) { p.pool.Put(v) }

// Zeros returns n zero values, in the memory of old if that has room.
func Zeros[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n)
	}
	old = old[:n]
	clear(old)
	return old
}

// Aligned returns n numbers of any value that start on a cache line, in the
// memory of old if that has room. Old is nil or an earlier result.
func Aligned(old []float64, n int) []float64 {
	if cap(old) >= n {
		return old[:n]
	}
	const line = 64
	fresh := make([]float64, n+line/8-1)
	skip := -uintptr(unsafe.Pointer(&fresh[0])) % line / 8
	return fresh[skip:][:n]
}

// Padded rounds a count of numbers up to whole cache lines, which are the kernels' vectors.
func Padded(n int) int { return (n + 7) &^ 7 }

// Stride pads the rows of a matrix, and keeps neighbouring ones in different cache sets.
func Stride(cols int) int {
	stride := Padded(cols)
	if stride%64 == 0 {
		stride += 8
	}
	return stride
}
