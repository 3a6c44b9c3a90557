package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A Gram matrix takes half the time in single precision. Its Cholesky factor then has some
// seven digits, and serves only to precondition: each pass over the rows, in double precision,
// multiplies the error of the coefficients by about 2⁻²⁴·K², and by cols times that at worst.
// This is mixed-precision iterative refinement. It pays where a pass costs little beside the
// Gram matrix, and where few are needed.

// singleSquares bounds the mean square of a column from above, and its reciprocal from below. No
// sum then overflows, and what asm.Pair flushes to 0 is less than a roundoff of the column.
const singleSquares = 0x1p70

// suitsSingle predicts from a sample, whose triangle r holds, that single precision will pay.
func (r *Reduction) suitsSingle(sample *gram.Matrix) bool {
	const (
		fewestCols = 160
		fewPasses  = 16   // the magnification up to which two are enough as a rule
		closest    = 256  // or the passes would need doubled precision
		margin     = 1024 // for the rows that the sample lacks
	)
	return r.Cols >= fewestCols && asm.SingleIsFaster() && inRange(sample, singleSquares/margin) && !r.needsShiftsBack(sample) &&
		r.closeness(r.Cols-1) <= closest && r.guessMagnification(fewPasses) <= fewPasses
}

// needsShiftsBack reports whether large shifts will have to go back, for want of an anchor. That
// costs digits which only a triangle in double precision restores cheaply.
func (r *Reduction) needsShiftsBack(sample *gram.Matrix) bool {
	if startsWithOnes := r.Shift[1] == 1 && sample.Squares(1) == 0; startsWithOnes {
		return false
	}
	for j, shift := range r.Shift {
		if squares := sample.Squares(j); squares > 0 && shift*shift*sample.Squares(0) > largeShift*largeShift*squares {
			return true
		}
	}
	return false
}

// bearsSingle reports whether each pass should gain a digit even at worst, if r is the factor of g.
func (r *Reduction) bearsSingle(g *gram.Matrix) bool {
	return r.coarseness()*verdict.Roundoff*r.magnification*r.magnification*float64(r.Cols) <= 1.0/16 && inRange(g, singleSquares)
}

// worthDouble reports whether sums in double precision might be confirmed where those in single
// were not. That is unlikely if they had no factor, which leaves a magnification of 0, or one
// that their own rounding could have set.
func (r *Reduction) worthDouble() bool {
	const resolved = 256 // 2⁻²⁴·K²·cols is then about 1
	return r.precision == asm.Single && 0 < r.magnification && r.magnification < resolved
}

// inRange reports whether the mean square of each column is 0, or between 1/limit and limit.
func inRange(g *gram.Matrix, limit float64) bool {
	for j := range g.Cols {
		if mean := g.Squares(j) / float64(g.N); mean != 0 && !(max(mean, 1/mean) <= limit) {
			return false
		}
	}
	return true
}
