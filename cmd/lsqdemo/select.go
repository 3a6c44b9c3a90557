package main

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// directions has each search, for rows in memory and for a stream.
var directions = map[string]struct {
	onRows     func(*mat.Dense, []float64, ...stats.Option) (*stats.Selection, error)
	onSnapshot func(*stats.Snapshot, ...stats.Option) (*stats.Selection, error)
}{
	"forward":  {stats.Forward, (*stats.Snapshot).Forward},
	"backward": {stats.Backward, (*stats.Snapshot).Backward},
	"both":     {stats.Stepwise, (*stats.Snapshot).Stepwise},
}

var criteria = map[string]stats.CriterionType{"aic": stats.AIC, "aicc": stats.AICc, "bic": stats.BIC, "p": stats.PValues(0.05, 0.10)}

var errNoCandidates = errors.New("there is no column to choose from, once the response, row labels and those with another use are set aside")

func (j *job) selectTerms() (*result, error) {
	// Any category may be the only one selected, so none can count on another for its baseline.
	j.spec.AllLevels = j.spec.NoIntercept
	j.spec.Pairwise = !j.completeRows && !j.stream
	data, err := j.read()
	if err != nil {
		return nil, err
	}
	j.progress.show("selecting")
	s, err := j.search(data)
	if err != nil {
		return nil, j.named(data.explain(err))
	}
	terms := data.Schema.Subset(s.Columns)
	if j.spec.Pairwise {
		data.noteLostRows(s.Fit, terms)
	} else {
		data.noteLostRows(s.Fit, data.Schema)
	}
	s.Notes = slices.Concat(data.Notes, data.lostRows(data.dropped, data.Schema), s.Notes)
	data.Keep(s.Columns)
	var d *stats.Diagnostics
	if j.rowsPath != "" {
		if d, err = j.diagnose(data.Table, s.Fit); err != nil {
			return nil, j.named(err)
		}
	}
	r := j.fitResult(data.Table, terms, s.Fit, d)
	r.text, r.report = s.Summary()+"\n"+r.text, reportSelection(s, r.report)
	r.files[j.plotPath] = func(w io.Writer) error { return plot.Path(w, s) }
	return r, nil
}

func (j *job) search(data observations) (*stats.Selection, error) {
	if len(data.Names) == 0 {
		return nil, errNoCandidates
	}
	opts := j.options(data.Table, stats.Criterion(criteria[j.criterion]), stats.MaxTerms(j.maxTerms),
		stats.Force(data.Required...), stats.Progress(j.progress.searching))
	if j.stream {
		return directions[j.direction].onSnapshot(data.snapshot, opts...)
	}
	if j.completeRows {
		opts = append(opts, stats.CompleteRows())
	}
	return directions[j.direction].onRows(design(data.Table), data.Y, opts...)
}

// diagnose fits the selected columns again, on the rows of the final fit.
func (j *job) diagnose(data *table.Table, fit *stats.Fit) (*stats.Diagnostics, error) {
	y := slices.Clone(data.Y)
	for i, residual := range fit.Residuals {
		if math.IsNaN(residual) {
			y[i] = residual
		}
	}
	return stats.Diagnose(design(data), y, j.options(data)...)
}
