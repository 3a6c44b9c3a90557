package mat

import (
	"fmt"
	"strconv"
	"strings"
)

// String lays the matrix out in aligned columns, to six digits. Past twelve
// rows or columns it shows the first and last five, and the shape.
func (m *Dense) String() string {
	height, width := m.Dims()
	rows, cols := shown(height), shown(width)
	cell := func(i, j int) string {
		if i == elided || j == elided {
			return "..."
		}
		return strconv.FormatFloat(m.At(i, j), 'g', 6, 64)
	}
	widths := make([]int, len(cols))
	for _, i := range rows {
		for k, j := range cols {
			widths[k] = max(widths[k], len(cell(i, j)))
		}
	}
	var lines []string
	for _, i := range rows {
		cells := make([]string, len(cols))
		for k, j := range cols {
			cells[k] = fmt.Sprintf("%*s", widths[k], cell(i, j))
		}
		lines = append(lines, "["+strings.Join(cells, "  ")+"]")
	}
	if len(rows) < height || len(cols) < width || height == 0 {
		lines = append(lines, fmt.Sprintf("(%d × %d)", height, width))
	}
	return strings.Join(lines, "\n")
}

const elided = -1

// shown returns the indices to print out of n.
func shown(n int) (indices []int) {
	const most, ends = 12, 5
	for i := 0; i < n; i++ {
		if n > most && i == ends {
			indices, i = append(indices, elided), n-ends
		}
		indices = append(indices, i)
	}
	return indices
}
