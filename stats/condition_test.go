package stats_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// Hadamard matrices on both sides of a diagonal one leave its singular values in
// proportion, and round nothing if those have few bits.
func TestConditionNumberOfKnownSpectra(t *testing.T) {
	hadamard := func(i, j int) float64 { return float64(1 - 2*(bits.OnesCount(uint(i&j))%2)) }
	for seed := range testkit.Trials(400) {
		random := testkit.Random(seed)
		n, spread := 1<<random.IntN(7), math.Ldexp(1, []int{-40, -27, -20, -10, 0, 8}[seed%6])
		values := make([]float64, n)
		for k := range values {
			values[k] = 1 + spread*float64(random.IntN(32))
		}
		x := testkit.Build(2*n, n, func(i, j int) (sum float64) {
			for k, value := range values {
				sum += hadamard(i, k) * value * hadamard(k, j)
			}
			return sum
		})
		fit := testkit.Must(stats.OLS(x, testkit.Normals(random, 2*n), stats.NoIntercept()))
		testkit.Close(t, fmt.Sprint("seed ", seed), fit.ConditionNumber, slices.Max(values)/slices.Min(values), 1e-11)
	}
}
