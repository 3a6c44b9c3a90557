package asm

import "math"

// longest bounds one call into assembly, which the collector must wait for.
const longest = 1 << 16

// short slices are done sooner than a kernel starts.
const short = 2 * Lanes

// inRuns calls kernel for runs of whole vectors that cover all of n but a
// remainder, and returns where that starts.
func inRuns(n int, kernel func(lo, hi int)) (rest int) {
	n = whole(n)
	for lo := 0; lo < n; lo += longest {
		kernel(lo, min(lo+longest, n))
	}
	return n
}

func mustMatch(x, y []float64) {
	if len(x) != len(y) {
		panic("asm: slices differ in length")
	}
}

// Prefetch asks the cache for x, which will be read soon.
func Prefetch(x []float64) { active.prefetch(x) }

func prefetchGo([]float64) {}

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) (sum float64) {
	mustMatch(x, y)
	if len(x) < short {
		return dotGo(x, y)
	}
	n := inRuns(len(x), func(lo, hi int) { sum += active.dot(x[lo:hi], y[lo:hi]) })
	return sum + dotGo(x[n:], y[n:])
}

func dotGo(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// SquaredDistance returns Σ (x[i] − y[i])². The two may overlap.
func SquaredDistance(x, y []float64) (sum float64) {
	mustMatch(x, y)
	n := inRuns(len(x), func(lo, hi int) { sum += active.squaredDistance(x[lo:hi], y[lo:hi]) })
	return sum + squaredDistanceGo(x[n:], y[n:])
}

func squaredDistanceGo(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

// Axpy adds a·x to y.
func Axpy(a float64, x, y []float64) {
	mustMatch(x, y)
	if len(x) < short {
		axpyGo(a, x, y)
		return
	}
	n := inRuns(len(x), func(lo, hi int) { active.axpy(a, x[lo:hi], y[lo:hi]) })
	axpyGo(a, x[n:], y[n:])
}

func axpyGo(a float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * v
	}
}

// Rotate replaces x by cos·x + sin·y, and y by cos·y − sin·x.
func Rotate(cos, sin float64, x, y []float64) {
	mustMatch(x, y)
	n := inRuns(len(x), func(lo, hi int) { active.rotate(cos, sin, x[lo:hi], y[lo:hi]) })
	rotateGo(cos, sin, x[n:], y[n:])
}

func rotateGo(cos, sin float64, x, y []float64) {
	y = y[:len(x)]
	for i, u := range x {
		x[i], y[i] = cos*u+sin*y[i], cos*y[i]-sin*u
	}
}

// Extremes returns the least and the greatest element of x that is not NaN, or
// +Inf and −Inf if there is none.
func Extremes(x []float64) (least, greatest float64) {
	least, greatest = extremesGo(x[whole(len(x)):])
	inRuns(len(x), func(lo, hi int) {
		l, g := active.extremes(x[lo:hi])
		least, greatest = min(least, l), max(greatest, g)
	})
	return least, greatest
}

func extremesGo(x []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range x {
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
	}
	return lo, hi
}

// Moments returns the sums of the first four powers of scale·x[i].
func Moments(x []float64, scale float64) (sums [4]float64) {
	momentsGo(x[whole(len(x)):], scale, &sums)
	inRuns(len(x), func(lo, hi int) {
		var part [4]float64
		active.moments(x[lo:hi], scale, &part)
		axpyGo(1, part[:], sums[:])
	})
	return sums
}

func momentsGo(x []float64, scale float64, sums *[4]float64) {
	var s1, s2, s3, s4 float64
	for _, v := range x {
		v *= scale
		square := v * v
		s1, s2, s3, s4 = s1+v, s2+square, s3+square*v, s4+square*square
	}
	*sums = [4]float64{s1, s2, s3, s4}
}

// Roots turns flags, which are 0 for a row to use and NaN for one to drop, into
// factors for [Weigh]: the square root of the weight where it is positive and
// the row is to be used, and 0 elsewhere. It returns how many are not 0.
func Roots(flags, weights []float64) int {
	mustMatch(flags, weights)
	count := 0
	n := inRuns(len(flags), func(lo, hi int) { count += int(active.roots(flags[lo:hi], weights[lo:hi])) })
	return count + int(rootsGo(flags[n:], weights[n:]))
}

func rootsGo(flags, weights []float64) (count float64) {
	for i, flag := range flags {
		flags[i] = 0
		if w := flag + weights[i]; w > 0 {
			flags[i] = math.Sqrt(w)
			count++
		}
	}
	return count
}

// Weigh multiplies each x[i] by factors[i]. Where that is not positive x[i]
// becomes 0, even if it was NaN.
func Weigh(x, factors []float64) {
	mustMatch(x, factors)
	n := inRuns(len(x), func(lo, hi int) { active.weigh(x[lo:hi], factors[lo:hi]) })
	weighGo(x[n:], factors[n:])
}

func weighGo(x, factors []float64) {
	for i, factor := range factors {
		if factor > 0 {
			x[i] *= factor
		} else {
			x[i] = 0
		}
	}
}
