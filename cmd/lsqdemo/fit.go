package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

func (j *job) fit() (*result, error) {
	data, err := j.readRows()
	if err != nil {
		return nil, err
	}
	j.progress.show("fitting")
	d, err := j.regress(data)
	if err != nil {
		return nil, j.named(data.explain(err))
	}
	fit := d.Fit
	data.account(fit, data.Schema)
	fit.Notes = slices.Concat(data.Notes, fit.Notes)
	shown := j.shown(d, fit, data.Schema)
	all := make([]int, len(data.Names))
	for k := range all {
		all[k] = k
	}
	return &result{
		text:   printing(func() string { return summary(shown, j.level) }),
		report: func() any { return reportFit(shown, j.level) },
		model:  j.newModel(data.Table, all, fit),
		rows:   func(w io.Writer) error { return writeRows(w, data.Table, d) },
		draw: func(w io.Writer) error {
			return plot.Diagnostics(w, "Fit of "+j.spec.Response, plot.Fit{
				Fitted: fit.Fitted, Residuals: fit.Residuals, Standardized: d.Standardized, Leverage: d.Leverage, Rank: fit.Rank,
				Label: func(row int) string { return cmp.Or(data.Label(row), fmt.Sprint("line ", data.Line(row))) },
			})
		},
	}, nil
}

// regress returns the fit, and its diagnostics only if they are to be drawn or written.
func (j *job) regress(data rows) (*stats.Diagnostics, error) {
	var fit *stats.Fit
	var err error
	switch opts := j.options(data.Table); {
	case j.plotPath+j.rowsPath != "":
		return stats.Diagnose(design(data.Table), data.Y, opts...)
	case j.stream:
		fit, err = data.snapshot.OLS(opts...)
	default:
		fit, err = stats.OLS(design(data.Table), data.Y, opts...)
	}
	return &stats.Diagnostics{Fit: fit}, err
}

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
	more := fmt.Sprintf("\nResidual standard error: %#.5g on %s of freedom\n", fit.Sigma, count(fit.DFResid, "degree"))
	var factors, intervals [][]string
	for _, c := range coefficients(d, level) {
		if c.VIF != nil && finite(float64(*c.VIF)) {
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
