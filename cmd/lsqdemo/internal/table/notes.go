package table

import (
	"slices"
	"strings"
	"time"

	"github.com/qrfit/qrfit/internal/plain"
)

// noteColumns says what was decided of the columns, other than their levels.
func (r *reader) noteColumns() {
	var order []string
	columns := map[string][]string{}
	for _, c := range r.columns {
		for _, note := range r.decisions(c) {
			if columns[note] == nil {
				order = append(order, note)
			}
			columns[note] = append(columns[note], c.name)
		}
	}
	for _, note := range order {
		r.notef("%s %s: %s.", plain.Plural(len(columns[note]), "Column"), quoteList(columns[note]), note)
	}
}

func (r *reader) decisions(c *column) (notes []string) {
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	values, dates := c.kind == Number && !c.onlyPlain(), c.kind == Date || c.kind == Time
	add(c.kind == labels, "left out as row labels, since the text is mostly distinct; -x or -factor makes it a category")
	add(c.kind == empty, "left out for having no values")
	add(c.kind == Date, "dates are read as days since 1970-01-01")
	add(c.kind == Time, "times are read as days since "+c.origin.Format(time.RFC3339Nano))
	add(c.compact, "numbers such as 20230102 are dates, with the year first; -dates none keeps them numbers")
	add(dates && c.fits == dayFirst, "the day comes before the month")
	add(dates && c.fits == monthFirst, "the month comes first")
	add(values && c.fits == boolean, "true is read as 1, and false as 0")
	add(values && c.unit != "", "read as numbers, less the unit "+quote(c.unit))
	add(values && c.fits == decimalPoint, "the decimal mark is the point, and commas separate thousands")
	add(values && c.fits == decimalComma, "the decimal mark is the comma, and points separate thousands")
	add(c.placeholders > 0 && c.fits != 0 && !c.leftOut() && c.saved.Kind != Category, quote(c.placeholder)+" marks a missing value")
	add(c.kind == Number && c.role == predictor && !r.predicting() && c.padded, "read as numbers in spite of leading zeros; if they are codes, name them with -factor")
	add(c.kind == Category && slices.ContainsFunc(c.levels, func(s string) bool { return strings.Contains(s, `\x`) }), "some text is not UTF-8, and its bytes are shown as in \\xe9")
	add(c.unseen.line > 0, "the model was not fitted on the level "+quote(c.unseen.text))
	return notes
}
