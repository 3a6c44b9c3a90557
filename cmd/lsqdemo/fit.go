package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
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
	fit := d.Fit
	data.noteLostRows(fit, data.Schema)
	fit.Notes = slices.Concat(data.Notes, fit.Notes)
	shown := j.shown(d, fit, data.Schema)
	return &result{
		text:   printing(func() string { return summary(shown, j.level) }),
		report: func() any { return reportFit(shown, j.level) },
		model:  j.newModel(data.Table, data.Schema, fit),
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
func (j *job) regress(data observations) (*stats.Diagnostics, error) {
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
