package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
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
	all := make([]int, len(data.Names))
	for k := range all {
		all[k] = k
	}
	return &result{
		text:   printing(func() string { return summary(fit, j.level) }),
		report: func() any { return reportFit(fit, j.level) },
		model:  j.newModel(data.Table, all, fit),
		draw: func(w io.Writer) error {
			return plot.Diagnostics(w, "Fit of "+j.spec.Response, plot.Fit{
				Fitted: fit.Fitted, Residuals: fit.Residuals, Standardized: d.Standardized, Leverage: d.Leverage, Rank: fit.Rank,
				Label: func(row int) string { return fmt.Sprint("line ", data.Line(row)) },
			})
		},
	}, nil
}

// regress returns the fit, and its diagnostics only if they are to be drawn.
func (j *job) regress(data rows) (*stats.Diagnostics, error) {
	var fit *stats.Fit
	var err error
	switch opts := j.options(data.Table); {
	case j.plotPath != "":
		return stats.Diagnose(design(data.Table), data.Y, opts...)
	case j.stream:
		fit, err = data.snapshot.OLS(opts...)
	default:
		fit, err = stats.OLS(design(data.Table), data.Y, opts...)
	}
	return &stats.Diagnostics{Fit: fit}, err
}

// summary follows that of the fit with intervals, if their level is another.
func summary(fit *stats.Fit, level float64) string {
	if level == summaryLevel {
		return fit.Summary()
	}
	var rows [][]string
	for _, c := range coefficients(fit, level) {
		if !c.Aliased {
			rows = append(rows, []string{c.Name, fmt.Sprintf("%#.6g", c.Estimate), fmt.Sprintf("%#.6g", c.Lower), fmt.Sprintf("%#.6g", c.Upper)})
		}
	}
	return fmt.Sprintf("%s\nConfidence intervals at %.12g%%\n\n%s", fit.Summary(), 100*level, plain.Table([]string{"", "coef", "lower", "upper"}, rows))
}
