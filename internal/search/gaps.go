package search

import (
	"math/bits"
	"slices"
)

// A gapMap has a bit for each element of [1 X y], set where it is missing.
type gapMap struct {
	words int // of a column
	bits  []uint64
}

func newGapMap(rows, cols int) gapMap {
	words := (rows + 63) / 64
	return gapMap{words, make([]uint64, words*cols)}
}

// word returns the bits of a column from row top on, which is a multiple of 64.
func (g gapMap) word(column, top int) *uint64 { return &g.bits[column*g.words+top/64] }

// zeroBits returns a bit for each of at most 64 numbers, set if it is 0.
func zeroBits(x []float64) (word uint64) {
	for _, v := range slices.Backward(x) {
		bit := uint64(1)
		if v > 0 {
			bit = 0
		}
		word = word<<1 | bit
	}
	return word
}

// appendRows appends the rows of positive root in which any of the columns is missing,
// and reports whether all of them are missing there.
func (g gapMap) appendRows(rows []int, columns []int, roots []float64) (_ []int, alike bool) {
	alike = true
	for top := 0; top < len(roots); top += 64 {
		some, all := uint64(0), ^uint64(0)
		for _, column := range columns {
			some, all = some|*g.word(column, top), all&*g.word(column, top)
		}
		for ; some != 0; some &= some - 1 {
			if bit := bits.TrailingZeros64(some); roots[top+bit] > 0 {
				rows, alike = append(rows, top+bit), alike && all>>bit&1 == 1
			}
		}
	}
	return rows, alike
}
