package main

import (
	"errors"
	"io"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A direction is one search, for rows in memory and for a stream.
type direction struct {
	onRows     func(*mat.Dense, []float64, ...stats.Option) (*stats.Selection, error)
	onSnapshot func(*stats.Snapshot, ...stats.Option) (*stats.Selection, error)
}

var directions = map[string]direction{
	"forward":  {stats.Forward, (*stats.Snapshot).Forward},
	"backward": {stats.Backward, (*stats.Snapshot).Backward},
	"both":     {stats.Stepwise, (*stats.Snapshot).Stepwise},
}

var errNoCandidates = errors.New("there is no column to choose from, once the response, row labels and those with another use are set aside")

func (j *job) selectTerms() (*result, error) {
	// Any category may be the only one selected, so none can count on another for its baseline.
	j.spec.AllLevels = j.spec.NoIntercept
	j.spec.Pairwise = !j.completeRows && !j.stream
	data, err := j.readRows()
	if err != nil {
		return nil, err
	}
	j.progress.show("selecting")
	s, err := j.search(data)
	if err != nil {
		return nil, j.named(data.explain(err))
	}
	terms := data.Schema.Subset(s.Columns)
	if !j.spec.Pairwise {
		terms = data.Schema
	}
	data.account(s.Fit, terms)
	s.Notes = slices.Concat(data.Notes, data.omissions(), s.Notes)
	return &result{
		text:   printing(func() string { return s.Summary() + "\n" + summary(s.Fit, j.level) }),
		report: func() any { return reportSelection(s, j.level) },
		model:  j.newModel(data.Table, s.Columns, s.Fit),
		draw:   func(w io.Writer) error { return drawPath(w, s) },
	}, nil
}

func (j *job) search(data rows) (*stats.Selection, error) {
	if len(data.Names) == 0 {
		return nil, errNoCandidates
	}
	opts := j.options(data.Table, stats.Criterion(j.criterion), stats.MaxTerms(j.maxTerms),
		stats.Force(data.Schema.Find(j.spec.Required)...), stats.Progress(j.progress.searching))
	for _, category := range data.Groups {
		opts = append(opts, stats.Group(category.Name, category.Columns...))
	}
	if j.stream {
		return j.direction.onSnapshot(data.snapshot, opts...)
	}
	if j.completeRows {
		opts = append(opts, stats.CompleteRows())
	}
	return j.direction.onRows(design(data.Table), data.Y, opts...)
}

func drawPath(w io.Writer, s *stats.Selection) error {
	steps := convert(s.Steps, func(step stats.Step) plot.Step {
		return plot.Step{Term: step.Term, Dropped: step.Action == "drop", Criterion: step.Criterion}
	})
	return plot.Path(w, s.Method+" selection for "+s.Fit.Response, s.Criterion.String(), s.Start.Criterion, steps)
}
