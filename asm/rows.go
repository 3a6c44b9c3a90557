package asm

import "math"

// byColumns checks a matrix whose strides are as in [Pack], and reports whether it is column-major.
func byColumns(rows, cols int, a []float64, rowStride, colStride int) bool {
	if cols == 0 {
		panic("asm: the matrix needs a column")
	}
	return !mustHoldEither(a, rows, cols, rowStride, colStride)
}

// leadAcross returns how far ahead to prefetch a row-major matrix.
func leadAcross(cols, lda int) int {
	if lda >= 2*cols { // the rows are far from one run of memory
		return 0
	}
	return max(Lanes*lda, 2048)
}

// MulVec adds alpha·A·x to y. The strides are as in [Pack], and A has a column.
func MulVec(alpha float64, a []float64, rowStride, colStride int, x, y []float64) {
	rows, cols, done := len(y), len(x), whole(len(y))
	if byColumns(rows, cols, a, rowStride, colStride) {
		active.mulVecDown(done, cols, a, colStride, alpha, x, y)
	} else {
		active.mulVecAcross(done, cols, a, rowStride, alpha, x, y, leadAcross(cols, rowStride))
	}
	if colStride != 1 && done < rows {
		mulVecDownGo(rows-done, cols, a[done:], colStride, alpha, x, y[done:])
	}
	for i := done; colStride == 1 && i < rows; i++ {
		y[i] += alpha * Dot(a[i*rowStride:][:cols], x)
	}
}

func mulVecDownGo(rows, cols int, a []float64, lda int, alpha float64, x, y []float64) {
	if rows > 0 {
		productGo(rows, 1, cols, alpha, a, lda, x, 0, y, 0)
	}
}

func mulVecAcrossGo(rows, cols int, a []float64, lda int, alpha float64, x, y []float64, _ int) {
	for i := 0; i < rows; i += 4 {
		for k, dot := range dotFour(x[:cols], a[i*lda:], lda) {
			y[i+k] += alpha * dot
		}
	}
}

// Affine adds constant + Σⱼ (aᵢⱼ − shift[j])·coef[j] to each sums[i], and the squares of
// the terms of that Σ to squares[i]. A is as in [MulVec].
func Affine(a []float64, rowStride, colStride int, constant float64, shift, coef, sums, squares []float64) {
	mustMatch(shift, coef)
	mustMatch(sums, squares)
	rows, cols, done := len(sums), len(coef), whole(len(sums))
	if byColumns(rows, cols, a, rowStride, colStride) {
		active.affineDown(done, cols, a, colStride, constant, shift, coef, sums, squares)
	} else {
		active.affineAcross(done, cols, a, rowStride, constant, shift, coef, sums, squares, leadAcross(cols, rowStride))
	}
	if done < rows {
		affineGo(a[done*rowStride:], rowStride, colStride, constant, shift, coef, sums[done:], squares[done:])
	}
}

func affineGo(a []float64, rowStride, colStride int, constant float64, shift, coef, sums, squares []float64) {
	for i := range sums {
		sum, square := constant, 0.0
		for j, c := range coef {
			term := (a[i*rowStride+j*colStride] - shift[j]) * c
			sum, square = sum+term, square+term*term
		}
		sums[i] += sum
		squares[i] += square
	}
}

func affineAcrossGo(rows, _ int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64, _ int) {
	affineGo(a, lda, 1, constant, shift, coef, sums[:rows], squares)
}

func affineDownGo(rows, _ int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64) {
	affineGo(a, 1, lda, constant, shift, coef, sums[:rows], squares)
}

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
	if ahead.next, ahead.runs = runs.next+cols*runs.stride, runs.runs-cols; runs.runs <= 0 && rows > 0 {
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
