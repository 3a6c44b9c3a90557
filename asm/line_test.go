package asm

import (
	"math"
	"testing"
)

func TestLineSums(t *testing.T) {
	agree(t, 45, func(b *bench, n int) []float64 {
		if n > 40 {
			n = 256 * (n - 39) // several runs
		}
		var s, complete LineSums
		s.Set(b.gappy(n+n/1000), b.gappy(n+n/1000), 2, -3, 0.5, n%2 == 0)
		complete.Set(b.slice(n+n/1000), b.slice(n+n/1000), 2, -3, 0.5, false)
		return []float64{s.N, s.D, s.R, s.DD, s.DR, s.RR, complete.N, complete.D, complete.R, complete.DD, complete.DR, complete.RR}
	})
}

func TestLineSumsSeeEveryInfinity(t *testing.T) {
	for _, set := range available() {
		for i := range 2 * 11 {
			var s LineSums
			points := make([]float64, 2*11)
			points[i], points[(i+11)%22] = math.Inf(-1), math.NaN()
			if withSet(set, func() { s.Set(points[:11], points[11:], 1, 2, 3, false) }); !math.IsInf(s.Peak, 1) {
				t.Errorf("%v, element %d: %+v", set, i, s)
			}
		}
	}
}

// Rounding either y − intercept or slope·x would lose the whole residual.
func TestLineSumsKeepTheResidual(t *testing.T) {
	for _, set := range available() {
		var s LineSums
		if withSet(set, func() { s.Set([]float64{1 + 0x1p-30}, []float64{1 + 0x1p-29}, 0, 0x1p-70, 1+0x1p-30, false) }); s.R != -0x1p-60-0x1p-70 {
			t.Errorf("%v: the residual is %x", set, s.R)
		}
	}
}
