package main

import (
	"fmt"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// summaryLevel is the level of the intervals in [stats.Fit.Summary].
const summaryLevel = 0.95

// summary is that of the fit, with the other figures of its report before the notes.
func summary(fit *stats.Fit, r *fitReport) string {
	text := fit.Summary()
	tables, _, _ := strings.Cut(text, "\nNotes:\n")
	more := fmt.Sprintf("\nResidual standard error: %#.5g on %s of freedom\n", fit.Sigma, plain.Count(fit.DFResid, "degree"))
	var factors, intervals [][]string
	for _, c := range r.Coefficients {
		if c.VIF != nil && numeric.Finite(float64(*c.VIF)) {
			factors = append(factors, []string{c.Name, fmt.Sprintf("%#.4g", *c.VIF)})
		}
		if !c.Aliased && r.Level != summaryLevel {
			intervals = append(intervals, []string{c.Name, fmt.Sprintf("%#.6g", c.Estimate), fmt.Sprintf("%#.6g", c.Lower), fmt.Sprintf("%#.6g", c.Upper)})
		}
	}
	if r.BreuschPagan != nil {
		more += fmt.Sprintf("Breusch-Pagan test of equal variance: %#.4g, p = %#.3g\n", *r.BreuschPagan, *r.BreuschPaganP)
	}
	if factors != nil {
		more += "\nVariance inflation factors\n\n" + plain.Table([]string{"", "VIF"}, factors)
	}
	if intervals != nil {
		more += fmt.Sprintf("\nConfidence intervals at %.12g%%\n\n%s", 100*r.Level, plain.Table([]string{"", "coef", "lower", "upper"}, intervals))
	}
	return tables + more + text[len(tables):]
}
