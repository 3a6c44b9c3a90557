package asm

import (
	"math"
	"testing"
	"unsafe"
)

// vectors is a slice of numbers that are not round, so that none cancel exactly. Every
// stride-th is a weight, and some of those are 0.
func (b *bench) vectors(n, stride int) []Vector {
	numbers := b.slice(n * Lanes)
	for i := range numbers {
		if numbers[i] = 0.25 + b.random.Float64(); stride > 0 && i/Lanes%stride == 0 {
			numbers[i] *= float64(b.random.IntN(4))
		}
	}
	return unsafe.Slice((*Vector)(unsafe.Pointer(unsafe.SliceData(numbers))), n)
}

// coarsen rounds away the last digits, in which the sets differ.
func coarsen(slices ...[]Vector) []float64 {
	for _, vectors := range slices {
		for i := range vectors {
			for l, v := range vectors[i] {
				vectors[i][l] = float64(float32(v + 0x1p-10))
			}
		}
	}
	return nil
}

func TestAddRows(t *testing.T) {
	agree(t, 23, func(b *bench, n int) []float64 {
		order, count := 2+n/4, n%4
		low, triangle := b.vectors(order, 0), b.vectors(TriangleSize(order), TriangleSize(order))
		rows, room := b.vectors(count*order, order), b.vectors(count*order, 0)
		AddRows(count, low, triangle, rows, room)
		return coarsen(low, triangle, room)
	})
}

func TestRotateRows(t *testing.T) {
	agree(t, 23, func(b *bench, n int) []float64 {
		cols, count := 1+n/4, n%4
		triangle, rows := b.vectors(TriangleSize(cols), 0), b.vectors(count*(cols+1), cols+1)
		RotateRows(count, cols, triangle, rows)
		return coarsen(triangle, rows)
	})
}

func TestSolveTriangle(t *testing.T) {
	agree(t, 15, func(b *bench, n int) []float64 {
		order := 1 + n/2
		fit, room, observations := b.vectors(2*order+1, 0), b.vectors(3*order, 0), &b.vectors(1, 0)[0]
		for l := range observations {
			observations[l] += float64(order)
		}
		SolveTriangle(order, fit, b.vectors(TriangleSize(order), 0), room, observations, n%2 == 0, 0.5)
		clear(room)
		return coarsen(fit)
	})
}

func TestALineInEachLane(t *testing.T) {
	// Twice the weight on x = 2; the row of weight 0 is no observation.
	data := [][3]float64{{1, 1, 1}, {0, 50, 50}, {2, 2, 4}, {1, 3, 3}}
	rows, triangle, low := make([]Vector, 12), make([]Vector, 6), make([]Vector, 3)
	for l := range Lanes {
		triangle[3][l], triangle[5][l] = 1e-100, 1e-100
		for i := range rows {
			rows[i][l] = data[(i/3+l)%4][i%3]
		}
	}
	fit, room := make([]Vector, 7), make([]Vector, 12)
	AddRows(4, low, triangle, rows, room)
	SolveTriangle(3, fit, triangle, room, &low[0], true, 0)
	// The columns' squares are 4, 18 and 42; the rows of R⁻¹ have 9/4 + 1/4, 1/2 + 1/4 and 1/4.
	for k, want := range []float64{4, 2, 4*2.5 + 18*0.75 + 42*0.25, 1, 3, 1, math.Sqrt2} {
		for l, got := range fit[k] {
			if !(math.Abs(got-want) < 1e-14*want) {
				t.Errorf("figure %d of lane %d is %v, want %v", k, l, got, want)
			}
		}
	}
}
