package table

import (
	"cmp"
	"math"
)

// levelValue returns the number that a level is, unless that is in doubt: 1,000
// may not be 1, and long identifiers can share a float64.
func (h *header) levelValue(level string) (v float64, sure bool) {
	v, f := parseCell(level)
	doubtful := f == commaOrThousands || f == pointOrThousands && h.separator != ','
	return v, anyNumber.has(f) && !doubtful && math.Abs(v) < 1<<53
}

// indexByValue maps each value to the code of its shortest spelling, or is nil
// unless all the levels are numbers.
func (h *header) indexByValue(levels []string) map[float64]int {
	index := map[float64]int{}
	for code, level := range levels {
		if _, f := parseCell(level); !anyNumber.has(f) {
			return nil
		}
		if v, sure := h.levelValue(level); sure {
			best, known := index[v]
			if !known || cmp.Or(len(level)-len(levels[best]), cmp.Compare(level, levels[best])) < 0 {
				index[v] = code
			}
		}
	}
	return index
}

// codeByValue returns the code of the level that is the same number as s.
func (h *header) codeByValue(c *column, s string) (code int, ok bool) {
	v, sure := h.levelValue(s)
	code, ok = c.byValue[v]
	return code, ok && sure
}

// mainCode returns the code that stands for every spelling of a level.
func (h *header) mainCode(c *column, code int) int {
	if main, ok := h.codeByValue(c, c.levels[code]); ok {
		return main
	}
	return code
}
