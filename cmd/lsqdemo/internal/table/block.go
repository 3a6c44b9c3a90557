package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unsafe"
)

// A block is some whole records and the result of parsing them. Blocks are
// parsed concurrently, and used again for later parts of the file.
type block struct {
	*layout
	data      []byte
	firstLine int
	maxRows   int
	parsed    chan error

	rows      int
	values    []float64 // rows × columns, row-major
	lines     lineIndex
	texts     []textCell // to be replaced in values by their level's number
	sightings []sighting
	seen      []formSet // by column, over all uses of the block
	quoted    bool
	filled    int           // rows, less the empty ones at the end
	starts    [tailRows]int // in data, of the last rows, by row modulo tailRows
	tail      tail
}

// A layout says what to do with each field. It does not change during parsing.
type layout struct {
	*File
	*header
	columns   []*column
	columnsOf [][]int // by field; the weights or the cluster may also be a predictor
	direct    []int   // by field: its one column if that takes numbers, or else -1
	keepEmpty bool    // rows of empty cells, so that predictions line up with the file
}

// A textCell is a cell that holds text. The string may point into the block.
type textCell struct {
	row, column int
	text        string
}

// A sighting is the first cell of some form in a column.
type sighting struct {
	column int
	form   form
	line   int
	text   string
}

func newLayout(f *File, h *header, columns []*column, keepEmpty bool) *layout {
	l := &layout{f, h, columns, make([][]int, len(h.names)), slices.Repeat([]int{-1}, len(h.names)), keepEmpty}
	for j, c := range columns {
		l.columnsOf[c.field] = append(l.columnsOf[c.field], j)
	}
	for field, js := range l.columnsOf {
		if len(js) == 1 && !columns[js[0]].literal {
			l.direct[field] = js[0]
		}
	}
	return l
}

// parse splits plain lines itself, and leaves quoting to encoding/csv.
func (b *block) parse(alwaysCSV bool) error {
	b.rows, b.filled, b.lines, b.texts, b.sightings = 0, 0, b.lines[:0], b.texts[:0], b.sightings[:0]
	// A row takes a byte for each field, but the last may prove too short.
	n := min(b.maxRows, len(b.data)/len(b.names)+1) * len(b.columns)
	if cap(b.values) < n {
		b.values = make([]float64, n)
	}
	b.values = b.values[:n]
	defer func() { b.values = b.values[:b.rows*len(b.columns)] }()
	if b.quoted = alwaysCSV || bytes.IndexByte(b.data, '"') >= 0; b.quoted {
		return b.parseCSV()
	}
	return b.parsePlain(unsafe.String(unsafe.SliceData(b.data), len(b.data)))
}

func (b *block) parseCSV() error {
	quotePadding(b.data, b.separator)
	r := newCSVReader(b.data, b.separator)
	for counted, nextLine := 0, b.firstLine; ; {
		start := int(r.InputOffset())
		if b.keepEmpty && len(b.names) == 1 {
			counted, nextLine = start, nextLine+bytes.Count(b.data[counted:start], newline)
			b.emptyLines(b.data[start:], nextLine)
		}
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return b.quotingError(err)
		}
		line, _ := r.FieldPos(0)
		line += b.firstLine - 1
		if allBlank(cells) {
			b.emptyRow(len(cells), line)
			continue
		}
		b.starts[b.rows%tailRows] = start
		row, used := b.values[b.rows*len(b.columns):], len(trimBlank(cells))
		for field, cell := range cells[:min(len(cells), len(b.names))] {
			b.store(row, field, cell, line)
		}
		if err := b.endRow(len(cells), used, line); err != nil {
			return err
		}
	}
}

// emptyLines adds the empty lines at the start of data, which encoding/csv passes over.
func (b *block) emptyLines(data []byte, line int) {
	for text := range bytes.Lines(data) {
		if string(text) != "\n" && string(text) != "\r\n" {
			return
		}
		b.emptyRow(1, line)
		line++
	}
}

