package asm

import (
	"math"
	"math/big"
	"testing"
)

func TestPowers(t *testing.T) {
	agree(t, 30*5, func(b *bench, n int) []float64 {
		rows, degree := n/5, n%5
		Powers(degree, b.slice(rows*degree), b.slice(rows*degree), b.gappy(rows), 0.25, 3)
		return nil
	})
}

func TestPowersKeepThirtyDigits(t *testing.T) {
	const rows, degree, scale, shift = 19, 12, 0.125, 0.7
	x, hi, lo := make([]float64, rows), make([]float64, rows*degree), make([]float64, rows*degree)
	for i := range x {
		x[i] = math.Sqrt(float64(i)) / 3
	}
	x[0] = 1e200
	exact := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(400) }
	for _, s := range available() {
		withSet(s, func() { Powers(degree, hi, lo, x, scale, shift) })
		if !math.IsNaN(hi[rows]) {
			t.Errorf("%v: the square of 1e200 is %v", s, hi[rows])
		}
		for i := 1; i < rows; i++ {
			base, power := exact(scale*x[i]), exact(1)
			base.Sub(base, exact(shift))
			for k := i; k < len(hi); k += rows {
				miss := exact(hi[k])
				if miss, _ := miss.Sub(miss, power.Mul(power, base)).Add(miss, exact(lo[k])).Float64(); math.Abs(miss) > 1e-30*math.Abs(hi[k]) {
					t.Errorf("%v: element %d is off by %g", s, k, miss)
				}
			}
		}
	}
}
