package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// Totals are a reduction and what the likelihood needs of its weights.
type Totals struct {
	Reduction
	Weighted   bool    // some observation's weight is not 1
	LogWeights float64 // Σ ln w
}

var idleTotals scratch.Pool[Totals]

func (t *Totals) reduce(p *Problem) error {
	if err := t.Reduce(p); err != nil {
		return err
	}
	_, largest := asm.Extremes(p.Weights)
	t.LogWeights = SumOfLogs(p.Weights)
	t.Weighted = t.LogWeights != 0 || largest > 1
	return nil
}

func (t *Totals) merge(other *Totals, threads parallel.Limit) {
	t.Merge(&other.Reduction, threads)
	t.Weighted, t.LogWeights = t.Weighted || other.Weighted, t.LogWeights+other.LogWeights
}

// SumOfLogs returns Σ ln x over the positive x, which are finite. It multiplies
// mantissas and adds exponents, and takes one logarithm for a run of them.
func SumOfLogs(x []float64) (sum float64) {
	const mantissa, one, run = 1<<52 - 1, 0x3ff << 52, 512
	for lo := 0; lo < len(x); lo += run {
		product, exponent := 1.0, 0
		for _, v := range x[lo:min(lo+run, len(x))] {
			if v < 0x1p-1022 {
				if v <= 0 {
					continue
				}
				v, exponent = v*0x1p64, exponent-64
			}
			bits := math.Float64bits(v)
			product *= math.Float64frombits(bits&mantissa | one)
			exponent += int(bits>>52) - 0x3ff
		}
		fraction, e := math.Frexp(product)
		sum += math.Log(2*fraction) + float64(exponent+e-1)*math.Ln2
	}
	return sum
}
