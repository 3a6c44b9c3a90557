package stats_test

import (
	"fmt"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

func BenchmarkRolling(b *testing.B) {
	for _, c := range []struct{ rows, cols, window int }{
		{100_000, 5, 250}, {100_000, 5, 11}, {150_000, 5, 50_001}, {100_000, 1, 60}, {20_000, 20, 500}, {3000, 70, 500},
	} {
		random := testkit.Random(1)
		x, y := testkit.Matrix(random, c.rows, c.cols), testkit.Normals(random, c.rows)
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%dx%d/window=%d/threads=%d", c.rows, c.cols, c.window, threads), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(stats.Rolling(x, y, c.window, stats.Threads(threads)))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(c.rows-c.window+1), "ns/window")
			})
		}
	}
}
