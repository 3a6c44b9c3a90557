package table

import (
	"regexp"
	"strings"
	"unicode"
)

// accented matches a letter with its accents, whether they are separate
// characters or the letter is a Latin one that includes them.
var accented = regexp.MustCompile(`\pL\p{Mn}+|[\x{C0}-\x{24F}\x{1E00}-\x{1EFF}]`)

// lookAlikes finds two levels that may be spellings of one.
func lookAlikes(levels []string) (a, b string, found bool) {
	type outline struct {
		text     string
		separate bool // its accents are characters of their own
	}
	spellings, outlines := map[string]string{}, map[outline]string{}
	for _, level := range levels {
		key := strings.Map(plainRune, strings.TrimRight(level, "."))
		if other, ok := spellings[key]; ok {
			return other, level, true
		}
		text := accented.ReplaceAllLiteralString(key, "\x00")
		separate := strings.ContainsFunc(key, func(r rune) bool { return unicode.Is(unicode.Mn, r) })
		if other, ok := outlines[outline{text, !separate}]; ok {
			return other, level, true
		}
		spellings[key], outlines[outline{text, separate}] = level, level
	}
	return "", "", false
}

// plainRune drops a space, and takes case and full width from the rest.
func plainRune(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	if '！' <= r && r <= '～' {
		r -= '！' - '!'
	}
	return unicode.ToLower(r)
}
