package main

import (
	"fmt"
	"strings"

	"github.com/qrfit/qrfit/internal/nist"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// accuracy prints the correct digits of each program on NIST's sets.
func accuracy(folder string) {
	fmt.Println("| set | stats.OLS | stats.Polynomial | R lm | statsmodels | gonum |\n|---|--:|--:|--:|--:|--:|")
	for _, set := range must(nist.Load(folder)) {
		both := func(coef, se []float64) string {
			return fmt.Sprintf("%.1f / %.1f", nist.Digits(coef, set.Coef), nist.Digits(se, set.StdErr))
		}
		design, intercept := set.X, stats.NoIntercept()
		if set.Intercept {
			design, intercept = testkit.WithOnes(set.X), stats.Option{}
		}
		fit := must(stats.OLS(set.X, set.Y, intercept))
		cells := []string{set.Name, both(fit.Coef, fit.StdErr), ""}
		if set.Degree > 0 {
			fit = must(stats.Polynomial(set.X.Col(0), set.Y, set.Degree, intercept))
			cells[2] = both(fit.Coef, fit.StdErr)
		}
		d := newDataset(design, set.Y)
		d.save()
		for _, p := range []peer{rscript, python} {
			for _, r := range p("nist", d, 1) {
				cells = append(cells, both(r.Answer[:d.cols], r.Answer[d.cols:]))
			}
		}
		cells = append(cells, fmt.Sprintf("%.1f", nist.Digits(gonum("", d, 1)["gonum"].Answer, set.Coef)))
		fmt.Println("| " + strings.Join(cells, " | ") + " |")
	}
}
