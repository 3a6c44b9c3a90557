package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// The library knows only the dummies and products of a design. Rows that are lost
// are charged here to the columns of the file.

// account notes the rows that a fit of some terms has lost, and which columns cost them.
func (r *observations) account(fit *stats.Fit, terms table.Schema) {
	gaps := slices.DeleteFunc(slices.Clone(r.Gaps), func(g table.Gap) bool {
		return g.Predictor && !slices.ContainsFunc(terms.Columns, func(c table.Column) bool { return c.Name == g.Name })
	})
	fit.Dropped += r.dropped
	own := r.omissions(fit.Dropped, gaps)
	// A note of the library that one of these goes on from is then needless.
	fit.Notes = append(own, slices.DeleteFunc(fit.Notes, func(note string) bool {
		return slices.ContainsFunc(own, func(fuller string) bool { return strings.HasPrefix(fuller, note) })
	})...)
}

// omissions returns the notes on rows dropped for some gaps, and on those that a stream left out.
func (r *observations) omissions(dropped int64, gaps []table.Gap) (notes []string) {
	if dropped > 0 {
		notes = append(notes, fmt.Sprintf("Dropped %s with missing values. The gaps are in %s.", plain.Count(dropped, "row"), worst(gaps)))
	}
	if r.weightless > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s of weight 0.", plain.Count(r.weightless, "row")))
	}
	return notes
}

// explain keeps the first clause of an error about too few rows, and adds the gaps.
func (r *observations) explain(err error) error {
	if !errors.Is(err, mat.ErrTooFewRows) || r.Gaps == nil {
		return err
	}
	cause, _, _ := strings.Cut(err.Error(), ";")
	return fmt.Errorf("%s; the gaps are in %s", cause, worst(r.Gaps))
}

// worst lists the columns with most gaps.
func worst(gaps []table.Gap) string {
	const limit = 5
	gaps = slices.SortedStableFunc(slices.Values(gaps), func(a, b table.Gap) int { return b.Rows - a.Rows })
	gaps = slices.CompactFunc(gaps, func(a, b table.Gap) bool { return a.Name == b.Name }) // a column with two uses
	list := strings.Join(convert(gaps[:min(len(gaps), limit)], func(g table.Gap) string { return fmt.Sprintf("%q (%d)", g.Name, g.Rows) }), ", ")
	if len(gaps) > limit {
		list += " and " + plain.Count(len(gaps)-limit, "other column")
	}
	return list
}
