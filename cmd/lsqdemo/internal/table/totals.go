package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// A row of totals would pass for an observation, so the last rows are searched
// for one: by its label, and by its sums.
const (
	tailRows      = 8  // leaves room for counts and footnotes below the totals
	summedColumns = 16 // the last ones in use, so the response is among them
)

// totalWords label the row that a spreadsheet adds below its data.
var totalWords = []string{"total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal", "итого", "合計", "合计"}

// A tail is the last rows so far, with the sums of all rows.
type tail struct {
	rows []tailRow
	sums [summedColumns]float64
}

type tailRow struct {
	line   int
	total  string // the label, if it is one of totalWords
	values [summedColumns]float64
}

// summed returns the part of a row that is summed.
func summed[T any](row []T) []T { return row[max(len(row)-summedColumns, 0):] }

// totalLabel returns the first cell with content if it is one of totalWords.
func totalLabel(data []byte, separator byte) string {
	padding := "\r\n \"" + string(separator)
	data = bytes.TrimLeft(data, padding)
	label := string(bytes.TrimSpace(data[:max(bytes.IndexAny(data, "\n\""+string(separator)), 0)]))
	if !slices.Contains(totalWords, strings.ToLower(strings.TrimSuffix(label, ":"))) {
		return ""
	}
	return label
}

// findTail runs on the parser's core, while the values are still in its cache.
func (b *block) findTail() {
	width := len(b.columns)
	b.tail.rows = b.tail.rows[:0]
	for j := range summed(b.columns) {
		b.tail.sums[j] = sumColumn(b.values, max(width-summedColumns, 0)+j, width)
	}
	for i := max(b.rows-tailRows, 0); i < b.rows; i++ {
		row := tailRow{line: b.lines.line(i), total: totalLabel(b.data[b.starts[i%tailRows]:], b.separator)}
		copy(row.values[:], summed(b.values[i*width:][:width]))
		b.tail.rows = append(b.tail.rows, row)
	}
}

// sumColumn passes over missing values. It adds four rows at a time until it meets one.
func sumColumn(values []float64, at, width int) (sum float64) {
	for ; at+3*width < len(values); at += 4 * width {
		four := (values[at] + values[at+width]) + (values[at+2*width] + values[at+3*width])
		if math.IsNaN(four) {
			break
		}
		sum += four
	}
	for ; at < len(values); at += width {
		if !math.IsNaN(values[at]) {
			sum += values[at]
		}
	}
	return sum
}

func (t *tail) extend(later *tail) {
	t.rows = append(t.rows, later.rows...)
	t.rows = slices.Delete(t.rows, 0, max(len(t.rows)-tailRows, 0))
	for j, sum := range later.sums {
		t.sums[j] += sum
	}
}

// checkTotals refuses a row of totals. A word that labels several rows is just a level.
func (r *reader) checkTotals(t *tail) error {
	if r.response == nil {
		return nil
	}
	uses, last := map[string]int{}, -1
	columns := summed(r.columns)
	for i, row := range t.rows {
		uses[row.total]++
		if !math.IsNaN(row.values[slices.Index(columns, r.response)]) {
			last = i
		}
	}
	for _, row := range t.rows {
		if row.total != "" && uses[row.total] == 1 && r.header.totals[row.total] <= 1 {
			return r.errorf(row.line, "the row %s looks like a summary of those above; delete it and any notes below, or rename it if it is an observation", quote(row.total))
		}
	}
	if last >= 0 && t.holdsSums(last, columns) {
		return r.errorf(t.rows[last].line, "the row holds the sums of those above; delete it, or move it to the top if it is an observation")
	}
	return nil
}

// holdsSums reports whether each number in a row is the sum of the rest of its
// column. Small whole numbers can be so by chance, so one sum must also dwarf
// the cells above it, or two must have fractions.
func (t *tail) holdsSums(at int, columns []*column) bool {
	const rounding, fewestTerms = 1e-3, 4 // a sheet sums more digits than it saves
	evidence := 0
	for j, c := range columns {
		v := t.rows[at].values[j]
		if c.literal || c.forms.has(text) || c.forms.has(date) || math.IsNaN(v) {
			continue
		}
		if others := t.sums[j] - v; !(math.Abs(others-v) <= rounding*math.Abs(v)) {
			return false
		}
		terms, largest := 0, 0.0
		for _, row := range t.rows[:at] {
			if size := math.Abs(row.values[j]); size > 0 {
				terms, largest = terms+1, max(largest, size)
			}
		}
		if terms >= fewestTerms {
			evidence += 2*oneIf(math.Abs(v) > 2*largest) + oneIf(v != math.Trunc(v))
		}
	}
	return evidence >= 2
}
