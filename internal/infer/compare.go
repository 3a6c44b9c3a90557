package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
)

// Differs reports whether two fits show, by the norms that they keep, that their
// weights are not the same, or else their observations.
func (s *Solution) Differs(other *Solution) (weights, observations bool) {
	differs := func(k int) bool { return math.Abs(s.fingerprint[k]-other.fingerprint[k]) > 1e-11 }
	return differs(0), differs(1) || differs(2)
}

// Gain returns how far the RSS falls from a smaller fit of the same observations to
// this one, over this one's σ². It is infinite if this one alone is perfect.
func (s *Solution) Gain(smaller *Solution) float64 {
	ratio := fold.Ldexp(smaller.covariance.sigma/s.covariance.sigma, smaller.residualUnit()-s.residualUnit())
	return ratio*ratio*float64(smaller.covariance.df) - float64(s.covariance.df)
}
