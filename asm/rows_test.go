package asm

import (
	"slices"
	"testing"
)

// strided returns case n of a matrix in either order, with or without room between its lines.
func (b *bench) strided(n int) (a []float64, rows, cols, rowStride, colStride int) {
	rows, cols = []int{0, 3, 8, 21}[n%4], 1+n/8
	if rowStride, colStride = cols+n%3, 1; n/4%2 == 0 {
		rowStride, colStride = 1, rows+n%3
	}
	return b.slice(max((rows-1)*rowStride+(cols-1)*colStride+1, 0)), rows, cols, rowStride, colStride
}

func TestMulVec(t *testing.T) {
	agree(t, 23*8, func(b *bench, n int) []float64 {
		a, rows, cols, rowStride, colStride := b.strided(n)
		MulVec(3, a, rowStride, colStride, b.slice(cols), b.slice(rows))
		return nil
	})
}

func TestAffine(t *testing.T) {
	agree(t, 23*8, func(b *bench, n int) []float64 {
		a, rows, cols, rowStride, colStride := b.strided(n)
		factors := b.slice(2 * cols)
		Affine(a, rowStride, colStride, 5, factors[:cols], factors[cols:], b.slice(rows), b.slice(rows))
		return nil
	})
	sums, squares := []float64{1, 0}, []float64{0, 2}
	Affine([]float64{11, 2, 13, -1}, 2, 1, 5, []float64{10, 0}, []float64{2, 3}, sums, squares)
	if !slices.Equal(sums, []float64{14, 8}) || !slices.Equal(squares, []float64{40, 47}) {
		t.Errorf("sums %v, squares %v", sums, squares)
	}
}

func TestCountBelow(t *testing.T) {
	agree(t, 40, func(b *bench, n int) []float64 {
		below, undefined := CountBelow(b.gappy(n), b.gappy(n), 0.25, -1)
		return []float64{float64(below), float64(undefined)}
	})
}

func TestProductSquares(t *testing.T) {
	agree(t, 6*14, func(b *bench, n int) []float64 {
		rows, cols, depth := n%6*Lanes, n/6, n%5
		ProductSquares(depth, b.matrix(rows, depth, rows+1), rows+1, b.matrix(depth, cols, depth+2), depth+2, b.slice(cols), b.slice(rows), new(Ahead))
		return nil
	})
}

func TestSqrt(t *testing.T) {
	agree(t, 20, func(b *bench, n int) []float64 { Sqrt(b.gappy(n)); return nil })
}
