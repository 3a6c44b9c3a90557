// Package plain lays out users' text for a terminal: it escapes what a
// terminal would obey, measures what it would show, and aligns tables.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text returns s with control characters, line separators, bidirectional
// overrides, noncharacters and invalid UTF-8 written as Go escapes such as \n,
// \x1b and \u202e. Any other s is returned as it is, without allocating.
// Backslashes are left alone, so a second call changes nothing.
func Text(s string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if printableASCII(s[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || disruptive(r) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			out.WriteString(s[copied:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

func printableASCII(c byte) bool { return ' ' <= c && c <= '~' }

// disruptive reports whether r can disturb the text around it, or is illegal
// in XML. Joiners and direction marks are not: Persian and Hebrew need them.
func disruptive(r rune) bool {
	return unicode.IsControl(r) ||
		0x2028 <= r && r <= 0x202E || // line separators, embeddings and overrides
		0x2066 <= r && r <= 0x2069 || // isolates
		unicode.Is(unicode.Noncharacter_Code_Point, r)
}
