package asm

import "math"

const (
	// stripCols columns stay in the first-level cache while those of a band, which
	// stays in the second, pass by them three at a time.
	stripCols = Lanes
	bandCols  = 264
	// narrowCols is where a tile has too few passes to prefetch one run in each.
	narrowCols = 40
)

// Gram adds columns lo to hi−1 of the upper triangle of AᵀA to G, which is
// row-major. [Lanes] divides rows and, unless lo is 0, hi − lo. How the columns
// are shared among calls changes no bit. Errors may pile up beyond [RunRows] rows.
// In single precision, A is what [Pair] gives.
func Gram(p Precision, rows, lo, hi int, a []float64, lda int, g []float64, ldg int, ahead *Ahead) {
	_ = *ahead
	if rows <= 0 || rows%Lanes != 0 || lo < 0 || lo > hi || lo > 0 && (hi-lo)%Lanes != 0 {
		panic("asm: Gram needs whole vectors of rows and of columns")
	}
	mustHold(a, rows, hi, lda)
	mustHold(g, hi, hi, ldg)
	// Only the last passes prefetch, or the tile would push out what they bring.
	early, fetch := hi*hi/2-30*hi, new(Ahead) // in products
	if early <= 0 {
		fetch = ahead
	}
	if odd := (hi - lo) % stripCols; odd > 0 { // in front, where they need no strip
		p.corner(rows, odd, a, lda, g, ldg, fetch)
		lo = odd
	}
	for top := 0; top < hi; top += bandCols {
		for j := lo; j < hi; j += stripCols {
			strip, above := a[j*lda:], min(j-top, bandCols)
			if above < 0 {
				continue
			}
			early -= (above + stripCols/2) * stripCols
			if early <= 0 {
				fetch = ahead
			}
			switch {
			case p == Single:
				active.gramStripSingle(rows, above, a[top*lda:], strip, lda, g[top*ldg+j:], ldg, fetch)
			case hi < narrowCols:
				active.gramStripNarrow(rows, above, a[top*lda:], strip, lda, g[top*ldg+j:], ldg, fetch)
			default:
				active.gramStrip(rows, above, a[top*lda:], strip, lda, g[top*ldg+j:], ldg, fetch)
			}
			if above < bandCols {
				p.corner(rows, stripCols, strip, lda, g[j*ldg+j:], ldg, fetch)
			}
		}
	}
}

func (p Precision) corner(rows, cols int, v []float64, ldv int, g []float64, ldg int, ahead *Ahead) {
	if p == Single {
		active.gramCornerSingle(rows, cols, v, ldv, g, ldg, ahead)
	} else {
		active.gramCorner(rows, cols, v, ldv, g, ldg, ahead)
	}
}

func gramCornerGo(rows, cols int, v []float64, ldv int, g []float64, ldg int, _ *Ahead) {
	for i := range cols {
		addDots(g[i*ldg:][i:cols], v[i*ldv:][:rows], v[i*ldv:], ldv)
	}
}

func gramStripGo(rows, cols int, v, strip []float64, ldv int, g []float64, ldg int, _ *Ahead) {
	for i := range cols {
		addDots(g[i*ldg:][:stripCols], v[i*ldv:][:rows], strip, ldv)
	}
}

func gramStripNarrowGo(rows, cols int, v, strip []float64, ldv int, g []float64, ldg int, _ *Ahead) {
	gramStripGo(rows, cols, v, strip, ldv, g, ldg, nil)
}

// addDots adds to each sums[j] the product of x with column j of v.
func addDots(sums, x, v []float64, ldv int) {
	j := 0
	for ; j+4 <= len(sums); j += 4 {
		for k, dot := range dotFour(x, v[j*ldv:], ldv) {
			sums[j+k] += dot
		}
	}
	for ; j < len(sums); j++ {
		sums[j] += dotGo(x, v[j*ldv:])
	}
}

// Cholesky overwrites the first rows of a symmetric matrix with those of its
// Cholesky factor. They are row-major, with any finite numbers below the diagonal, and
// [Lanes] divides cols. A row whose pivot is not positive becomes zeros.
func Cholesky(rows, cols int, r []float64, ldr int) {
	mustHold(r, cols, rows, ldr)
	if cols%Lanes != 0 || rows > cols {
		panic("asm: Cholesky needs whole vectors that reach the diagonal")
	}
	for top := 0; top < rows; top += Lanes {
		active.cholesky(top, min(Lanes, rows-top), cols-top, r[top:], ldr, &unitStep)
		for i := top; top > 0 && i < min(top+Lanes, rows); i++ {
			clear(r[i*ldr:][:top])
		}
	}
}

var unitStep = [2 * Lanes]float64{Lanes: 1, 1, 1, 1, 1, 1, 1, 1}

func choleskyGo(above, rows, cols int, r []float64, ldr int, _ *[16]float64) {
	for i := range rows {
		row, scale := r[(above+i)*ldr:][:cols], 0.0
		for k := range above + i {
			axpyGo(-r[k*ldr+i], r[k*ldr:][i:cols], row[i:])
		}
		clear(row[:i])
		if row[i] > 0 {
			scale = math.Sqrt(row[i]) * (1 / row[i])
		}
		for j := i; j < cols; j++ {
			row[j] *= scale
		}
	}
}
