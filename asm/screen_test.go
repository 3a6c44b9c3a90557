package asm

import (
	"math"
	"slices"
	"testing"
)

func TestRowTerms(t *testing.T) {
	agree(t, 40, func(b *bench, n int) []float64 {
		RowTerms(b.matrix(n, TermCount, n+1), n+1, b.gappy(n), b.gappy(n), 0.5, 3, 4)
		return nil
	})
}

// signOfRise runs sum, and leaves of each SumRise only what is promised of it.
func signOfRise(cols int, rise func(j int) *float64, sum func()) []float64 {
	for j := range cols {
		*rise(j) = 0
	}
	sum()
	for j := range cols {
		*rise(j) = min(*rise(j), 1)
	}
	return nil
}

func TestGappySums(t *testing.T) {
	agree(t, 35*4, func(b *bench, n int) []float64 {
		rows, cols := n/4, n%4
		x, sums := b.gappy(max((cols-1)*(rows+2)+rows, 0)), b.slice(cols*SumCount)
		return signOfRise(cols, func(j int) *float64 { return &sums[j*SumCount+SumRise] }, func() {
			GappySums(rows, cols, x, rows+2, b.matrix(rows, TermCount, rows+1), rows+1, b.slice(cols), sums)
		})
	})
}

func TestGappyRowSums(t *testing.T) {
	agree(t, 42*4, func(b *bench, n int) []float64 {
		rows, cols := []int{0, 1, 17, 67}[n%4], n/4
		x, sums := b.gappy(max((rows-1)*(cols+2)+cols, 0)), b.matrix(cols, SumCount, cols+3)
		return signOfRise(cols, func(j int) *float64 { return &sums[SumRise*(cols+3)+j] }, func() {
			GappyRowSums(rows, cols, x, cols+2, b.matrix(rows, TermCount, rows+1), rows+1, b.slice(cols), sums, cols+3)
		})
	})
}

func TestGappySumsByHand(t *testing.T) {
	nan := math.NaN()
	terms, sums := make([]float64, 5*TermCount), make([]float64, SumCount)
	RowTerms(terms, 5, []float64{2, 4, nan, 9, 7}, []float64{1, 2, 1, 1, 0}, 1, 1, 1)
	GappySums(5, 1, []float64{12, 15, 8, nan, 3}, 5, terms, 5, []float64{10}, sums)
	if want := []float64{2, 3, 7, 19, 12, 54, 32}; !slices.Equal(sums[:SumRise], want) || sums[SumRise] <= 0 {
		t.Errorf("sums = %v, want %v and a rise", sums, want)
	}
}
