package lsq_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
)

// The constant comes after the timestamps and an aliased column, or is left out for more
// timestamps. An accumulator cannot refine, and with a heavy row neither can Solve.
func TestTimestampsWithoutAnAnchor(t *testing.T) {
	for seed := range testkit.Trials(60) {
		random := testkit.Random(seed)
		n := 30 + random.IntN(4000>>(seed%2*5))
		x := testkit.Build(n, 5, func(i, j int) float64 {
			last := []float64{1, 0.3, 1.7e9 + float64(random.IntN(n))}[seed%3]
			return []float64{1.7e9 + float64(i), float64(i % 2), random.NormFloat64(), float64(2 * (i % 2)), last}[j]
		})
		y := testkit.Build(n, 1, func(i, _ int) float64 { return 5*x.At(i, 2) + 0.1*float64(i) + random.NormFloat64() }).Col(0)
		w := slices.Repeat([]float64{1}, n)
		w[random.IntN(n)] = math.Pow(10, float64(seed%4*6))
		want, acc := testkit.Exact(x, y, w), lsq.NewAccumulator(5)
		for i := range n {
			if err := acc.AddRow(x.Row(i), y[i], w[i]); err != nil {
				t.Fatal(err)
			}
		}
		testkit.CheckCoef(t, fmt.Sprint("Solve, seed ", seed), testkit.Must(lsq.Solve(x, y, lsq.Weights(w))).Coef, want, 1e-13)
		testkit.CheckCoef(t, fmt.Sprint("accumulator, seed ", seed), testkit.Must(acc.Solve()).Coef, want, 1e-13)
	}
}
