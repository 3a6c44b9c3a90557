package dist

import "math"

const (
	// endlessDF stands for infinity: no float64 result can tell them apart.
	endlessDF = 1e100
	// Once both shapes pass hugeShape, the continued fraction needs thousands of
	// terms near the mean, and the saddle point is as accurate.
	hugeShape = 1e9
)

// fisher is the F distribution. Its upper tail at f is the incomplete beta
// function I_x(a, b) at x = a/(a+bf). Nothing here cancels as a grows, so the
// same code gives the limit, the incomplete gamma function Q(b, bf).
type fisher struct {
	a, b   float64 // df2/2 and df1/2
	x0, y0 float64 // x and y = 1-x at f = 1
	peak   float64 // the density of log F at its mode, f = 1
}

func newFisher(df1, df2 float64) fisher {
	a, b := min(df2, endlessDF)/2, min(df1, endlessDF)/2
	x0, y0 := a/(a+b), b/(a+b)
	stirling := stirlingError(a+b) - stirlingError(a) - stirlingError(b)
	return fisher{a, b, x0, y0, math.Sqrt(b*x0/(2*math.Pi)) * math.Exp(stirling)}
}

// A point describes the distribution of log F at one place. The common factor
// exp(-decay) is kept apart, so that the root finder never meets an underflow.
type point struct {
	decay         float64
	tail, density float64 // each to be multiplied by exp(-decay)
	lambda        float64 // a - (a+b)x, the slope of -log density
}

// tail returns P(F > f). The caller supplies excess = f-1, because a narrow
// distribution needs more of its digits than a rounded f holds.
func (d fisher) tail(f, excess float64) float64 {
	switch {
	case f <= 0:
		return 1
	case math.IsInf(f, 1):
		return 0
	}
	pt := d.at(f, excess)
	return min(pt.tail*math.Exp(-pt.decay), 1)
}

// at evaluates the distribution at a positive, finite f = 1+excess.
func (d fisher) at(f, excess float64) point {
	m := d.x0 + d.y0*f
	x, y := d.x0/m, d.y0*f/m
	lambda := d.b * (d.x0 * excess / m)
	decay := d.a*deviance(1, m, -d.y0*excess) + d.b*deviance(f, m, d.x0*excess)

	var tail float64
	switch {
	case min(d.a, d.b) > hugeShape && decay < 1:
		tail = d.saddlePointTail(lambda)
	case lambda > x-y:
		return point{decay, d.peak * betaFraction(d.a, d.b, x, y, lambda), d.peak, lambda}
	default: // the upper tail is above 0.08 for df ≥ 1, so this costs a digit at most
		tail = max(0, 1-d.peak*math.Exp(-decay)*betaFraction(d.b, d.a, y, x, -lambda))
	}
	return point{0, tail, d.peak * math.Exp(-decay), lambda}
}

// betaFraction returns I_x(a, b)·B(a, b)/(xᵃyᵇ), for x below (a+1)/(a+b+2).
// This is the even part of the classical continued fraction, in DiDonato and
// Morris's form, where lambda carries the one difference that would cancel.
// Lentz's method evaluates it as a product; as a series it would lose √a ulps
// near the mean.
func betaFraction(a, b, x, y, lambda float64) float64 {
	// p and q are the growth of the convergents' numerators and denominators.
	p, q := math.Inf(1), a/(a+1)*(lambda+1)
	value := 1 / q
	for n := 1.0; math.Abs(p-q) > 0x1p-51*math.Abs(q); n++ {
		k := x / (a + (2*n - 1))
		w := n * (b - n) * k
		numerator := (a + (n - 1)) * (a + b + (n - 1)) * k * w
		denominator := n + w + (a+n)/(a+2*n+1)*(lambda+1+n*(1+y))
		p, q = denominator+numerator/p, denominator+numerator/q
		value *= p / q
	}
	return value
}

// saddlePointTail is Lugannani and Rice's approximation Φ(-w) + φ(w)(1/u - 1/w)
// near the mean. Writing w² = 2·decay as u²(1+ku) removes the 0/0 at u = 0.
func (d fisher) saddlePointTail(lambda float64) float64 {
	sigma := math.Sqrt(1/d.a + 1/d.b)
	u := lambda * sigma
	k := sigma * (2*(d.y0-d.x0)/3 + u*sigma*(1-3*d.x0*d.y0)/2)
	r := math.Sqrt(1 + k*u)
	w := u * r
	return NormalTail(w) + math.Exp(-w*w/2)/(math.Sqrt2*math.SqrtPi)*k/(r*(1+r))
}

// deviance returns u - log(1+u) for 1+u = v/m, given gap = v-m to full precision.
// An exponent near 700 magnifies every rounding here, so the series, which does
// not cancel, is used far from u = 0. The halves keep v+m from overflowing.
func deviance(v, m, gap float64) float64 {
	u := gap / m
	if u < -0.72 || u > 3 {
		return u - log(v/m)
	}
	s := gap / 2 / (v/2 + m/2) // log(1+u) = 2 atanh s, and u - 2s = us
	sum := 0.0
	for k, power := 5.0, s*s; power > 0x1p-53; k, power = k+2, power*s*s {
		sum += power / k
	}
	return s * (u - 2*s*s*(1.0/3+sum))
}

// stirlingError returns log Γ(a) less Stirling's approximation to it.
func stirlingError(a float64) float64 {
	if a < 12 {
		const logRootTwoPi = 0.918938533204672741780329736406
		logGamma, _ := math.Lgamma(a)
		return logGamma - (a-0.5)*math.Log(a) + a - logRootTwoPi
	}
	r := 1 / (a * a)
	return (1.0/12 - r*(1.0/360-r*(1.0/1260-r*(1.0/1680-r*(1.0/1188-r*(691.0/360360)))))) / a
}

// log is math.Log made right for subnormal x, which the amd64 assembly is not.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}
