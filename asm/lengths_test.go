package asm

import "testing"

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
