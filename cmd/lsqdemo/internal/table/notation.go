package table

import (
	"slices"
	"strings"
	"unicode"
)

// A notation is a way to write values, or a set of such ways. A column is read
// in the notation that fits all its cells, and is text if none does.
type notation uint8

const (
	decimalPoint notation = 1 << iota // 1,234.5
	decimalComma                      // 1.234,5
	yearFirst
	dayFirst
	monthFirst
	boolean
	signsOnly // placeholders and (12), which are no values unless the column has others

	anyNumber   = decimalPoint | decimalComma
	anyDate     = yearFirst | dayFirst | monthFirst
	anyNotation = signsOnly<<1 - 1
)

// notations has the names by which flags and saved models call them.
var notations = map[string]notation{"point": decimalPoint, "comma": decimalComma, "ymd": yearFirst, "dmy": dayFirst, "mdy": monthFirst}

func (n notation) first() notation { return n & -n }

func (n notation) single() bool { return n != 0 && n == n.first() }

// mark returns the decimal mark, if n has only one.
func (n notation) mark() notation {
	if n&anyNumber == anyNumber {
		return 0
	}
	return n & anyNumber
}

// kind returns that of the values that n reads. No cell is both a number and a date.
func (n notation) kind() Kind {
	if n&anyDate != 0 {
		return Date
	}
	return Number
}

// read returns the value of a cell in the first notation of n.
func (n notation) read(cell string) (v float64, unit string, ok bool) {
	switch n = n.first(); {
	case n&anyNumber != 0:
		return readAmount(cell, n)
	case n&anyDate != 0:
		t, ok := readDate(cell, n)
		return daysBetween(epoch, t), "", ok
	case n == boolean:
		yes := strings.EqualFold(cell, "true")
		return float64(oneIf(yes)), "", yes || strings.EqualFold(cell, "false")
	}
	return 0, "", strings.HasPrefix(cell, "(")
}

// A style is what some cells have in common.
type style struct {
	fits notation
	unit string // of their numbers
}

var anyStyle = style{fits: anyNotation}

var plainFits = [infinite + 1]notation{integer: anyNumber, point: decimalPoint, comma: decimalComma}

func styleOf(cell string) style {
	s, _ := anyStyle.with(cell)
	return s
}

// with returns what is left of s by one more cell, and the cell's value if one notation is left.
func (s style) with(cell string) (next style, value float64) {
	if v, f := plainNumber(cell); s.unit == "" && plainFits[f] != 0 { // the short way to the same answer
		return style{fits: s.fits & plainFits[f]}, v
	}
	for rest := s.fits; rest != 0; rest &= rest - 1 {
		if v, unit, ok := rest.read(cell); ok && (s == anyStyle || sameUnit(unit, s.unit) || rest == signsOnly) {
			next, value = style{next.fits | rest.first(), max(next.unit, s.unit, unit)}, v
		}
	}
	switch {
	case next.fits == signsOnly:
		return style{}, 0
	case next.fits&anyDate != 0: // 2021Q1 is no amount
		return style{fits: next.fits & anyDate}, value
	}
	return next, value
}

// sameUnit holds for day and days, but not for m and ms.
func sameUnit(a, b string) bool { return a == b || len(min(a, b)) > 2 && min(a, b)+"s" == max(a, b) }

// markers stand for a missing value. Case counts, since Na and Nan can be levels.
var markers = []string{".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "NAN", "null", "NULL"}

// isPlaceholder reports whether a cell, such as ? or a quoted NA, is missing among values
// though a level among text.
func isPlaceholder(cell string) bool {
	return len(cell) <= 4 && slices.Contains(markers, cell) || strings.TrimLeftFunc(cell, unicode.IsPunct) == ""
}

func isInfinite(cell string) bool {
	_, f := plainNumber(cell)
	return f == infinite || slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(strings.TrimLeft(cell, "+-\u2212")))
}
