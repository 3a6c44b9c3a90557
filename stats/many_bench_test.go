package stats_test

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// 3,000 stocks on five factors.
func BenchmarkOLSMany(b *testing.B) {
	const days, factors, stocks = 1000, 5, 3000
	for _, gaps := range []string{"none", "listed", "scattered"} {
		random := testkit.Random(1)
		x, y := testkit.Matrix(random, days, factors), testkit.Matrix(random, days, stocks)
		y.AddMul(0.4, x, testkit.Matrix(random, factors, stocks))
		for k := range stocks {
			first, last := random.IntN(days/3), days-random.IntN(days/3)
			for i := range days {
				if gaps == "listed" && (i < first || i > last) || gaps == "scattered" && random.IntN(50) == 0 {
					y.Set(i, k, math.NaN())
				}
			}
		}
		byColumns := mat.NewDenseColMajor(days, stocks, testkit.Elements(y.T()))
		run := func(name string, call func()) {
			b.Run(gaps+"/"+name, func(b *testing.B) {
				for b.Loop() {
					call()
				}
			})
		}
		run("rows", func() { testkit.Must(stats.OLSMany(x, y, stats.Threads(1))) })
		run("columns", func() { testkit.Must(stats.OLSMany(x, byColumns, stats.Threads(1))) })
		run("loop", func() {
			for data, _, _ := byColumns.Raw(); len(data) > 0; data = data[days:] {
				testkit.Must(stats.OLS(x, data[:days], stats.Threads(1)))
			}
		})
		if gaps == "none" {
			run("SolveMany", func() { testkit.Must(lsq.SolveMany(x, byColumns, lsq.Threads(1))) })
		}
	}
}
