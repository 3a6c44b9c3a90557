package table

import (
	"bytes"
	"slices"
	"strings"
)

// totalWords label the row that a spreadsheet adds below its data.
var totalWords = []string{"total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal", "итого", "合計", "合计"}

func isTotal(label string) bool {
	return slices.Contains(totalWords, strings.ToLower(strings.TrimSuffix(label, ":")))
}

// lastLabel returns the first cell with content on the last line with any.
func lastLabel(data []byte, separator byte) string {
	padding := "\r\n \"" + string(separator)
	data = bytes.TrimRight(data, padding)
	line := bytes.TrimLeft(data[bytes.LastIndexByte(data, '\n')+1:], padding)
	label, _, _ := bytes.Cut(line, []byte{separator})
	return string(bytes.TrimRight(label, padding))
}

// checkTotals refuses a last row of totals, which would pass for an
// observation. A word that labels several of the first rows is just a level.
func (r *reader) checkTotals(label string, line int) error {
	if r.response == nil || r.header.totals > 1 || !isTotal(label) {
		return nil
	}
	return r.errorf(line, "the last row, %s, looks like a summary of the others; delete it, or rename it if it is an observation", quote(label))
}
