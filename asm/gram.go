package asm

import "math"

const (
	// stripCols columns stay in the first-level cache while those of a band, which
	// stays in the second, pass by them three at a time.
	stripCols = Lanes
	bandCols  = 192
	// narrowCols is where a tile has too few passes to prefetch one run in each.
	narrowCols = 40
)

// GramRows returns the most rows to give [Gram] at once. No lane then sums more than
// a few dozen products in a row, whose errors would pile up if they were all alike.
func GramRows() int { return [...]int{setGo: 48, setAVX2: 128, setAVX512: 256, setNEON: 64}[active] }

// Gram adds columns lo to hi−1 of the upper triangle of AᵀA to G, which is
// row-major. [Lanes] divides rows and, unless lo is 0, hi − lo. How the columns
// are shared among calls changes no bit.
func Gram(rows, lo, hi int, a []float64, lda int, g []float64, ldg int, ahead *Ahead) {
	if _ = *ahead; rows <= 0 || rows%Lanes != 0 || lo < 0 || lo > hi || lo > 0 && (hi-lo)%Lanes != 0 {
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
		active.gramCorner(rows, odd, a, lda, g, ldg, fetch)
		lo = odd
	}
	for top := 0; top < hi; top += bandCols {
		for j := lo; j < hi; j += stripCols {
			strip, above := a[j*lda:], min(j-top, bandCols)
			if above < 0 {
				continue
			}
			if early -= (above + stripCols/2) * stripCols; early <= 0 {
				fetch = ahead
			}
			if hi < narrowCols {
				active.gramStripNarrow(rows, above, a[top*lda:], strip, lda, g[top*ldg+j:], ldg, fetch)
			} else {
				active.gramStrip(rows, above, a[top*lda:], strip, lda, g[top*ldg+j:], ldg, fetch)
			}
			if above < bandCols {
				active.gramCorner(rows, stripCols, strip, lda, g[j*ldg+j:], ldg, fetch)
			}
		}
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

// Eliminate finishes row i of a Cholesky factor, which is row-major and holds the
// finished rows above it. [Lanes] divides cols. It returns the square of the
// diagonal element, and has spoiled the row unless that is positive.
func Eliminate(i, cols int, r []float64, ldr int) (pivot float64) {
	if mustHold(r, cols, i+1, ldr); cols%Lanes != 0 || uint(i) >= uint(cols) {
		panic("asm: Eliminate needs whole vectors that reach the diagonal")
	}
	left, row := whole(i), r[i*ldr:][:cols]
	active.subtractRows(i, cols-left, r[left:], ldr, r[i:])
	pivot = row[i]
	active.scale(1/math.Sqrt(pivot), row[left:])
	for j := left; j < i; j++ {
		row[j] = 0
	}
	return pivot
}

func subtractRowsGo(above, cols int, r []float64, ldr int, factors []float64) {
	for k := range above {
		axpyGo(-factors[k*ldr], r[k*ldr:][:cols], r[above*ldr:])
	}
}

func scaleGo(a float64, x []float64) {
	for i := range x {
		x[i] *= a
	}
}

// Gradient sets r to A·coef, and adds the product of each column j with r to
// sums[j·Lanes:], spread over [Lanes] numbers. Lanes divides rows.
func Gradient(rows, cols int, a []float64, lda int, coef, r, sums []float64) {
	if mustHold(a, rows, cols, lda); rows%Lanes != 0 {
		panic("asm: Gradient needs whole vectors of rows")
	}
	mustHold(coef, cols, 1, 0)
	mustHold(r, rows, 1, 0)
	mustHold(sums, Lanes, cols, Lanes)
	active.gradient(rows, cols, a, lda, coef, r, sums)
}

func gradientGo(rows, cols int, a []float64, lda int, coef, r, sums []float64) {
	clear(r[:rows])
	productGo(rows, 1, cols, 1, a, lda, coef, 0, r, 0)
	for j := range cols {
		sums[j*Lanes] += dotGo(r[:rows], a[j*lda:])
	}
}
