package stats_test

import (
	"fmt"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func BenchmarkOLS(b *testing.B) {
	for _, shape := range [][2]int{{300, 2}, {10000, 20}, {100000, 200}, {1000000, 10}, {3000, 1000}} {
		n, p := shape[0], shape[1]
		b.Run(fmt.Sprintf("%dx%d", n, p), func(b *testing.B) {
			random := testkit.Random(1)
			x, y := mat.NewDense(n, p, testkit.Normals(random, n*p)), testkit.Normals(random, n)
			for b.Loop() {
				_ = testkit.Must(stats.OLS(x, y)).Summary()
			}
		})
	}
}
