package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
)

// A Gram matrix takes half the time in single precision. Its Cholesky factor then has some
// seven digits, and serves only to precondition: each pass over the rows, in double precision,
// multiplies the error of the coefficients by about 2⁻²⁴·K², and by cols times that at worst.
// This is mixed-precision iterative refinement. It pays where a pass costs little beside the
// Gram matrix, and where one or two will do.

// suitsSingle predicts that from a sample, whose triangle r holds.
func (r *Reduction) suitsSingle(sample *gram.Matrix) bool {
	const (
		fewestCols = 160
		twoPasses  = 16  // the magnification up to which they are enough
		closest    = 256 // or the passes would need doubled precision
	)
	return r.Cols >= fewestCols && asm.SingleIsFaster() && inSingleRange(sample, 0x1p60) && !r.needsShiftsBack(sample) &&
		r.closeness(r.Cols-1) <= closest && r.guessMagnification(twoPasses) <= twoPasses
}

// needsShiftsBack reports whether large shifts will have to go back, for want of an anchor. That
// costs digits which only a triangle in double precision restores cheaply.
func (r *Reduction) needsShiftsBack(sample *gram.Matrix) bool {
	if r.Shift[1] == 1 && sample.Squares(1) == 0 {
		return false
	}
	for j, shift := range r.Shift {
		if squares := sample.Squares(j); squares > 0 && shift*shift*sample.Squares(0) > largeShift*largeShift*squares {
			return true
		}
	}
	return false
}

// bearsSingle reports whether each pass is sure to gain a digit, if r is the factor of g.
func (r *Reduction) bearsSingle(g *gram.Matrix) bool {
	return 0x1p-24*r.magnification*r.magnification*float64(r.Cols) <= 1.0/16 && inSingleRange(g, 0x1p70)
}

// worthDouble reports whether a factor that was not confirmed may be in double precision. A
// large magnification is as much as single precision can show, and may stand for any.
func (r *Reduction) worthDouble() bool {
	return r.precision == asm.Single && 0 < r.magnification && r.magnification < 256
}

// inSingleRange reports whether the mean square of each column is 0, or within a factor of 1.
func inSingleRange(g *gram.Matrix, factor float64) bool {
	for j := range g.Cols {
		if mean := g.Squares(j) / float64(g.N); mean != 0 && !(max(mean, 1/mean) <= factor) {
			return false
		}
	}
	return true
}

// coarseness returns the roundoff of the sums behind the triangle, in those of a float64.
func (r *Reduction) coarseness() float64 {
	if r.precision == asm.Single {
		return 1 << (53 - 24)
	}
	return 1
}
