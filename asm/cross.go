package asm

// Cross adds AᵀB to G, which is row-major. B has [Lanes] columns and the stride of A.
// The rows are as for [Gram], and so are the rounding errors.
func Cross(rows, cols int, a, b []float64, lda int, g []float64, ldg int, ahead *Ahead) {
	_ = *ahead
	if rows <= 0 || rows%Lanes != 0 {
		panic("asm: Cross needs whole vectors of rows")
	}
	mustHold(a, rows, cols, lda)
	mustHold(b, rows, stripCols, lda)
	mustHold(g, stripCols, cols, ldg)
	if cols < narrowCols {
		active.gramStripNarrow(rows, cols, a, b, lda, g, ldg, ahead)
	} else {
		active.gramStrip(rows, cols, a, b, lda, g, ldg, ahead)
	}
}

// Runs returns so many runs of memory, which start stride elements apart.
func Runs(src []float64, stride, runs int) Ahead {
	return Ahead{base: &src[0], stride: 8 * stride, runs: runs}
}
