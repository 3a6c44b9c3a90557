package stats_test

import (
	"testing"

	"github.com/qrfit/qrfit/internal/nist"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

func TestNIST(t *testing.T) {
	for _, set := range testkit.Must(nist.Load(testkit.Reference(t, "nist"))) {
		check := func(route string, fit *stats.Fit, want float64) {
			coef, se := nist.Digits(fit.Coef, set.Coef), nist.Digits(fit.StdErr, set.StdErr)
			if min(coef, se) < want || len(fit.Coef) != len(set.Coef) {
				t.Errorf("%s by %s: %.1f digits of the coefficients and %.1f of their errors, want %g", set.Name, route, coef, se, want)
			}
		}
		intercept, want := stats.NoIntercept(), 13.0
		if set.Intercept {
			intercept = stats.Option{}
		}
		if set.Degree > 0 {
			check("Polynomial", testkit.Must(stats.Polynomial(set.X.Col(0), set.Y, set.Degree, intercept)), want)
		}
		if set.Name == "Filip" { // rounding its powers leaves no more
			want = 7
		}
		check("OLS", testkit.Must(stats.OLS(set.X, set.Y, intercept)), want)
	}
}
