package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	signsOnly // gaps and (12), which are no values unless the column has others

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

// isGap reports whether a cell is missing among values, though a level among text.
func isGap(cell string) bool {
	return len(cell) <= 4 && slices.Contains(markers, cell) || strings.TrimLeftFunc(cell, unicode.IsPunct) == ""
}

func isInfinite(cell string) bool {
	_, f := plainNumber(cell)
	return f == infinite || slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(strings.TrimLeft(cell, "+-\u2212")))
}

// readAmount reads a number as a sheet shows it: with its digits in groups, a
// currency before it or a unit after it, and in brackets if it is negative.
func readAmount(s string, n notation) (v float64, unit string, ok bool) {
	s, sign := strings.Replace(s, "\u2212", "-", 1), 1.0
	at := strings.IndexAny(s, "0123456789")
	if at < 0 {
		return 0, "", false
	}
	if s[0] == '(' && s[len(s)-1] == ')' {
		s, sign, at = s[1:len(s)-1], -1, at-1
	}
	at -= oneIf(at > 0 && strings.IndexByte(".,", s[at-1]) >= 0 && !strings.HasSuffix(s[:at], "Rs."))
	currency := strings.Trim(s[:at], "+- \u00a0")
	if strings.Contains(s[:at], "-") {
		sign = -1
	}
	if currency != "" && !isCurrency(currency) || strings.Count(s[:at], "-") > 1 {
		return 0, "", false
	}
	mark, other := byte('.'), ","
	if n == decimalComma {
		mark, other = ',', "."
	}
	s = ungroup(s[at:], other)
	v, f, end := scanNumber(s, 0, mark)
	unit = strings.TrimSpace(s[end:])
	ok = f != text && !math.IsInf(v, 0) && !strings.Contains(s[:end], other) && (unit == "" || isUnit(unit))
	return sign * v, currency + unit, ok
}

// isCurrency takes a byte of an unknown encoding for a sign such as £. Letters
// alone more often start a name, as in LOT 12.
func isCurrency(s string) bool {
	sign := strings.TrimFunc(s, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	r, size := utf8.DecodeRuneInString(sign)
	return size > 0 && size == len(sign) && (unicode.Is(unicode.Sc, r) || r == utf8.RuneError && sign == s) ||
		slices.Contains([]string{"USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "SEK", "NOK", "DKK", "kr", "Rs", "Rs."}, s)
}

func isUnit(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return len(s) <= 20 && len(s)-len(strings.TrimRight(s, "0123456789")) < 4 && (unicode.In(r, unicode.L, unicode.Sc, unicode.So) || strings.ContainsRune(`%‰/"`, r) && strings.IndexAny(s, "0123456789") != 1)
}

// ungroup takes the separators out of the digits that start s, if they are in
// groups of three, or of two before the last as in India.
func ungroup(s, otherMark string) string {
	n := leadingDigits(s)
	if n == 0 || n > 3 || s[0] == '0' {
		return s
	}
	_, size := utf8.DecodeRuneInString(s[n:])
	separator, rest, group := s[n:n+size], s[n:], 0
	if !slices.Contains([]string{otherMark, " ", "\u00a0", "\u2009", "\u202f", "\xa0", "'", "’"}, separator) {
		return s
	}
	for strings.HasPrefix(rest, separator) {
		digits := leadingDigits(rest[size:])
		if digits != 2 && digits != 3 {
			break
		}
		rest, group = rest[size+digits:], digits
	}
	if group != 3 {
		return s
	}
	return strings.ReplaceAll(s[:len(s)-len(rest)], separator, "") + rest
}

func leadingDigits(s string) (n int) {
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}
