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

// summary is that of the fit, with the tool's own figures before the notes. The diagnostics may be nil.
func summary(fit *stats.Fit, d *stats.Diagnostics, level float64) string {
	text := fit.Summary()
	tables, _, _ := strings.Cut(text, "\nNotes:\n")
	more := fmt.Sprintf("\nResidual standard error: %#.5g on %s of freedom\n", fit.Sigma, plain.Count(fit.DFResid, "degree"))
	lower, upper, _ := fit.ConfInt(level)
	var factors, intervals [][]string
	for j, name := range fit.Names {
		if d != nil && numeric.Finite(d.VIF[j]) {
			factors = append(factors, []string{name, fmt.Sprintf("%#.4g", d.VIF[j])})
		}
		if !fit.Aliased[j] && level != summaryLevel {
			intervals = append(intervals, []string{name, fmt.Sprintf("%#.6g", fit.Coef[j]), fmt.Sprintf("%#.6g", lower[j]), fmt.Sprintf("%#.6g", upper[j])})
		}
	}
	if d != nil {
		more += fmt.Sprintf("Breusch-Pagan test of equal variance: %#.4g, p = %#.3g\n", d.BreuschPagan, d.BreuschPaganP)
	}
	if factors != nil {
		more += "\nVariance inflation factors\n\n" + plain.Table([]string{"", "VIF"}, factors)
	}
	if intervals != nil {
		more += fmt.Sprintf("\nConfidence intervals at %.12g%%\n\n%s", 100*level, plain.Table([]string{"", "coef", "lower", "upper"}, intervals))
	}
	return tables + more + text[len(tables):]
}
