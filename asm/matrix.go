package asm

import "math"

// noShift stands in for a nil shift, a block of columns at a time.
var noShift [512]float64

// transposeLead is how far ahead, in elements, Pack prefetches row-major data.
const transposeLead = 768

// Pack copies a matrix into dst, less shift[j] in column j; a nil shift is zero.
// Element (i, j) comes from src[i*rowStride+j*colStride], and one of the two
// strides must be 1. It returns the sum of the squares of the copy.
func Pack(rows, cols int, dst []float64, ldd int, src []float64, rowStride, colStride int, shift []float64) (squares float64) {
	mustHold(dst, rows, cols, ldd)
	mustHoldEither(src, rows, cols, rowStride, colStride)
	if rows == 0 || cols == 0 {
		return 0
	}
	if n := len(noShift); cols > n { // which also keeps each call into assembly short
		squares = Pack(rows, n, dst, ldd, src, rowStride, colStride, shift)
		if shift != nil {
			shift = shift[n:]
		}
		return squares + Pack(rows, cols-n, dst[n*ldd:], ldd, src[n*colStride:], rowStride, colStride, shift)
	}
	if shift == nil {
		shift = noShift[:]
	}
	done, shift := whole(rows), shift[:cols]
	switch {
	case rowStride == 1:
		lead := 0
		if cols <= 16 { // more would push each other out of the first-level cache
			lead = 128
		}
		squares = active.copyColumns(done, cols, dst, ldd, src, colStride, shift, lead)
	case cols == 1:
		done = 0
	default:
		lead := 0
		if rowStride < 2*cols { // the rows are close to one run of memory
			lead = max(Lanes*rowStride, transposeLead)
		}
		squares = active.transpose(done, cols, dst, ldd, src, rowStride, shift, lead)
	}
	if done < rows {
		squares += packGo(rows-done, dst[done:], ldd, src[done*rowStride:], rowStride, colStride, shift)
	}
	return squares
}

func packGo(rows int, dst []float64, ldd int, src []float64, rowStride, colStride int, shift []float64) (squares float64) {
	for j, origin := range shift {
		column, from := dst[j*ldd:][:rows], src[j*colStride:]
		for i := range column {
			column[i] = from[i*rowStride] - origin
			squares += column[i] * column[i]
		}
	}
	return squares
}

func copyColumnsGo(rows, cols int, dst []float64, ldd int, src []float64, lds int, shift []float64, _ int) float64 {
	return packGo(rows, dst, ldd, src, 1, lds, shift[:cols])
}

func transposeGo(rows, cols int, dst []float64, ldd int, src []float64, lds int, shift []float64, _ int) float64 {
	return packGo(rows, dst, ldd, src, lds, 1, shift[:cols])
}

// Measure adds the absolute values in each row i of A to sizes[i], and their
// squares to squares[i].
func Measure(rows, cols int, a []float64, lda int, sizes, squares []float64) {
	mustHold(a, rows, cols, lda)
	mustHold(sizes, rows, 1, 0)
	mustHold(squares, rows, 1, 0)
	done := whole(rows)
	active.measure(done, cols, a, lda, sizes, squares)
	if done < rows && cols > 0 {
		measureGo(rows-done, cols, a[done:], lda, sizes[done:], squares[done:])
	}
}

func measureGo(rows, cols int, a []float64, lda int, sizes, squares []float64) {
	for j := 0; j < cols && rows > 0; j++ {
		for i, v := range a[j*lda:][:rows] {
			sizes[i] += math.Abs(v)
			squares[i] += v * v
		}
	}
}

// Product adds alpha·A·B to C, where A is rows × depth and B is depth × cols.
func Product(rows, cols, depth int, alpha float64, a []float64, lda int, b []float64, ldb int, c []float64, ldc int) {
	mustHold(a, rows, depth, lda)
	mustHold(b, depth, cols, ldb)
	mustHold(c, rows, cols, ldc)
	if cols == 0 || depth == 0 {
		return
	}
	done := whole(rows)
	if cols == 1 {
		active.productByVector(done, cols, depth, alpha, a, lda, b, ldb, c, ldc)
	} else {
		active.product(done, cols, depth, alpha, a, lda, b, ldb, c, ldc)
	}
	if done < rows {
		productGo(rows-done, cols, depth, alpha, a[done:], lda, b, ldb, c[done:], ldc)
	}
}

func productGo(rows, cols, depth int, alpha float64, a []float64, lda int, b []float64, ldb int, c []float64, ldc int) {
	for j := range cols {
		sum, factors := c[j*ldc:][:rows], b[j*ldb:][:depth]
		k := 0
		for ; k+4 <= depth; k += 4 {
			f := factors[k : k+4]
			addFour(sum, a[k*lda:], lda, alpha*f[0], alpha*f[1], alpha*f[2], alpha*f[3])
		}
		for ; k < depth; k++ {
			axpyGo(alpha*factors[k], a[k*lda:][:rows], sum)
		}
	}
}

func productByVectorGo(rows, cols, depth int, alpha float64, a []float64, lda int, b []float64, ldb int, c []float64, ldc int) {
	productGo(rows, cols, depth, alpha, a, lda, b, ldb, c, ldc)
}

// addFour adds a combination of four columns of a to sum.
func addFour(sum, a []float64, lda int, f0, f1, f2, f3 float64) {
	n := len(sum)
	a0, a1, a2, a3 := a[:n], a[lda:][:n], a[2*lda:][:n], a[3*lda:][:n]
	for i := range sum {
		sum[i] += (f0*a0[i] + f1*a1[i]) + (f2*a2[i] + f3*a3[i])
	}
}
