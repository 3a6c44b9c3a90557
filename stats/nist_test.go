package stats_test

import (
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

type nistSet struct {
	File     string
	Lines    [2]int `json:"data_lines"`
	Coef, SE []string
	Model    struct {
		Intercept bool
		Degree    int
	}
}

// digits returns the fewest correct digits; for a certified 0, decimal places.
func digits(got []float64, certified []string) float64 {
	worst := 1e-15
	for j, text := range certified {
		want := testkit.Must(strconv.ParseFloat(text, 64))
		miss := math.Abs(got[j] - want)
		if want != 0 {
			miss /= math.Abs(want)
		}
		worst = max(worst, miss)
	}
	return -math.Log10(worst)
}

func roundedPower(x float64, k int) float64 {
	power := big.NewFloat(1).SetPrec(1000)
	for range k {
		power.Mul(power, big.NewFloat(x))
	}
	rounded, _ := power.Float64()
	return rounded
}

func TestNIST(t *testing.T) {
	var sets map[string]nistSet
	testkit.ReadJSON(t, testkit.Reference(t, "nist", "certified.json"), &sets)
	for name, set := range sets {
		var rows []testkit.Floats
		for _, line := range strings.Split(string(testkit.Must(os.ReadFile(testkit.Reference(t, "nist", set.File)))), "\n")[set.Lines[0]-1 : set.Lines[1]] {
			var row testkit.Floats
			for field := range strings.FieldsSeq(line) {
				row = append(row, testkit.Must(strconv.ParseFloat(field, 64)))
			}
			rows = append(rows, row)
		}
		table, intercept := testkit.FromRows(rows), stats.NoIntercept()
		if set.Model.Intercept {
			intercept = stats.Option{}
		}
		check := func(route string, fit *stats.Fit, want float64) {
			coef, se := digits(fit.Coef, set.Coef), digits(fit.StdErr, set.SE)
			t.Logf("%-8s %-10s %4.1f %4.1f", name, route, coef, se)
			if !(min(coef, se) >= want) {
				t.Errorf("%s by %s: %.1f digits of the coefficients and %.1f of their errors, want %g", name, route, coef, se, want)
			}
		}
		x, y, want := table.Slice(0, len(rows), 1, len(rows[0])), table.Col(0), 13.0
		if len(rows[0]) == 2 {
			check("Polynomial", testkit.Must(stats.Polynomial(x.Col(0), y, set.Model.Degree, intercept)), want)
			x = testkit.Build(len(rows), set.Model.Degree, func(i, j int) float64 { return roundedPower(rows[i][1], j+1) })
		}
		if name == "Filip" {
			want = 7
		}
		check("OLS", testkit.Must(stats.OLS(x, y, intercept)), want)
	}
}
