package solver

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
)

type route int

const (
	byFold route = iota
	byGram
	byGramLessTrial
)

// chooseRoute predicts the cheapest accurate route from the triangle of a sample.
//
// The closeness of a fit is c = √(‖y‖² + Σ‖bⱼ·xⱼ‖²)/‖r‖, the terms that cancel in y − X·b over what
// they leave. The Gram matrix costs the coefficients K·c roundoffs and RSS c². If either might pass
// gramTolerance, the fit is close, and needs a trial or a pass of refinement.
func (r *Reduction) chooseRoute(limit gramLimit) route {
	k, p := r.guessMagnification(limit.magnification), float64(r.designCols)
	df := float64(r.N) - p
	closeFits := 0
	for j := r.designCols; j < r.Cols; j++ {
		if closeness := r.closeness(j); closeness*max(k, closeness) > gramTolerance/2 {
			closeFits++
		}
	}
	trialCloseness := k * math.Sqrt(p/df) // of the fit to a trial's residuals
	responses, collinear := r.Cols-r.designCols, k > fold.MildMagnification
	affordable := min(r.Cols/16, 1+r.Cols/40) // passes, in the time that the route saves
	switch {
	case k > limit.magnification:
		return byFold
	case collinear && responses > affordable: // each may need a pass, however it fits
		return byFold
	case closeFits > 0 && k*trialCloseness < gramTolerance/2:
		return byGramLessTrial
	case closeFits > affordable:
		return byFold
	}
	return byGram
}

// closeness guesses c for response j from the triangle of a sample, with ‖y‖² in place of the sum.
func (r *Reduction) closeness(j int) float64 {
	inflation, _ := r.Inflation(j)
	return math.Sqrt(2 * inflation * (1 - float64(r.designCols)/float64(r.N)))
}

// guessMagnification guesses K for all the rows from the triangle of a sample. Few rows
// make any columns look collinear, by the factors of a Wishart matrix.
//
// A pair of like columns with a variance inflation factor v has K² ≈ 2v − 1, and a shift away
// from the mean multiplies both by the inflation that is due to the ones.
func (r *Reduction) guessMagnification(limit float64) float64 {
	perRow, squared := 1/float64(r.N), 1.0
	for j := 1; j < r.designCols; j++ {
		byAll, byOnes := r.Inflation(j)
		if pair := 2*byAll*(1-float64(j)*perRow) - byOnes; pair > squared {
			squared = pair
		}
	}
	guess := math.Sqrt(squared) // seldom far below
	if guess > limit || guess < max(fold.MildMagnification, limit/50) {
		return guess // too far from the limit to be worth the power method
	}
	return max(guess, r.Magnification(1, r.designCols, 1)*(1-math.Sqrt(float64(r.designCols)*perRow)))
}
