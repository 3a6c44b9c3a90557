package asm

import "math"

// ProductSquares adds to squares[i] the sum of squares of row i of A·B + start, where start
// has an element for each column. [Lanes] divides the number of rows. It asks the cache for a
// run of ahead for each column.
func ProductSquares(depth int, a []float64, lda int, b []float64, ldb int, start, squares []float64, ahead *Ahead) {
	rows, cols := len(squares), len(start)
	if rows%Lanes != 0 {
		panic("asm: ProductSquares needs whole vectors of rows")
	}
	mustHold(a, rows, depth, lda)
	mustHold(b, depth, cols, ldb)
	runs := *ahead
	ahead.next, ahead.runs = runs.next+cols*runs.stride, runs.runs-cols
	if runs.runs <= 0 && rows > 0 {
		runs = Ahead{base: &squares[0]} // which is in the cache already
	}
	active.productSquares(rows, cols, depth, a, lda, b, ldb, start, squares, runs.base, runs.next, runs.stride)
}

func productSquaresGo(rows, cols, depth int, a []float64, lda int, b []float64, ldb int, start, squares []float64, _ *float64, _, _ int) {
	var room [8 * Lanes]float64
	for top := 0; top < rows; top += len(room) {
		column := room[:min(len(room), rows-top)]
		for j, origin := range start[:cols] {
			for i := range column {
				column[i] = origin
			}
			if depth > 0 {
				productGo(len(column), 1, depth, 1, a[top:], lda, b[j*ldb:], 0, column, 0)
			}
			for i, v := range column {
				squares[top+i] += v * v
			}
		}
	}
}

// Sqrt replaces each x[i] by its square root.
func Sqrt(x []float64) {
	sqrtGo(x[inRuns(len(x), func(lo, hi int) { active.sqrt(x[lo:hi]) }):])
}

func sqrtGo(x []float64) {
	for i, v := range x {
		x[i] = math.Sqrt(v)
	}
}

// CountBelow returns the number of i for which squares[i] < ratio·sums[i]² + floor, and the
// number for which squares[i] is NaN.
func CountBelow(squares, sums []float64, ratio, floor float64) (below, undefined int) {
	mustMatch(squares, sums)
	n := whole(len(sums))
	head, headNumbers := active.countBelow(squares, sums[:n], ratio, floor)
	tail, tailNumbers := countBelowGo(squares[n:], sums[n:], ratio, floor)
	return int(head + tail), len(sums) - int(headNumbers+tailNumbers)
}

func countBelowGo(squares, sums []float64, ratio, floor float64) (below, numbers float64) {
	for i, sum := range sums {
		if squares[i] < ratio*(sum*sum)+floor {
			below++
		}
		if !math.IsNaN(squares[i]) {
			numbers++
		}
	}
	return below, numbers
}
