package asm

import (
	"math"

	"github.com/qrfit/qrfit/internal/wide"
)

// LineSums are sums over the points (x, y) that hold no NaN, of d = x − centre and of the
// residual r = y − intercept − slope·x, which is found in doubled precision.
type LineSums struct {
	N, D, R, DD, DR, RR float64

	// Peak is the largest d² or y² of some points, or a few times that. If it is finite, and
	// DD and RR are, then no point holds Inf, not even beside a NaN.
	Peak float64

	_ float64 // fills a vector, since loads must wait for a masked store
}

var linePadding = func() (p [2 * Lanes]float64) {
	for i := range Lanes {
		p[Lanes+i] = math.NaN()
	}
	return p
}()

// Set sums the points, pairwise if they are many. Gappy says that gaps are to be expected,
// which changes only the speed. Set returns it, or true if it has met one.
func (s *LineSums) Set(x, y []float64, centre, intercept, slope float64, gappy bool) bool {
	mustMatch(x, y)
	if run := RunRows(); len(x) > run {
		var t LineSums
		half := (len(x)/run + 1) / 2 * run
		gappy = s.Set(x[:half], y[:half], centre, intercept, slope, gappy)
		gappy = t.Set(x[half:], y[half:], centre, intercept, slope, gappy)
		*s = LineSums{s.N + t.N, s.D + t.D, s.R + t.R, s.DD + t.DD, s.DR + t.DR, s.RR + t.RR, max(s.Peak, t.Peak), 0}
		return gappy
	}
	if !gappy {
		active.lineSums(x, y, whole(len(x)), centre, intercept, slope, &linePadding, s)
		if !math.IsNaN(s.RR) {
			return false
		}
	}
	active.lineSums(x, y, 0, centre, intercept, slope, &linePadding, s)
	return true
}

func lineSumsGo(x, y []float64, _ int, centre, intercept, slope float64, _ *[16]float64, sums *LineSums) {
	var s LineSums
	for i, v := range y[:len(x)] {
		d, rise, run := x[i]-centre, wide.Sum(v, -intercept), wide.Product(slope, x[i])
		if d*d > s.Peak {
			s.Peak = d * d
		}
		if v*v > s.Peak {
			s.Peak = v * v
		}
		if r := (rise.Hi - run.Hi) + (rise.Lo - run.Lo); !math.IsNaN(r) {
			s.N, s.D, s.R, s.DD, s.DR, s.RR = s.N+1, s.D+d, s.R+r, s.DD+d*d, s.DR+d*r, s.RR+r*r
		}
	}
	*sums = s
}
