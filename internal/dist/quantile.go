package dist

import "math"

// quantile returns the f with P(F > f) = p, for p in [0, 1/2].
//
// The log of the tail is concave in log f: straight where the tail is a power,
// exponential where it is a gamma tail. Each step solves the exponential that
// matches two derivatives, which suits both and converges cubically.
func (d fisher) quantile(p float64) float64 {
	if p == 0 {
		return math.Inf(1)
	}
	const (
		maxSteps = 100       // a handful suffice for df ≥ 1
		smallest = 0x1p-1022 // only df far below 1 go lower
	)
	logP := log(p)
	f := d.roughQuantile(logP)
	for range maxSteps {
		pt := d.at(f, f-1)
		miss := math.Log(pt.tail) - pt.decay - logP
		if f == math.MaxFloat64 && miss > 0 {
			return math.Inf(1)
		}
		if f == smallest && miss < 0 {
			return 0
		}
		hazard := pt.density / pt.tail
		step := miss / hazard // Newton's
		if bend := max(step*(hazard-pt.lambda), -0.9); bend != 0 {
			step *= math.Log1p(bend) / bend
		}
		f = max(smallest, min(f*math.Exp(step), math.MaxFloat64))
		if math.Abs(miss) < 1e-5 || math.Abs(step) < 1e-15 {
			break
		}
	}
	return f
}

// roughQuantile takes the cube root of F to be normal, with Hastings's
// approximation to the normal quantile.
func (d fisher) roughQuantile(logP float64) float64 {
	r := math.Sqrt(-2 * logP)
	z := r - (2.30753+0.27061*r)/(1+r*(0.99229+0.04481*r))
	root := 1 + z*math.Sqrt(1/d.a+1/d.b)/3
	return root * root * root
}
