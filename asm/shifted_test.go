package asm

import (
	"slices"
	"testing"
)

// shifted returns case n of a matrix in either order, with or without room between its lines.
func (b *bench) shifted(n int, fill func(length int) []float64) Shifted {
	a := Shifted{Rows: []int{0, 3, 8, 21}[n%4], Cols: n / 8}
	a.RowStride, a.ColStride = a.Cols+n%3, 1
	if n/4%2 == 0 {
		a.RowStride, a.ColStride = 1, a.Rows+n%3
	}
	a.Data, a.Shift = fill(max((a.Rows-1)*a.RowStride+(a.Cols-1)*a.ColStride+1, 0)), b.slice(a.Cols)
	return a
}

func TestAddProduct(t *testing.T) {
	agree(t, 24*8, func(b *bench, n int) []float64 {
		a := b.shifted(n, b.slice)
		var squares []float64
		if n%5 < 3 {
			squares = b.slice(a.Rows)
		}
		a.AddProduct(3, b.slice(a.Cols), b.slice(a.Rows), squares)
		return nil
	})
	sums, squares := []float64{1, 0}, []float64{0, 2}
	a := Shifted{2, 2, []float64{11, 2, 13, -1}, 2, 1, []float64{10, 0}}
	a.AddProduct(5, []float64{2, 3}, sums, squares)
	if !slices.Equal(sums, []float64{14, 8}) || !slices.Equal(squares, []float64{40, 47}) {
		t.Errorf("sums %v, squares %v", sums, squares)
	}
}

func TestAddTransposed(t *testing.T) {
	agree(t, 24*8, func(b *bench, n int) []float64 {
		a := b.shifted(n, b.gappy)
		sums := b.slice(whole(a.Cols + Lanes - 1))
		a.AddTransposed(b.slice(a.Rows), sums)
		clear(sums[a.Cols:])
		return nil
	})
}
