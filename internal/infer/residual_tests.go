package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

// OmnibusNeeds so many observations.
const OmnibusNeeds = 8

// ResidualTests describe the weighted residuals, in the order of the rows.
type ResidualTests struct {
	DurbinWatson            float64
	Skew, Kurtosis          float64 // NaN, like the tests below, if the residuals are all equal
	JarqueBera, JarqueBeraP float64
	Omnibus, OmnibusP       float64 // D'Agostino and Pearson's K²
}

// ResidualTests returns NaN in all for a perfect fit, and without the rows.
func (r *Regression) ResidualTests() ResidualTests {
	nan := math.NaN()
	s := ResidualTests{nan, nan, nan, nan, nan, nan, nan}
	if r.residuals == nil || r.squares.Residual == 0 {
		return s
	}
	n := float64(r.model.N())
	powers, changes := r.sumResiduals(0)
	s.DurbinWatson = changes / powers[1]
	squares := powers[1] / n
	if mean := powers[0] / n; mean*mean > squares/4 { // central moments would cancel
		powers, _ = r.sumResiduals(mean)
	}
	m1, m2, m3, m4 := powers[0]/n, powers[1]/n, powers[2]/n, powers[3]/n
	variance := m2 - m1*m1
	if variance <= 1e-28*squares {
		return s
	}
	s.Skew = (m3 - m1*(3*m2-2*m1*m1)) / (variance * math.Sqrt(variance))
	s.Kurtosis = (m4 - m1*(4*m3-m1*(6*m2-3*m1*m1))) / (variance * variance)
	s.JarqueBera = n / 6 * (s.Skew*s.Skew + (s.Kurtosis-3)*(s.Kurtosis-3)/4)
	s.JarqueBeraP = math.Exp(-s.JarqueBera / 2) // the tail of χ² with two degrees of freedom
	if n >= OmnibusNeeds {
		skew, kurtosis := skewScore(s.Skew, n), kurtosisScore(s.Kurtosis, n)
		s.Omnibus = skew*skew + kurtosis*kurtosis
		s.OmnibusP = math.Exp(-s.Omnibus / 2)
	}
	return s
}

const run = 1024 // residuals at a time

var idleRuns scratch.Pool[[run]float64]

// sumResiduals sums, over the observations, the first four powers of each weighted
// residual less centre, and the squared changes from each to the next.
func (r *Regression) sumResiduals(centre float64) (powers [4]float64, changes float64) {
	room, last := idleRuns.Get(), math.NaN()
	defer idleRuns.Put(room)
	for first := 0; first < len(r.residuals); first += run {
		e := r.residuals[first:min(first+run, len(r.residuals))]
		if gaps := r.model.N() < int64(len(r.residuals)); gaps || centre != 0 || r.model.Weighted() || r.estimate.Unit() != 0 {
			e = room[:copy(room[:], e)]
			r.estimate.Weigh(e, first)
			if gaps {
				e = present(e)
			}
		}
		if len(e) == 0 {
			continue
		}
		if !math.IsNaN(last) {
			changes += (e[0] - last) * (e[0] - last)
		}
		last = e[len(e)-1]
		changes += asm.SquaredDistance(e[1:], e[:len(e)-1])
		if next := first + run; next+run <= len(r.residuals) { // it comes while the moments are summed
			asm.Prefetch(r.residuals[next:][:run])
		}
		for i := 0; centre != 0 && i < len(e); i++ {
			e[i] -= centre
		}
		for k, sum := range asm.Moments(e, 1) {
			powers[k] += sum
		}
	}
	return powers, changes
}

// present moves the elements that are not NaN to the front, and returns them.
func present(x []float64) []float64 {
	n := 0
	for _, v := range x {
		x[n] = v
		keep := 0 // written so as to compile without a branch
		if v == v {
			keep = 1
		}
		n += keep
	}
	return x[:n]
}

// skewScore is D'Agostino's (1970) normal score for a sample's skewness.
func skewScore(skew, n float64) float64 {
	y := skew * math.Sqrt((n+1)*(n+3)/(6*(n-2)))
	// The kurtosis of the skewness less 3, in a form that does not cancel for large n.
	excess := 36 * (n - 7) * (n*n + 2*n - 5) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
	w := 2 * excess / (math.Sqrt(4+2*excess) + 2) // W² − 1
	return math.Asinh(y*math.Sqrt(w/2)) / math.Sqrt(math.Log1p(w)/2)
}

// kurtosisScore is Anscombe and Glynn's (1983) normal score for a sample's kurtosis.
func kurtosisScore(kurtosis, n float64) float64 {
	mean := 3 * (n - 1) / (n + 1)
	variance := 24 * n * (n - 2) * (n - 3) / ((n + 1) * (n + 1) * (n + 3) * (n + 5))
	skew := 6 * (n*n - 5*n + 2) / ((n + 7) * (n + 9)) * math.Sqrt(6*(n+3)*(n+5)/(n*(n-2)*(n-3)))
	df := 6 + 8/skew*(2/skew+math.Sqrt(1+4/(skew*skew)))
	x := (kurtosis - mean) / math.Sqrt(variance)
	return (1 - 2/(9*df) - math.Cbrt((1-2/df)/(1+x*math.Sqrt(2/(df-4))))) / math.Sqrt(2/(9*df))
}
