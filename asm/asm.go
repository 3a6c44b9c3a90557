// Package asm holds the vector kernels that the rest of qrfit is built on.
//
// Each kernel exists in AVX-512, in AVX2 with FMA, in NEON and in plain Go. The
// best set that the processor has is picked when the program starts, and
// [Kernels] names it. Build with the tag purego to leave the assembly out, or
// run with GODEBUG=cpu.avx512f=off or cpu.avx2=off to step down on amd64.
//
// Most programs need only Kernels. The kernels themselves follow the needs of
// the other packages, and may change in any release.
//
// Matrices are column-major slices with a stride: element (i, j) of a is
// a[i+j*lda]. No kernel needs alignment, though 64 bytes is fastest, and each
// panics if a slice is too short. Outputs must not overlap inputs. Assembly
// cannot be preempted, so give a matrix kernel no more than fits in the cache.
package asm

import "math/bits"

//go:generate go run ./internal/gen

// A set is one implementation of all the kernels.
type set int

const (
	setGo set = iota
	setAVX2
	setAVX512
	setNEON
)

func (s set) String() string { return [...]string{"go", "avx2", "avx512", "neon"}[s] }

var active = available()[0]

// Kernels names the set in use: "avx512", "avx2", "neon" or "go".
func Kernels() string { return active.String() }

// Lanes is the number of rows that the assembly takes at a time. Kernels accept
// other counts unless they say so, but leave the remainder to plain Go.
const Lanes = 8

// RunRows returns the most rows to sum in one run. No lane then adds more than 32
// terms in a row, whose errors would pile up if they were all alike.
func RunRows() int { return runRows[active] }

var runRows = [...]int{setGo: 32, setAVX2: 128, setAVX512: 256, setNEON: 64}

// whole rounds n down to a multiple of Lanes.
func whole(n int) int { return n &^ (Lanes - 1) }

// mustHold panics unless data holds cols columns of the given height and stride.
func mustHold(data []float64, rows, cols, stride int) {
	if rows|cols|stride < 0 || rows > 0 && cols > 0 && !holds(len(data), rows, cols, stride) {
		panic("asm: slice is too short for its shape")
	}
}

// mustHoldEither is mustHold for a matrix in either order, and says which.
func mustHoldEither(data []float64, rows, cols, rowStride, colStride int) (byRows bool) {
	switch {
	case rowStride == 1:
		mustHold(data, rows, cols, colStride)
	case colStride == 1:
		mustHold(data, cols, rows, rowStride)
	default:
		panic("asm: neither stride is 1")
	}
	return rowStride != 1
}

func holds(length, rows, cols, stride int) bool {
	overflow, last := bits.Mul(uint(cols-1), uint(stride))
	return overflow == 0 && rows <= length && last <= uint(length-rows)
}
