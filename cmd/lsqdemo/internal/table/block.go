package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/totals"
	"github.com/qrfit/qrfit/internal/plain"
)

// A block parses some whole records into a chunk. Blocks work concurrently, and
// are used again for later parts of the file.
type block struct {
	*layout
	*chunk
	data      []byte
	firstLine int
	parsed    chan error

	texts     []cell // all but plain numbers and missing values
	sightings []cell // those that may tell their column something new
	gaps      []int  // by column

	// By column, over all uses of the block.
	seen   []formSet
	styles []style
}

// A chunk is the rows of a block, with one number for each cell in use.
type chunk struct {
	firstRow int
	rows     int
	filled   int       // rows, less the empty ones at the end
	values   []float64 // rows × columns, row-major
	lines    lineIndex
	labels   labelList      // empty unless they are kept
	digest   *totals.Digest // nil if out of date
}

// A cell is a text from the file, with the place for its value.
type cell struct {
	text         string
	value        *float64
	line, column int
	form         form     // text, unless it was read as a plain number
	fits         notation // those left to its column after it, as far as the block knows
	gap          bool     // see isGap
}

// A layout says what to do with each field. It does not change during parsing.
type layout struct {
	*File
	*header
	columns   []*column
	columnsOf [][]int   // by field; the weights or the cluster may also be a predictor
	direct    []int     // by field: its one column if that takes numbers as they come, or else -1
	plain     formSet   // the numbers that need not wait for the rest of their column
	sentinels []float64 // the numbers among File.Missing
	label     int       // the field whose text is kept, or -1
	keepEmpty bool      // rows of empty cells, so that predictions line up with the file
}

func (r *reader) newLayout() *layout {
	n := len(r.header.names)
	l := &layout{File: r.File, header: r.header, columns: r.columns, keepEmpty: r.predicting, label: -1,
		columnsOf: make([][]int, n), direct: slices.Repeat([]int{-1}, n), plain: 1<<integer | 1<<padded | 1<<point | 1<<comma}
	l.plain |= map[notation]formSet{decimalPoint: 1 << pointOrThousands, decimalComma: 1 << commaOrThousands}[r.presumedMark()]
	for _, marker := range r.Missing {
		if v, f := plainNumber(marker); f != text {
			l.sentinels = append(l.sentinels, v)
		}
	}
	for j, c := range r.columns {
		l.columnsOf[c.field], l.direct[c.field] = append(l.columnsOf[c.field], j), -1
		if len(l.columnsOf[c.field]) == 1 && !c.literal && l.sentinels == nil && l.separator != ' ' {
			l.direct[c.field] = j
		}
	}
	if r.spec.Labels && r.label >= 0 {
		l.label, l.direct[r.label] = r.label, -1
	}
	return l
}

// parse reads a cell that is just a number in the same pass that finds its end.
func (b *block) parse() error {
	s, width := unsafe.String(unsafe.SliceData(b.data), len(b.data)), len(b.columns)
	b.texts, b.sightings = b.texts[:0], b.sightings[:0]
	clear(b.gaps)
	separator, otherMark := b.separator, byte(',')
	if separator == ',' {
		otherMark = '.'
	}
	for at, next := 0, b.firstLine; at < len(s); next++ {
		line, blank := next, blankLine(s[at:], separator)
		if blank > 0 && (!b.keepEmpty || strings.Count(s[at:at+blank], string(separator))+1 < len(b.names)) {
			at += blank
			continue
		}
		row, fields, used, label := b.values[b.rows*width:], 0, 0, ""
		for last := false; !last; fields++ {
			if fields < len(b.direct) && b.direct[fields] >= 0 {
				j := b.direct[fields]
				v, f, end := scanNumber(s, at, otherMark)
				if s[end] == '\r' {
					end++
				}
				if last = s[end] == '\n'; (last || s[end] == separator) && b.seen[j].has(f) {
					row[j], at = v, end+1
					continue
				}
			}
			content, quoted, end := cut(s, at, separator)
			if end < 0 {
				return b.errorf(line, `a quotation mark is left open or is not at the edge of its cell; quote the whole cell, and double the marks inside it, as in "5"" pipe"`)
			}
			if quoted {
				next += strings.Count(s[at:end], "\n")
			}
			if fields == b.label {
				label = content
			}
			if fields < len(b.columnsOf) {
				for _, j := range b.columnsOf[fields] {
					b.store(cell{text: content, value: &row[j], line: line, column: j}, quoted)
				}
			} else if content != "" {
				used = fields + 1
			}
			at, last = end+1, s[end] == '\n'
		}
		if want := len(b.names); blank == 0 && (fields < want || used > want) {
			mend := "give each column a cell, empty if its value is missing"
			if used > want {
				mend = "name every column, and put quotes around a cell that holds " + quote(string(separator))
			}
			return b.errorf(line, "the row has %s, but the header on line %d calls for %d; %s", plain.Count(fields, "field"), b.header.line, want, mend)
		} else if fields >= want {
			if b.lines.add(b.rows, line); b.label >= 0 {
				b.labels.add(label)
			}
			if b.rows++; blank == 0 {
				b.filled = b.rows
			}
		}
	}
	b.values = b.values[:b.rows*width]
	return nil
}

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
	if content = strings.TrimSpace(s[closed:end]); s[end] == '"' || quoted && content != "" {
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

// store gives a cell its value if it is missing or a plain number, and otherwise sets it aside.
func (b *block) store(c cell, quoted bool) {
	j := c.column
	if *c.value, c.form = plainNumber(c.text); c.form == text {
		c.gap = isGap(c.text)
	}
	if c.text == "" || b.Missing != nil && slices.Contains(b.Missing, Escape(c.text)) || c.form != text && slices.Contains(b.sentinels, *c.value) ||
		c.gap && !quoted && b.Missing == nil && slices.Contains(markers, c.text) {
		*c.value = math.NaN()
		b.gaps[j]++
		return
	}
	if !b.plain.has(c.form) {
		c.form = text
	}
	if !c.gap && !b.seen[j].has(c.form) {
		next, v := b.styles[j].with(c.text)
		if c.form == text {
			*c.value, c.fits = v, next.fits
		}
		if next != b.styles[j] || c.form != text {
			b.styles[j], b.sightings = style{next.fits, strings.Clone(next.unit)}, append(b.sightings, c)
			b.seen[j] |= 1 << c.form & b.plain
		}
	}
	if c.form == text || b.columns[j].literal {
		b.texts = append(b.texts, c)
	}
}
