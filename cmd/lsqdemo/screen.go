package main

import (
	"io"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/plot"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

func (j *job) screen() (*result, error) {
	j.spec.Pairwise, j.spec.Screen = true, true
	data, err := table.Read(j.file, j.spec)
	if err != nil {
		return nil, err
	}
	given := data.Required
	if len(given) == len(data.Schema.Widths()) { // which has one for each term
		return nil, j.named(errNoCandidates)
	}
	j.progress.show("screening")
	s, err := stats.Screen(design(data), data.Y, j.options(data, stats.Given(given...))...)
	if err != nil {
		return nil, j.named(err)
	}
	s.Notes = slices.Concat(data.Notes, s.Notes)
	r := &result{files: map[string]writer{j.plotPath: func(w io.Writer) error { return plot.Screen(w, s, len(given)) }}}
	if j.json { // either takes a while, with many columns
		r.report = reportScreen(s)
	} else {
		r.text = s.Table(j.top)
	}
	return r, nil
}
