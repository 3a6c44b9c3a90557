package asm

import "math"

// A Precision is that of the products in [Gram].
type Precision int

// In single precision, each element of a tile holds the bits of two float32s, from two
// rows. The same kernels then take twice the rows in the same time.
const (
	Double Precision = iota
	Single
)

// SingleIsFaster reports whether the kernels in use gain by single precision.
func SingleIsFaster() bool { return active != setGo }

// Adding flush and taking it off again leaves a multiple of 2⁻⁶³. No product of two such
// is subnormal, on which some processors are a hundred times slower.
const flush = 0x1p-10

// Pair rounds a matrix to single precision, and packs its rows two to an element of dst.
// Each also moves by up to 2⁻⁶³. [PanelRows] divides rows, and dst may be src.
func Pair(rows, cols int, dst []float64, ldd int, src []float64, lds int) {
	if rows%PanelRows != 0 {
		panic("asm: Pair needs a multiple of PanelRows")
	}
	mustHold(dst, rows/2, cols, ldd)
	mustHold(src, rows, cols, lds)
	active.pair(rows, cols, dst, ldd, src, lds)
}

func pairGo(rows, cols int, dst []float64, ldd int, src []float64, lds int) {
	bits := func(v float64) uint64 { return uint64(math.Float32bits(float32(v + flush - flush))) }
	for j := range cols {
		for i := range rows / 2 {
			dst[j*ldd+i] = math.Float64frombits(bits(src[j*lds+2*i]) | bits(src[j*lds+2*i+1])<<32)
		}
	}
}

func gramCornerSingleGo(rows, cols int, v []float64, ldv int, g []float64, ldg int, _ *Ahead) {
	for i := range cols {
		addPairDots(g[i*ldg:][i:cols], v[i*ldv:][:rows], v[i*ldv:], ldv)
	}
}

func gramStripSingleGo(rows, cols int, v, strip []float64, ldv int, g []float64, ldg int, _ *Ahead) {
	for i := range cols {
		addPairDots(g[i*ldg:][:stripCols], v[i*ldv:][:rows], strip, ldv)
	}
}

// addPairDots is addDots for columns of pairs.
func addPairDots(sums, x, v []float64, ldv int) {
	half := func(pair float64, k int) float64 {
		return float64(math.Float32frombits(uint32(math.Float64bits(pair) >> (32 * k))))
	}
	for j := range sums {
		for i, pair := range x {
			sums[j] += half(pair, 0)*half(v[j*ldv+i], 0) + half(pair, 1)*half(v[j*ldv+i], 1)
		}
	}
}
