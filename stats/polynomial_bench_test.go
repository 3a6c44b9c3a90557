package stats_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

func BenchmarkPolynomial(b *testing.B) {
	for _, c := range []struct {
		rows, degree       int
		start, span, noise float64
	}{
		{200_000, 3, -1, 2, 1}, {200_000, 3, 0, 10, 1}, {200_000, 3, 0, 10, 1e-4}, {200_000, 3, 1950, 75, 1}, {200_000, 3, 1.79e12, 1e8, 1},
		{200_000, 1, 0, 10, 1}, {200_000, 6, -1, 2, 1}, {200_000, 6, 0, 10, 1}, {200_000, 12, -1, 2, 1}, {30, 3, 0, 10, 1},
	} {
		b.Run(fmt.Sprintf("%d/degree=%d/from=%g/noise=%g", c.rows, c.degree, c.start, c.noise), func(b *testing.B) {
			random := testkit.Random(1)
			x, y := make([]float64, c.rows), testkit.Normals(random, c.rows)
			for i := range x {
				u := random.Float64()
				x[i], y[i] = c.start+c.span*u, math.Exp(u)+c.noise*y[i]
			}
			for b.Loop() {
				testkit.Must(stats.Polynomial(x, y, c.degree, stats.Threads(1)))
			}
		})
	}
}
