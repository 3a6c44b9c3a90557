package asm

import (
	"math"
	"math/bits"
	"slices"
)

// SetRows is the height of the tile that a [RowSet] describes.
const SetRows = 256

// A RowSet has a bit for each row of a tile.
type RowSet [SetRows / 64]uint64

// Kernels build a set by adding up powers of two, in a number for each markRows rows.
const (
	markRows  = 32
	markCount = SetRows / markRows
)

var rowBits = func() (powers [SetRows]float64) {
	for i := range powers {
		powers[i] = math.Ldexp(1, i%markRows)
	}
	return powers
}()

// unmark sets s from its numbers, which lie step apart.
func (s *RowSet) unmark(marks []float64, step int) {
	for w := range s {
		s[w] = uint64(int64(marks[2*w*step])) | uint64(int64(marks[(2*w+1)*step]))<<markRows
	}
}

// CommonRows counts the rows that are in both a[i] and b[i], over all i.
func CommonRows(a, b []RowSet) (n int) {
	for i := range b[:len(a)] {
		s, t := &a[i], &b[i]
		n += bits.OnesCount64(s[0]&t[0]) + bits.OnesCount64(s[1]&t[1]) + bits.OnesCount64(s[2]&t[2]) + bits.OnesCount64(s[3]&t[3])
	}
	return n
}

// WeighPresent multiplies each x[i] by factors[i], and replaces each NaN by 0. It
// returns the rows that were not NaN, of at most [SetRows].
func WeighPresent(x, factors []float64) (present RowSet) {
	mustMatch(x, factors)
	_ = x[:len(x):min(cap(x), SetRows)]
	var marks [markCount]float64
	n := whole(len(x))
	active.weighPresent(x[:n], factors, rowBits[:], marks[:])
	weighPresentGo(x[n:], factors[n:], rowBits[n:], marks[n/markRows:])
	present.unmark(marks[:], 1)
	return present
}

func weighPresentGo(x, factors, powers, marks []float64) {
	for i, v := range x {
		x[i] = 0
		if !math.IsNaN(v) {
			x[i] = v * factors[i]
			marks[i/markRows] += powers[i]
		}
	}
}

// A RowList picks rows of a row-major table.
type RowList struct {
	starts       []int
	stride, rows int // of the table, as far as the list may reach
}

// Reset empties the list, for a table whose rows are stride apart.
func (l *RowList) Reset(stride int) { *l = RowList{starts: l.starts[:0], stride: stride} }

// Starts returns where each row starts in the table. It is only to be read.
func (l *RowList) Starts() []int { return l.starts }

// Add lists the rows of one tile that are among all and, as present says, in the set or
// not in it. The table must have room for the whole tile.
func (l *RowList) Add(all, set *RowSet, present bool, tile int) {
	if tile < 0 {
		panic("asm: negative tile")
	}
	n, stride, flip := len(l.starts), l.stride, ^uint64(0)
	if present {
		flip = 0
	}
	if all[0]&(set[0]^flip)|all[1]&(set[1]^flip)|all[2]&(set[2]^flip)|all[3]&(set[3]^flip) == 0 {
		return
	}
	starts := slices.Grow(l.starts, SetRows)[:n+SetRows]
	for w := range all {
		word := all[w] & (set[w] ^ flip)
		first, next := tile*SetRows+64*w, n
		for n += bits.OnesCount64(word); ; next += 4 { // some too many cost less than a mispredicted branch
			for k, four := 0, (*[4]int)(starts[next:]); k < 4; k++ {
				four[k] = (first + bits.TrailingZeros64(word)) * stride
				word &= word - 1
			}
			if word == 0 {
				break
			}
		}
	}
	l.starts, l.rows = starts[:n], max(l.rows, (tile+1)*SetRows)
}

// AddPowers adds each listed row of the table to sums, and its squares to squares.
// [Lanes] divides their length.
func (l *RowList) AddPowers(table, sums, squares []float64) {
	mustMatch(sums[:whole(len(sums))], squares)
	mustHold(table, len(squares), l.rows, l.stride)
	active.addPowers(l.starts, table, sums, squares)
}

func addPowersGo(starts []int, table, sums, squares []float64) {
	for _, start := range starts {
		for k, v := range table[start:][:len(squares)] {
			sums[k] += v
			squares[k] += v * v
		}
	}
}

// outerRows rows of a Gram matrix are summed at a time, Lanes columns wide.
const outerRows = 4

// AddGram adds uuᵀ to the upper triangle of G, for the first side elements u of each
// listed row. G is row-major. It and the table have room for a side rounded up to
// [Lanes], and what G has outside the triangle is spoiled.
func (l *RowList) AddGram(side int, table, g []float64, ldg int) {
	padded := whole(side + Lanes - 1)
	mustHold(table, padded, l.rows, l.stride)
	mustHold(g, padded, padded, ldg)
	for i := 0; i < side && len(l.starts) > 0; i += outerRows {
		for j := whole(i); j < side; j += Lanes {
			active.addOuter(l.starts, table[i:], table[j:], g[i*ldg+j:], ldg)
		}
	}
}

func addOuterGo(starts []int, left, right, g []float64, ldg int) {
	for _, start := range starts {
		for i, factor := range left[start:][:outerRows] {
			axpyGo(factor, right[start:][:Lanes], g[i*ldg:])
		}
	}
}
