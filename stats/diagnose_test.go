package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// The t of a dummy for one row is that row's studentized residual, and its
// coefficient is the error of predicting the row from the others.
func TestOutliersAgainstExactArithmetic(t *testing.T) {
	const n = 17
	for seed, outlier := range [][2]float64{{1, 1}, {1e3, 1}, {1e6, 1}, {999999999, 1}, {1, 1e3}, {1, 1e14}} {
		random := testkit.Random(seed)
		x, y := testkit.Matrix(random, n, 2), testkit.Normals(random, n)
		x.Set(5, 1, outlier[0])
		y[5] = outlier[1]
		var studentized []float64
		press := 0.0
		for row := range n {
			fit := testkit.Exact(testkit.Build(n, 4, func(i, j int) float64 { return append(x.Row(i), 1, indicatorOf(i == row))[j] }), y, nil)
			studentized, press = append(studentized, fit.Coef[3]/fit.StdErr[3]), press+fit.Coef[3]*fit.Coef[3]
		}
		// The other rows see an outlier in x through differences of 1/outlier.
		d, tolerance := testkit.Must(stats.Diagnose(x, y)), max(1e-12, 1e-14*outlier[0])
		testkit.AllClose(t, fmt.Sprint("Studentized", outlier), d.Studentized, studentized, tolerance)
		testkit.Close(t, fmt.Sprint("PRESS", outlier), d.PRESS, press, tolerance)
	}
}

func TestVIFIsThatOfEachColumnOnTheOthers(t *testing.T) {
	const n = 40
	random := testkit.Random(1)
	y := testkit.Normals(random, n)
	for _, dummies := range []float64{0, 1} { // without a constant, and with one in disguise
		x := testkit.Build(n, 4, func(i, j int) float64 {
			if j < 2 {
				return dummies*indicatorOf(i%2 == j) + (1-dummies)*random.Float64()
			}
			return 3 + random.NormFloat64()
		})
		for j, got := range testkit.Must(stats.Diagnose(x, y, stats.NoIntercept())).VIF {
			others := testkit.Build(n, 3, func(i, k int) float64 { return slices.Delete(x.Row(i), j, j+1)[k] })
			testkit.Close(t, "VIF", got, 1/(1-testkit.Must(stats.OLS(others, x.Col(j), stats.NoIntercept())).R2), 1e-12)
		}
	}
}

func TestBreuschPaganOfEqualSizes(t *testing.T) {
	x := testkit.Build(8, 1, func(i, _ int) float64 { return float64(i / 2) })
	d := testkit.Must(stats.Diagnose(x, testkit.Build(8, 1, func(i, _ int) float64 { return 0.3*float64(i/2) + 0.7*float64(i%2) }).Col(0)))
	testkit.Close(t, "Breusch-Pagan", d.BreuschPagan, math.NaN(), 0)
	wantNote(t, d.Notes, "vary in size")
}
