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

// noteLostRows starts the notes of a fit of some terms with those on the rows that it lost.
func (o *observations) noteLostRows(fit *stats.Fit, terms table.Schema) {
	fit.Dropped += o.dropped
	own := o.lostRows(fit.Dropped, terms)
	// The library's note on dropped rows is the start of ours.
	others := slices.DeleteFunc(fit.Notes, func(note string) bool { return own != nil && strings.HasPrefix(own[0], note) })
	fit.Notes = append(own, others...)
}

// lostRows returns the notes on rows dropped for gaps in some terms, and on those that a stream left out.
func (o *observations) lostRows(dropped int64, terms table.Schema) (notes []string) {
	if dropped > 0 {
		notes = append(notes, fmt.Sprintf("Dropped %s with missing values. The gaps are in %s.", plain.Count(dropped, "row"), o.mostGaps(terms)))
	}
	if o.weightless > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s of weight 0.", plain.Count(o.weightless, "row")))
	}
	return notes
}

// explain adds the gaps to an error about too few rows.
func (o *observations) explain(err error) error {
	if gaps := o.mostGaps(o.Schema); gaps != "" && errors.Is(err, mat.ErrTooFewRows) {
		return fmt.Errorf("%w; the gaps are in %s", err, gaps)
	}
	return err
}

// mostGaps lists the columns with most gaps, among those that a fit of some terms uses.
func (o *observations) mostGaps(terms table.Schema) string {
	list, others := plain.Largest(o.Gaps(terms))
	if others > 0 {
		list += " and " + plain.Count(others, "other column")
	}
	return list
}
