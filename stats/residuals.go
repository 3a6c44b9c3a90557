package stats

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
)

// examineResiduals sets the residuals, their tests and the count of dropped rows.
func (a *analysis) examineResiduals(f *Fit) {
	undefine(&f.Omnibus, &f.OmnibusP, &f.JarqueBera, &f.JarqueBeraP, &f.DurbinWatson, &f.Skew, &f.Kurtosis)
	if a.data == nil {
		f.note("Omnibus, Durbin-Watson, Jarque-Bera, skew and kurtosis are unavailable: they need the residuals, which an accumulator does not keep.")
		return
	}
	f.Residuals, f.Fitted = a.model.Residuals(a.estimate, a.data)
	s := a.sumResiduals(f.Residuals, 0)
	a.logWeights, f.weightless = s.logWeights, s.marks
	if f.Dropped = int64(len(f.Residuals)) - f.N - s.weightless; f.Dropped > 0 {
		f.note("Dropped %s with missing values.", count(f.Dropped, "row"))
	}
	if s.weightless > 0 {
		f.note("Left out %s of weight 0.", count(s.weightless, "row"))
	}
	if a.perfect {
		return
	}
	n := float64(f.N)
	f.DurbinWatson = s.changes / s.powers[1]
	squares := s.powers[1] / n
	if mean := s.powers[0] / n; mean*mean > squares/4 { // central moments would cancel
		s = a.sumResiduals(f.Residuals, mean)
	}
	m1, m2, m3, m4 := s.powers[0]/n, s.powers[1]/n, s.powers[2]/n, s.powers[3]/n
	variance := m2 - m1*m1
	if variance <= 1e-28*squares {
		f.note("The residuals are all equal, so their shape is undefined.")
		return
	}
	f.Skew = (m3 - m1*(3*m2-2*m1*m1)) / (variance * math.Sqrt(variance))
	f.Kurtosis = (m4 - m1*(4*m3-m1*(6*m2-3*m1*m1))) / (variance * variance)
	f.JarqueBera = n / 6 * (f.Skew*f.Skew + (f.Kurtosis-3)*(f.Kurtosis-3)/4)
	f.JarqueBeraP = dist.ChiSquareTail(f.JarqueBera, 2)
	if f.N < 8 {
		f.note("The Omnibus test needs 8 observations.")
		return
	}
	skew, kurtosis := skewScore(f.Skew, n), kurtosisScore(f.Kurtosis, n)
	f.Omnibus = skew*skew + kurtosis*kurtosis
	f.OmnibusP = dist.ChiSquareTail(f.Omnibus, 2)
}

// residualSums are sums over the observations' weighted residuals.
type residualSums struct {
	powers     [4]float64 // of their distances from a centre
	changes    float64    // squared, from each to the next
	logWeights float64
	weightless int64  // rows
	marks      []byte // a bit for each row, set for those; nil if there is none
}

func (a *analysis) sumResiduals(residuals []float64, centre float64) (s residualSums) {
	const run = 1024
	var values, roots, changes [run]float64
	m, last := &a.model, math.NaN()
	for first := 0; first < len(residuals); first += run {
		rows := min(run, len(residuals)-first)
		e := values[:rows]
		copy(e, residuals[first:])
		fold.Rescale(e, -m.Unit(m.Response))
		if a.weights != nil {
			s.weigh(e, roots[:rows], a.weights, first, m.Exponent(0))
		}
		if m.N < int64(len(residuals)) {
			e = present(e)
		}
		if len(e) == 0 {
			continue
		}
		if !math.IsNaN(last) {
			s.changes += (e[0] - last) * (e[0] - last)
		}
		last = e[len(e)-1]
		d := changes[:copy(changes[:], e[1:])]
		asm.Axpy(-1, e[:len(d)], d)
		s.changes += asm.Dot(d, d)
		for i := 0; centre != 0 && i < len(e); i++ {
			e[i] -= centre
		}
		sums := asm.Moments(e, 1)
		asm.Axpy(1, sums[:], s.powers[:])
	}
	return s
}

// weigh multiplies e by √w/2^exp, and leaves NaN in rows that are no observations.
func (s *residualSums) weigh(e, roots, allWeights []float64, first, exp int) {
	weights := allWeights[first:][:len(e)]
	clear(roots)
	asm.Axpy(0, e, roots) // NaN where e is
	used := asm.Roots(roots, weights)
	s.logWeights += 2 * solver.SumOfLogs(roots)
	fold.Rescale(roots, -exp)
	asm.Weigh(e, roots)
	for i := 0; used < len(e) && i < len(e); i++ {
		if roots[i] == 0 {
			if e[i] = math.NaN(); weights[i] == 0 {
				s.markWeightless(first+i, len(allWeights))
			}
		}
	}
}

func (s *residualSums) markWeightless(row, rows int) {
	if s.weightless++; s.marks == nil {
		s.marks = make([]byte, rows/8+1)
	}
	s.marks[row/8] |= 1 << (row % 8)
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
