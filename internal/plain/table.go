package plain

import (
	"bytes"
	"strings"
)

const gutter = 2 // cells between columns

// Table returns the header, a rule and the rows, each on a line that ends in a
// newline. The first column is aligned left and the others right. Cells pass
// through [Text], and rows may differ in length.
func Table(header []string, rows [][]string) string {
	widths := widen(nil, header)
	for _, row := range rows {
		widths = widen(widths, row)
	}
	total := gutter * max(len(widths)-1, 0)
	for _, width := range widths {
		total += width
	}
	out := make([]byte, 0, (total+1)*(len(rows)+2))
	out = appendRow(out, header, widths)
	out = append(out, strings.Repeat("-", total)+"\n"...)
	for _, row := range rows {
		out = appendRow(out, row, widths)
	}
	return string(out)
}

// widen grows the column widths to hold row.
func widen(widths []int, row []string) []int {
	for j, cell := range row {
		if j == len(widths) {
			widths = append(widths, 0)
		}
		widths[j] = max(widths[j], Width(Text(cell)))
	}
	return widths
}

func appendRow(out []byte, row []string, widths []int) []byte {
	spaces := 0
	for j, cell := range row {
		cell = Text(cell)
		slack := widths[j] - Width(cell)
		if j == 0 {
			out, spaces = append(out, cell...), slack
			continue
		}
		for range spaces + gutter + slack {
			out = append(out, ' ')
		}
		out, spaces = append(out, cell...), 0
	}
	return append(bytes.TrimRight(out, " "), '\n')
}
