package table

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// cut returns the trimmed cell that starts at s[at], and the place of the
// separator or line end after it, or -1 if it is not quoted as RFC 4180 says.
// The last byte of s is a line end.
func cut(s string, at int, separator byte) (content string, quoted bool, end int) {
	for s[at] == ' ' || s[at] == '\t' && separator != '\t' {
		at++
	}
	for end = at; s[end] == '"'; quoted = true {
		n := strings.IndexByte(s[end+1:], '"')
		if n < 0 {
			return "", true, -1
		}
		end += n + 2
	}
	closed := end
	for s[end] != separator && s[end] != '\n' && s[end] != '"' {
		end++
	}
	content = strings.TrimSpace(s[closed:end])
	if s[end] == '"' || quoted && content != "" {
		return "", true, -1
	}
	if quoted {
		content = strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(s[at+1:closed-1], `""`, `"`), "\r\n", "\n"))
	}
	if separator == ' ' && s[end] == ' ' { // spaces that end a line start no cell
		if rest := strings.TrimLeft(s[end:], " \t\r"); rest[0] == '\n' {
			end = len(s) - len(rest)
		}
	}
	return content, quoted, end
}

// blankLine returns the length of the first line if its cells are all empty, or else 0.
func blankLine(s string, separator byte) int {
	quotes := 0
	for i, r := range s {
		switch {
		case r == '"' && quotes < 2:
			quotes++
		case quotes == 1 || r != rune(separator) && !unicode.IsSpace(r):
			return 0
		case r == '\n':
			return i + 1
		default:
			quotes = 0
		}
	}
	return 0
}

// lastRecordEnd returns the end of the last line break outside quotes, or 0.
// In valid CSV an even number of quotation marks comes before such a break;
// the rest is refused when it is parsed.
func lastRecordEnd(buf []byte) int {
	quotes := bytes.Count(buf, quotationMark)
	for end := len(buf); ; {
		at := bytes.LastIndexByte(buf[:end], '\n')
		quotes -= bytes.Count(buf[at+1:end], quotationMark)
		if quotes%2 == 0 {
			return at + 1
		}
		end = at
	}
}

// A record is one of the first or last of the file, as split at some separator.
type record struct {
	cells          []string
	line           int
	start, end     int  // in bytes
	numbers, texts int  // cells of each sort
	quoted         bool // its first cell is
	flawed         bool // in its quotes
}

// splitRecords returns the records that are not blank.
func splitRecords(s string, separator byte, line int) (records []record) {
	for start := 0; start < len(s); {
		r := record{line: line, start: start, quoted: s[start] == '"'}
		r.split(s, separator)
		for i, cell := range r.cells {
			cell = cleanName(cell)
			if value := styleOf(cell); value.fits&(anyNumber|anyDate) != 0 && value.unit == "" {
				r.numbers++
			} else if cell != "" && !slices.Contains(markers, cell) {
				r.texts++
			}
			r.cells[i] = cell
		}
		if len(trimBlank(r.cells)) > 0 {
			records = append(records, r)
		}
		line, start = line+strings.Count(s[start:r.end], "\n"), r.end
	}
	return records
}

// split finds the cells and the end of a record. Titles are free text, so one
// that is not valid CSV is split at each separator of its first line.
func (r *record) split(s string, separator byte) {
	for r.end = r.start; r.end == r.start || s[r.end-1] != '\n'; {
		content, _, end := cut(s, r.end, separator)
		if end < 0 {
			r.end, r.flawed = r.start+strings.IndexByte(s[r.start:], '\n')+1, true
			r.cells = strings.Split(s[r.start:r.end], string(separator))
			return
		}
		r.cells, r.end = append(r.cells, content), end+1
	}
}

// cleanName trims a name, and joins the lines of one that was wrapped in its cell.
func cleanName(name string) string {
	if strings.Contains(name, "\n") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return Escape(strings.TrimSpace(name))
}

// trimBlank removes the blank cells at the end.
func trimBlank(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
