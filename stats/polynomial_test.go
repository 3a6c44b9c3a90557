package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// Here the expansion into powers of x cancels all but the noise of a close fit.
func TestLongPolynomialsKeepTheirDigits(t *testing.T) {
	const rows = 3001
	for _, c := range []struct {
		degree       int
		start, noise float64
	}{{1, 1.79e12, 1}, {3, 1950, 1}, {3, 1950, 1e-9}, {4, 9000, 1e-3}, {7, -30, 1}, {8, 0, 1e-6}} {
		x, y := make([]float64, rows), testkit.Normals(testkit.Random(c.degree), rows)
		for i := range x {
			x[i] = c.start + float64(i*7%75) // whose powers are exact
			y[i] = x[i]/3 + c.noise*y[i]
		}
		design := testkit.Build(rows, c.degree+1, func(i, j int) float64 { return math.Pow(x[i], float64(j)) })
		got, want := testkit.Must(stats.Polynomial(x, y, c.degree)), testkit.Exact(design, y, nil)
		testkit.AllClose(t, fmt.Sprint("Coef of ", c), got.Coef, want.Coef, 1e-14)
		testkit.AllClose(t, fmt.Sprint("StdErr of ", c), got.StdErr, want.StdErr, 1e-13)
	}
}

func TestPolynomialIgnoresRowsThatAreNoObservations(t *testing.T) {
	const rows = 2100
	random := testkit.Random(1)
	x, y, w := testkit.Normals(random, rows), testkit.Normals(random, rows), slices.Repeat([]float64{1}, rows)
	x[5], y[1500], w[2099] = math.NaN(), math.NaN(), 0
	for _, degree := range []int{0, 1, 5} {
		x[1500], x[2099] = 0, 0
		want := testkit.Must(stats.Polynomial(x, y, degree, stats.Weights(w)))
		x[1500], x[2099] = -1e300, 1e9
		got := testkit.Must(stats.Polynomial(x, y, degree, stats.Weights(w)))
		testkit.AllClose(t, "Coef", got.Coef, want.Coef, 1e-14)
		testkit.AllClose(t, "StdErr", got.StdErr, want.StdErr, 1e-13)
		if got.N != rows-3 {
			t.Errorf("degree %d: N = %d", degree, got.N)
		}
	}
}

func TestPolynomialAtTheEndsOfTheRange(t *testing.T) {
	for _, unit := range []float64{0x1p-1070, 0x1p1021} {
		x, y := []float64{-7 * unit, unit, 2 * unit, 7 * unit}, []float64{-7 * unit, unit, 2 * unit, 7 * unit}
		testkit.Close(t, fmt.Sprint("slope in units of ", unit), testkit.Must(stats.Polynomial(x, y, 1)).Coef[1], 1, 1e-15)
	}
}
