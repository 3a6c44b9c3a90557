// Package dist computes upper tails and upper quantiles of the normal, t, F and
// chi-square distributions.
//
// Results are right to 1e-12 relative for probabilities down to 1e-300 and for
// one or more degrees of freedom, which may be fractional or infinite. A NaN
// argument, degrees of freedom that are not positive, or a probability outside
// [0, 1] gives NaN. A quantile too large for a float64 is infinite.
//
// All four are cases of F: T² is F(1, df), χ²/df is F(df, ∞), and Z² is F(1, ∞).
package dist

import "math"

// NormalTail returns P(Z > z) for a standard normal Z.
func NormalTail(z float64) float64 {
	return math.Erfc(z/math.Sqrt2) / 2
}

// NormalQuantile returns the z with P(Z > z) = p.
func NormalQuantile(p float64) float64 {
	return TQuantile(p, math.Inf(1))
}

// Beyond farT, where t² is soon to overflow, the tail of T is a pure power of t.
const farT = 1e100

// TTail returns P(T > t) for Student's T with df degrees of freedom.
func TTail(t, df float64) float64 {
	switch {
	case math.IsNaN(t) || !(df > 0):
		return math.NaN()
	case t < 0:
		return 1 - TTail(-t, df)
	case t > farT:
		return TTail(farT, df) * math.Pow(farT/t, df)
	case df >= nearNormalDF && t*t <= df:
		return nearNormalTail(t, min(df, endlessDF))
	}
	return FTail(t*t, 1, df) / 2
}

// TQuantile returns the t with P(T > t) = p.
func TQuantile(p, df float64) float64 {
	if p > 0.5 {
		return -TQuantile(1-p, df)
	}
	t := math.Sqrt(FQuantile(2*p, 1, df))
	if t > farT && p > 0 {
		return farT * math.Pow(TTail(farT, df)/p, 1/df)
	}
	return t
}

// FTail returns P(F > f) for F with df1 degrees of freedom in the numerator and
// df2 in the denominator.
func FTail(f, df1, df2 float64) float64 {
	if math.IsNaN(f) || !(df1 > 0 && df2 > 0) {
		return math.NaN()
	}
	return newFisher(df1, df2).tail(f, f-1)
}

// FQuantile returns the f with P(F > f) = p.
func FQuantile(p, df1, df2 float64) float64 {
	switch {
	case !(p >= 0 && p <= 1 && df1 > 0 && df2 > 0):
		return math.NaN()
	case p > 0.5: // 1/F is F(df2, df1), and 1-p is exact
		return 1 / newFisher(df2, df1).quantile(1-p)
	}
	return newFisher(df1, df2).quantile(p)
}

// ChiSquareTail returns P(χ² > x) for χ² with df degrees of freedom.
func ChiSquareTail(x, df float64) float64 {
	if math.IsNaN(x) || !(df > 0) {
		return math.NaN()
	}
	df = min(df, math.MaxFloat64)
	return newFisher(df, endlessDF).tail(x/df, (x-df)/df)
}

// ChiSquareQuantile returns the x with P(χ² > x) = p.
func ChiSquareQuantile(p, df float64) float64 {
	return min(df, math.MaxFloat64) * FQuantile(p, df, endlessDF)
}
