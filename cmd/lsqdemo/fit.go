package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

func (j *job) fit() (*result, error) {
	data, err := j.read()
	if err != nil {
		return nil, err
	}
	j.progress.show("fitting")
	d, err := j.regress(data)
	if err != nil {
		return nil, j.named(data.explain(err))
	}
	data.noteLostRows(d.Fit, data.Schema)
	d.Fit.Notes = slices.Concat(data.Notes, d.Fit.Notes)
	r := j.fitResult(data.Table, data.Schema, d.Fit, d)
	r.files[j.plotPath] = func(w io.Writer) error {
		return plot.Diagnostics(w, "Fit of "+j.spec.Response, plot.Fit{
			Fitted: d.Fit.Fitted, Residuals: d.Fit.Residuals, Standardized: d.Standardized, Leverage: d.Leverage, Rank: d.Fit.Rank,
			Label: func(row int) string { return cmp.Or(data.Label(row), fmt.Sprint("line ", data.Line(row))) },
		})
	}
	return r, nil
}

// regress returns the fit, and its diagnostics only if they are to be drawn or written.
func (j *job) regress(data observations) (*stats.Diagnostics, error) {
	var fit *stats.Fit
	var err error
	switch opts := j.options(data.Table); {
	case j.plotPath != "" || j.rowsPath != "":
		return stats.Diagnose(design(data.Table), data.Y, opts...)
	case j.stream:
		fit, err = data.snapshot.OLS(opts...)
	default:
		fit, err = stats.OLS(design(data.Table), data.Y, opts...)
	}
	return &stats.Diagnostics{Fit: fit}, err
}

// fitResult returns what fit and select both make of a fit to a table of some terms.
// Only -rows shows the diagnostics.
func (j *job) fitResult(data *table.Table, terms table.Schema, fit *stats.Fit, d *stats.Diagnostics) *result {
	hasParts := func(t table.Term) bool { return slices.ContainsFunc(terms.Terms, t.HasPart) }
	if i := slices.IndexFunc(terms.Terms, hasParts); i >= 0 { // a main effect is often misread
		fit.Notes = append(fit.Notes, fmt.Sprintf("The parts of an interaction such as %q are estimated and tested where its other parts are 0 or at their baseline, not on average.", terms.Terms[i].Name))
	}
	if j.rowsPath == "" {
		d = nil
	} else {
		fit.Notes = append(fit.Notes, d.Notes...)
	}
	shown := uncentred(fit, terms)
	return &result{text: summary(shown, d, j.level), report: reportFit(shown, d, j.level), files: map[string]writer{
		j.savePath: func(w io.Writer) error { return saveModel(w, data, terms, fit) },
		j.rowsPath: func(w io.Writer) error { return writeRows(w, data, d) },
	}}
}
