package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

func TestScreenKeepsItsVerdictsBesideAHeavyRow(t *testing.T) {
	for seed := range testkit.Trials(132) {
		random := testkit.Random(seed)
		rows, span := []int{8, 60, 700}[seed%3], []float64{1, 60, 0.01, 86400}[seed/3%4]
		y, z, u, weights := testkit.Normals(random, rows), testkit.Normals(random, rows), testkit.Normals(random, rows), slices.Repeat([]float64{1}, rows)
		heavy := random.IntN(rows)
		weights[heavy] = math.Pow(10, float64(10+seed%11))
		stamp := func(i int) float64 { return 1.7e9 + span*float64(i) }
		for i := range y {
			y[i] += float64(seed%2)*1e6 + float64(i)/10
		}
		without := func(row int, value func(int) float64) func(int) float64 {
			return func(i int) float64 { return map[bool]float64{true: math.NaN(), false: value(i)}[i == row] }
		}
		later := func(i int) float64 { return stamp(i) + 10*span*u[i] }
		columns := []struct {
			value        func(i int) float64
			alone, given string
		}{
			{stamp, "", "given"},
			{func(i int) float64 { return z[i] }, "", ""},
			{later, "", ""},
			{without(heavy, later), "", ""},
			{without((heavy+1)%rows, later), "", ""},
			{func(i int) float64 { return 1.7e9 }, "constant", "constant"},
			{func(i int) float64 { return math.Nextafter(0.3, float64(i%2)) }, "constant", "constant"},
			{func(i int) float64 { return stamp(i) / 60 }, "", "collinear with the given columns"},
			{func(i int) float64 { return y[i]/3 + 0.7 }, "perfect fit", "perfect fit"},
		}
		x := testkit.Guarded(testkit.Build(rows, len(columns), func(i, j int) float64 { return columns[j].value(i) }), seed%5 < 2)
		alone, given := testkit.Must(stats.Screen(x, y, stats.Weights(weights))), testkit.Must(stats.Screen(x, y, stats.Weights(weights), stats.Given(0)))
		for j, want := range columns {
			screenCheckReason(t, alone, j, want.alone)
			screenCheckReason(t, given, j, want.given)
		}
		for _, held := range [][]int{nil, {0}, {1}, {0, 1}} {
			screenCheckExact(t, fmt.Sprintf("seed %d, given %v", seed, held), x.Slice(0, rows, 0, 5), y, weights, held...)
		}
	}
}

// Gaussian bumps are nearly collinear, and leave most of a fast sine.
func TestScreenTestsWhatCollinearGivenColumnsLeave(t *testing.T) {
	const rows = 200
	for bumps := 12; bumps <= 40; bumps += 2 {
		for _, width := range []float64{0.15, 0.2, 0.3, 0.5} {
			y, given := testkit.Normals(testkit.Random(bumps), rows), make([]int, bumps)
			x := testkit.Build(rows, bumps+3, func(i, j int) float64 {
				switch at := float64(i) / (rows - 1); {
				case j < bumps:
					given[j] = j
					return math.Exp(-math.Pow((at-float64(j)/float64(bumps-1))/width, 2))
				case j == bumps:
					y[i] = y[i]/100 + math.Sin(150*at)
					return math.Sin(150 * at)
				default:
					return math.Sin(150*at + float64(j-bumps-1))
				}
			})
			s := testkit.Must(stats.Screen(x, y, stats.Given(given...), stats.Group("wave", bumps+1, bumps+2)))
			for k, c := range s.Columns[bumps:] {
				if c.Reason != "" || c.DF != 1+k || !(c.R2 > 0.999) || k == 0 && math.Abs(c.Slope-1) > 0.01 {
					t.Errorf("beside %d bumps of width %v: %+v", bumps, width, c)
				}
			}
		}
	}
}
