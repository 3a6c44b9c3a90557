package asm

import "github.com/qrfit/qrfit/internal/wide"

// Powers fills the columns of hi + lo, which are len(x) apart, with t, t², … up to the
// degree, in doubled precision. Here t = scale·x − shift, and scale is a power of two.
// A power that overflows is NaN.
func Powers(degree int, hi, lo, x []float64, scale, shift float64) {
	mustHold(hi, len(x), degree, len(x))
	mustHold(lo, len(x), degree, len(x))
	if degree == 0 {
		return
	}
	n := inRuns(len(x), func(i, j int) { active.powers(degree, hi[i:], lo[i:], len(x), x[i:j], scale, shift) })
	powersGo(degree, hi[n:], lo[n:], len(x), x[n:], scale, shift)
}

func powersGo(degree int, hi, lo []float64, stride int, x []float64, scale, shift float64) {
	for i, v := range x {
		t, power := wide.Sum(float64(scale*v), -shift), wide.Float{Hi: 1}
		for k := range degree {
			power = power.Mul(t)
			hi[i+k*stride], lo[i+k*stride] = power.Hi, power.Lo
		}
	}
}
