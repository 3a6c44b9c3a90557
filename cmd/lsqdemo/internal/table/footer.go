package table

import (
	"slices"
	"strings"

	"github.com/qrfit/qrfit/internal/plain"
)

// footerBytes is how much of the end of a file is searched for lines of text.
const footerBytes = 16 << 10

// trimFooter returns the last records of the file, which start on some line,
// less the text below the data. That starts at a line with words that cannot be
// a row. One that also has a value in a column of values may be a row with a
// slip, so it stays unless an empty line or a heading such as Source: sets it apart.
func (r *reader) trimFooter(data []byte, line int) []byte {
	h, from := r.header, lastRecordEnd(data[:max(len(data)-footerBytes, 0)])
	records := splitRecords(string(data[from:]), h.separator, line+countLines(data[:from]))
	allText := !slices.ContainsFunc(h.values, func(s style) bool { return s.fits != 0 })
	start, highestText, doubtful := len(records), len(records), false
	for i, record := range slices.Backward(records) {
		values, words := r.countValues(record.cells)
		isRow := words == 0 && len(record.cells) >= len(h.names) && len(trimBlank(record.cells)) <= len(h.names) && !record.flawed
		if isRow && (values > 0 || allText) || record.texts == 0 && record.numbers > 0 {
			break
		}
		setApart := record.start > 0 && (i == 0 || records[i-1].end < record.start) || strings.Contains(record.cells[0], ": ")
		doubtful = (doubtful || values > 0) && !setApart
		if !isRow && record.texts > 0 {
			highestText = i
		}
		if !doubtful {
			start = highestText
		}
	}
	if start == len(records) {
		return data
	}
	r.notef("Skipped %s of text below the data, from line %d on.", plain.Count(len(records)-start, "line"), records[start].line)
	return data[:from+records[start].start]
}

// countValues counts, in the columns of values, the cells that fit and those that do not.
func (r *reader) countValues(cells []string) (values, words int) {
	for field, column := range r.header.values[:min(len(cells), len(r.header.values))] {
		cell := cells[field]
		if column.fits == 0 || isPlaceholder(cell) || slices.Contains(r.Missing, cell) {
			continue
		}
		if s, _ := column.with(cell); s.fits != 0 || isInfinite(cell) {
			values++
		} else {
			words++
		}
	}
	return values, words
}
