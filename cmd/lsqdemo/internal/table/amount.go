package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const allDigits = "0123456789"

// readAmount reads a number as a sheet shows it: with its digits in groups, a
// currency before it or a unit after it, and in brackets if it is negative.
func readAmount(s string, n notation) (v float64, unit string, ok bool) {
	s, sign := strings.Replace(s, "\u2212", "-", 1), 1.0
	at := strings.IndexAny(s, allDigits)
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
	if len(s) > 20 || len(s)-len(strings.TrimRight(s, allDigits)) >= 4 { // a sentence, or a date such as 2 Jan 2023
		return false
	}
	return unicode.In(r, unicode.L, unicode.Sc, unicode.So) || strings.ContainsRune(`%‰/"`, r) && strings.IndexAny(s, allDigits) != 1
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