func (b *block) quotingError(err error) error {
	var bad *csv.ParseError
	if !errors.As(err, &bad) {
		return b.errorf(b.firstLine, "%w", err)
	}
	return b.errorf(b.firstLine+bad.StartLine-1,
		`a quotation mark is left open or is not at the edge of its cell; quote the whole cell, and double the marks inside it, as in "5"" pipe"`)
}

// parsePlain parses lines without quotes. A cell that is just a number is
// read in the same pass that finds its end.
func (b *block) parsePlain(s string) error {
	separator, otherMark := b.separator, byte(',')
	if separator == ',' {
		otherMark = '.'
	}
	for at, line := 0, b.firstLine; at < len(s); line++ {
		if n := blankLine(s[at:], separator); n > 0 {
			b.emptyRow(1+strings.Count(s[at:at+n], string(separator)), line)
			at += n
			continue
		}
		b.starts[b.rows%tailRows] = at
		row, fields, used := b.values[b.rows*len(b.columns):], 0, 0
		for last := false; !last; fields++ {
			end := at
			if fields < len(b.direct) && b.direct[fields] >= 0 {
				j := b.direct[fields]
				var f form
				row[j], f, end = scanNumber(s, at, otherMark)
				if s[end] == '\r' {
					end++
				}
				// Text is never in seen, and store records the first of each other form.
				if last = s[end] == '\n'; (last || s[end] == separator) && b.seen[j].has(f) {
					at = end + 1
					continue
				}
			}
			for s[end] != separator && s[end] != '\n' {
				end++
			}
			if fields < len(b.direct) {
				b.store(row, fields, s[at:end], line)
			} else if strings.TrimSpace(s[at:end]) != "" {
				used = fields + 1
			}
			at, last = end+1, s[end] == '\n'
		}
		if err := b.endRow(fields, used, line); err != nil {
			return err
		}
	}
	return nil
}

// blankLine returns the length of the first line if it has only separators
// and spaces, or else 0.
func blankLine(s string, separator byte) int {
	for i, r := range s {
		if r == '\n' {
			return i + 1
		}
		if r != rune(separator) && !unicode.IsSpace(r) {
			break
		}
	}
	return 0
}

// store puts a cell into each column that comes from its field.
func (b *block) store(row []float64, field int, cell string, line int) {
	for _, j := range b.columnsOf[field] {
		cell = strings.TrimSpace(cell)
		f := text
		if !b.columns[j].literal {
			row[j], f = parseCell(cell)
		} else if isMissing(cell) {
			row[j], f = math.NaN(), missing
		}
		if f == text {
			b.texts = append(b.texts, textCell{b.rows, j, cell})
		} else if !b.seen[j].has(f) {
			b.seen[j] |= 1 << f
			b.sightings = append(b.sightings, sighting{j, f, line, strings.Clone(cell)})
		}
	}
}

// endRow accepts a row of so many fields, of which those after used are blank.
func (b *block) endRow(fields, used, line int) error {
	if want := len(b.names); fields < want || used > want {
		mend := "give each column a cell, empty if its value is missing, and delete notes below the data"
		if used > want {
			mend = "name every column, and put quotes around a cell that holds " + quote(string(b.separator))
		}
		return b.errorf(line, "the row has %s, but the header on line %d calls for %d; %s", count(fields, "field"), b.header.line, want, mend)
	}
	b.lines.add(b.rows, line)
	b.rows++
	b.filled = b.rows
	return nil
}

// emptyRow takes a line of so many empty cells for a row of missing values, if
// such rows are kept and it has a cell for each column.
func (b *block) emptyRow(fields, line int) {
	if !b.keepEmpty || fields < len(b.names) {
		return
	}
	for field := range b.names {
		b.store(b.values[b.rows*len(b.columns):], field, "", line)
	}
	b.lines.add(b.rows, line)
	b.rows++
}
