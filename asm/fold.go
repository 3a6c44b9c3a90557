package asm

const (
	// Panel is the number of reflectors that are made and applied together.
	Panel = 4
	// PanelRows divides the number of rows given to [Sweep] and [Reflect].
	PanelRows = 16
)

// A Block is a product of [Panel] reflectors, I − U·Map·Uᵀ. U is the diagonal
// matrix Head on top of a tall panel V.
type Block struct {
	Map  [Panel][Panel]float64
	Head [Panel]float64
}

// Ahead is memory that will be read soon. Each pass that [Sweep], [Reflect] or
// [Gram] makes down a tile asks the cache for more runs of it, each as long as
// the pass. The zero value is no memory.
type Ahead struct {
	base               *float64
	next, stride, runs int // next and stride are in bytes; the runs are never read, and may pass the end of the data
}

// Follow makes a, unless it has runs already, the tile after the one at src[0], in the
// terms of [Pack]. That may lie past len(src), since a view is often one batch of many.
func (a *Ahead) Follow(rows, cols int, src []float64, rowStride, colStride int) {
	switch next := rows * rowStride; {
	case a.runs > 0 || next >= cap(src) || rowStride > 2*cols:
	case rowStride == 1:
		a.base, a.next, a.stride, a.runs = &src[:next+1][next], 0, 8*colStride, cols
	default: // Pack has asked for the start of it
		a.base, a.next, a.stride, a.runs = &src[:next+1][next], 8*transposeLead, 8*rows, rowStride
	}
}

func mustHoldPanel(v []float64, rows, ldv int) {
	if rows <= 0 || rows%PanelRows != 0 {
		panic("asm: rows of a panel must be a positive multiple of PanelRows")
	}
	mustHold(v, rows, Panel, ldv)
}

// Sweep is one pass over a panel. If step > 0 it takes w[c] times column step−1
// from each column c ≥ step. It then sets dots[c] to the product of column step
// with each column c.
func Sweep(step, rows int, v []float64, ldv int, w, dots *[Panel]float64, ahead *Ahead) {
	mustHoldPanel(v, rows, ldv)
	_, _, _ = w[step], dots[step], *ahead
	active.sweep(step, rows, v, ldv, w, dots, ahead)
}

func sweepGo(step, rows int, v []float64, ldv int, w, dots *[4]float64, _ *Ahead) {
	for c := step; step > 0 && c < Panel; c++ {
		axpyGo(-w[c], v[(step-1)*ldv:][:rows], v[c*ldv:][:rows])
	}
	*dots = dotFour(v[step*ldv:][:rows], v, ldv)
}

// dotFour returns the products of x with four columns of v.
func dotFour(x, v []float64, ldv int) [4]float64 {
	var d0, d1, d2, d3 float64
	for len(x) > 0 {
		n := min(len(x), runRows[setGo])
		v0, v1, v2, v3 := v[:n], v[ldv:][:n], v[2*ldv:][:n], v[3*ldv:][:n]
		var s0, s1, s2, s3 float64
		for i, xi := range x[:n] {
			s0, s1, s2, s3 = s0+xi*v0[i], s1+xi*v1[i], s2+xi*v2[i], s3+xi*v3[i]
		}
		d0, d1, d2, d3, x, v = d0+s0, d1+s1, d2+s2, d3+s3, x[n:], v[n:]
	}
	return [4]float64{d0, d1, d2, d3}
}

// Reflect applies a block to the matrix that is R on top of A. R has [Panel]
// rows and, unlike the rest, is row-major. V has the stride of A.
func Reflect(rows, cols int, block *Block, v, a []float64, lda int, r []float64, ldr int, ahead *Ahead) {
	_, _ = *block, *ahead
	mustHoldPanel(v, rows, lda)
	mustHold(a, rows, cols, lda)
	mustHold(r, cols, Panel, ldr)
	active.reflect(rows, cols, block, v, a, lda, r, ldr, ahead)
}

func reflectGo(rows, cols int, block *Block, v, a []float64, lda int, r []float64, ldr int, _ *Ahead) {
	for j := range cols {
		column := a[j*lda:][:rows]
		dots := dotFour(column, v, lda)
		for k, head := range block.Head {
			dots[k] += head * r[k*ldr+j]
		}
		var w [Panel]float64
		for k, head := range block.Head {
			w[k] = dotGo(block.Map[k][:], dots[:])
			r[k*ldr+j] -= head * w[k]
		}
		addFour(column, v, lda, -w[0], -w[1], -w[2], -w[3])
	}
}
