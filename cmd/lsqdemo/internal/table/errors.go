package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qrfit/qrfit/internal/plain"
)

// A SpecError is mended by asking for other columns: the file lacks a name, or one has two conflicting uses.
type SpecError struct{ error }

// misusef reports a fault of the spec.
func (f *File) misusef(format string, args ...any) error {
	return SpecError{f.errorf(0, format, args...)}
}

// errorf reports a fault of the file, on a line unless that is 0.
func (f *File) errorf(line int, format string, args ...any) error {
	place := printable(f.Name)
	if line > 0 {
		place += fmt.Sprintf(": line %d", line)
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

// cellError reports a fault of one cell.
func (f *File) cellError(c *column, line int, format string, args ...any) error {
	return fmt.Errorf("%s: line %d, column %s: %s", printable(f.Name), line, quote(c.name), fmt.Sprintf(format, args...))
}

// Escape writes the bytes that are not UTF-8 as in \xe9, so that texts in an
// unknown encoding stay distinct when they are printed or saved.
func Escape(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return plain.Text(s)
}

// quote makes text from the file safe and short enough for a message.
func quote(s string) string {
	const limit = 60
	quoted := strings.ReplaceAll(fmt.Sprintf("%.*q", limit, s), `\\x`, `\x`) // as Escape wrote it
	if utf8.RuneCountInString(s) > limit {
		return quoted + "..."
	}
	return quoted
}

// quoteList quotes the first few names.
func quoteList(names []string) string {
	const limit = 8
	var quoted []string
	for _, name := range names[:min(limit, len(names))] {
		quoted = append(quoted, quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > limit {
		list += fmt.Sprintf(" and %d more", len(names)-limit)
	}
	return list
}

// printable quotes s only if a terminal would act on some of it.
func printable(s string) string {
	acts := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if strings.ContainsFunc(s, acts) {
		return strconv.Quote(s)
	}
	return s
}
