package main

import (
	"fmt"
	"strings"
)

type (
	reg string // a general register
	vec int    // a vector register
)

// A mem is the address base + scale·index + offset, or else an argument.
type mem struct {
	base, index   reg
	scale, offset int
	symbol        string
}

// at addresses element i of the float64s at p.
func at(p reg, i int) mem { return mem{base: p, offset: 8 * i} }

// A shape is what a kernel needs to know of an instruction set.
type shape struct {
	lanes, vectors int
	generals       []reg
	reach          int // how many strided columns one pointer can address
	reflectCols    int // reflect keeps 4 × reflectCols sums in registers
	productVecs    int // product keeps productVecs × productCols
	productCols    int
}

type condition int

const (
	less condition = iota
	equal
	greater
)

// A machine spells operations in one instruction set. Destinations come first.
type machine interface {
	describe() shape

	loadWord(dst reg, src mem)
	storeWord(dst mem, src reg)
	frameAddress(dst reg, offset int)
	set(dst reg, value int)
	move(dst, src reg)
	addReg(dst, src reg)
	addShifted(dst, src reg, bits int) // up to 3
	addConst(dst reg, value int)
	shiftLeft(dst reg, bits int)
	branch(r reg, c condition, value int, label string)
	jump(label string)
	prefetch(m mem)      // into the second-level cache
	prefetchClose(m mem) // into the first
	ret()

	load(dst vec, src mem)
	store(dst mem, src vec)
	loadFirst(n int, dst vec, src mem)  // zeroes the other lanes
	storeFirst(n int, dst mem, src vec) // may spoil src
	loadPairs(dst vec, src []mem)       // two lanes from each address
	broadcast(dst vec, src mem)
	loadFactor(dst vec, src mem) // a number for fmaByFactor alone

	zero(dst vec)
	fill(dst vec, value float64, spare reg)
	copy(dst, src vec)
	add(dst, a, b vec)
	sub(dst, a, b vec)
	mul(dst, a, b vec)
	div(dst, a, b vec)
	sqrt(dst, a vec)
	fma(sum, a, b vec)  // sum += a·b
	fnma(sum, a, b vec) // sum −= a·b
	fmaByFactor(sum, a, factor vec)
	min(best, a vec) // passes over NaN in a
	max(best, a vec)

	// compare sets a mask where a c b, which is false for NaN; keep zeroes the
	// lanes outside it. Only the latest mask may be used.
	compare(mask, a vec, c condition, b vec)
	keep(dst, mask, src vec)

	// deal takes the even or the odd units of a and b. At level 0 a unit is a
	// lane and they alternate; above, it is two lanes and those of a come first.
	deal(level int, odd bool, dst, a, b vec)

	// In single precision each lane holds a pair of numbers.
	storeSingle(dst mem, src vec) // rounds src into half a vector, and spoils it
	addPairs(dst, a, b vec)
	fmaPairs(sum, a, b vec)
	sumPairs(v, spare vec) // leaves the sum of each pair, as a float64
}

// singles is a machine whose sums and products are those of pairs.
type singles struct{ machine }

func (s singles) add(dst, a, b vec) { s.addPairs(dst, a, b) }
func (s singles) fma(sum, a, b vec) { s.fmaPairs(sum, a, b) }

// A listing collects the text of one function.
type listing struct{ strings.Builder }

func (l *listing) emit(format string, args ...any) { fmt.Fprintf(l, "\t"+format+"\n", args...) }
func (l *listing) place(label string)              { fmt.Fprintf(l, "%s:\n", label) }
