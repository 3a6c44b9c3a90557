package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// shown returns a fit of some terms for the output, with the diagnostics of its columns if -rows asks for them.
func (j *job) shown(d *stats.Diagnostics, fit *stats.Fit, terms table.Schema) *stats.Diagnostics {
	var shown stats.Diagnostics
	if j.rowsPath != "" {
		shown = *d
	}
	fit.Notes = slices.Concat(fit.Notes, interactionNotes(terms), shown.Notes)
	shown.Fit = uncentred(fit, terms)
	return &shown
}

// interactionNotes warns against the usual misreading of a main effect.
func interactionNotes(s table.Schema) []string {
	for _, t := range s.Terms {
		if slices.ContainsFunc(s.Terms, t.HasPart) {
			return []string{fmt.Sprintf("The parts of an interaction such as %q are estimated and tested where its other parts are 0 or at their baseline, not on average.", t.Name)}
		}
	}
	return nil
}

// summary is that of the fit, with the tool's own figures before the notes.
func summary(d *stats.Diagnostics, level float64) string {
	fit := d.Fit
	text := fit.Summary()
	tables, _, _ := strings.Cut(text, "\nNotes:\n")
	more := fmt.Sprintf("\nResidual standard error: %#.5g on %s of freedom\n", fit.Sigma, plain.Count(fit.DFResid, "degree"))
	var factors, intervals [][]string
	for _, c := range coefficients(d, level) {
		if c.VIF != nil && numeric.Finite(float64(*c.VIF)) {
			factors = append(factors, []string{c.Name, fmt.Sprintf("%#.4g", *c.VIF)})
		}
		if !c.Aliased && level != summaryLevel {
			intervals = append(intervals, []string{c.Name, fmt.Sprintf("%#.6g", c.Estimate), fmt.Sprintf("%#.6g", c.Lower), fmt.Sprintf("%#.6g", c.Upper)})
		}
	}
	if d.VIF != nil {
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
