package asm

import (
	"math"

	"github.com/qrfit/qrfit/internal/scratch"
)

// ProjectedVectors is the number of vectors that a [Projector] holds.
const ProjectedVectors = 7

// The columns of a Projector's terms. The vectors follow the roots.
const (
	projectedSums = ProjectedVectors + 1
	bitsTerm      = projectedSums
	termStride    = SetRows + Lanes
)

// A Projector multiplies the columns of a tile with gaps by a few vectors, reading
// them in place. Its zero value is ready to use.
type Projector struct {
	rows, vectors       int
	terms, across, last []float64
}

// Load takes a root for each of at most [SetRows] rows, and up to [ProjectedVectors]
// vectors, which are the columns of a table with strides as in [Pack].
func (p *Projector) Load(roots []float64, vectors int, table []float64, rowStride, colStride int) {
	p.terms = scratch.Aligned(p.terms, (bitsTerm+1)*termStride)
	p.rows, p.vectors = copy(p.terms[:SetRows], roots), vectors
	copy(p.terms[bitsTerm*termStride:], rowBits[:len(roots)])
	Pack(p.rows, vectors, p.terms[termStride:bitsTerm*termStride], termStride, table, rowStride, colStride, nil)
}

// Project forms e = root·(x − shift[j]) from each column j of x, with 0 where that is NaN.
// It adds Σ e² and then the products of e with the vectors to sums[j*lds:], and sets
// present[j]. The strides are as in [Pack]. An infinite element leaves Σ e² not finite.
func (p *Projector) Project(x []float64, rowStride, colStride int, shift, sums []float64, lds int, present []RowSet) {
	const lead = 4 // columns between the one that is read and the one that is prefetched
	cols, done := len(shift), 0
	mustHold(sums, 1+p.vectors, cols, lds)
	if rowStride != 1 {
		// Whole vectors of columns are read in place, and the last few transposed.
		done = whole(cols)
		if done > 0 {
			p.projectRows(x, rowStride, shift[:done], sums, lds, present)
		}
		if done == cols {
			return
		}
		p.last = scratch.Aligned(p.last, Lanes*termStride)
		Pack(p.rows, cols-done, p.last, termStride, x[done*colStride:], rowStride, colStride, nil)
		x, colStride = p.last, termStride
	}
	mustHold(x, p.rows, cols-done, colStride)
	for j, n := done, whole(p.rows); j < cols; j++ {
		var out [projectedSums + markCount]float64
		column := x[(j-done)*colStride:][:p.rows]
		active.projectDown(column[:n], lead*colStride, p.terms, shift[j], out[:], out[projectedSums:])
		projectColumn(p.rows-n, column[n:], 1, p.terms[n:], shift[j], out[:], out[projectedSums+n/markRows:], 1)
		p.deliver(out[:], 1, sums[j*lds:], &present[j])
	}
}

func (p *Projector) projectRows(x []float64, ldx int, shift, sums []float64, lds int, present []RowSet) {
	cols, band := len(shift), 16 // rows read side by side, while as many are prefetched
	ld := cols | Lanes           // an odd number of cache lines
	mustHold(x, cols, p.rows, ldx)
	p.across = scratch.Aligned(p.across, (projectedSums+markCount)*ld)
	clear(p.across)
	for i := 0; i < p.rows; i += band {
		active.projectAcross(min(band, p.rows-i), cols, x[i*ldx:], ldx, band*ldx, p.terms[i:], shift, p.across, p.across[(projectedSums+i/markRows)*ld:], ld)
	}
	for j := range cols {
		p.deliver(p.across[j:], ld, sums[j*lds:], &present[j])
	}
}

// deliver takes one column's sums and then its marks, which lie step apart.
func (p *Projector) deliver(from []float64, step int, sums []float64, present *RowSet) {
	for k := range sums[:1+p.vectors] {
		sums[k] += from[k*step]
	}
	present.unmark(from[projectedSums*step:], step)
}

func projectDownGo(x []float64, _ int, terms []float64, shift float64, sums, marks []float64) {
	projectColumn(len(x), x, 1, terms, shift, sums, marks, 1)
}

func projectAcrossGo(rows, cols int, x []float64, ldx, _ int, terms, shift, sums, marks []float64, lds int) {
	for j := range cols {
		projectColumn(rows, x[j:], ldx, terms, shift[j], sums[j:], marks[j:], lds)
	}
}

func projectColumn(rows int, x []float64, step int, terms []float64, shift float64, sums, marks []float64, lds int) {
	for i := range rows {
		if d := x[i*step] - shift; !math.IsNaN(d) {
			e := terms[i] * d
			sums[0] += e * e
			for k := 1; k < projectedSums; k++ {
				sums[k*lds] += e * terms[k*termStride+i]
			}
			marks[i/markRows*lds] += terms[bitsTerm*termStride+i]
		}
	}
}
