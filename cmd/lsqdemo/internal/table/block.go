package table

import (
	"math"
	"slices"
	"strings"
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

	texts    []cell // all but plain numbers and missing values
	evidence []cell // those that may tell their column something new
	gaps     []int  // by column

	// By column, over all uses of the block.
	seen   []formSet // the plain numbers that have been passed on as evidence
	styles []style
}

func (l *layout) newBlock() *block {
	n := len(l.columns)
	return &block{layout: l, parsed: make(chan error, 1), gaps: make([]int, n), seen: make([]formSet, n), styles: slices.Repeat([]style{anyStyle}, n)}
}

// A chunk is the rows of a block, with one number for each cell in use.
type chunk struct {
	firstRow int
	rows     int
	filled   int       // rows, less the empty ones at the end
	values   []float64 // rows × columns, row-major
	lines    lineIndex
	labels   labelList    // empty unless they are kept
	sums     *totals.Sums // nil if out of date
}

// A cell is a text from the file, with the place for its value.
type cell struct {
	text         string
	value        *float64
	line, column int
	form         form     // text, unless it was read as a plain number
	fits         notation // those left to its column after it, as far as the block knows
	placeholder  bool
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
	l := &layout{File: r.File, header: r.header, columns: r.columns, keepEmpty: r.predicting(), label: -1,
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

func (b *block) parse() error {
	s := unsafe.String(unsafe.SliceData(b.data), len(b.data))
	b.texts, b.evidence = b.texts[:0], b.evidence[:0]
	clear(b.gaps)
	for at, line := 0, b.firstLine; at < len(s); line++ {
		blank := blankLine(s[at:], b.separator)
		if blank > 0 && (!b.keepEmpty || strings.Count(s[at:at+blank], string(b.separator))+1 < len(b.names)) {
			at += blank
			continue
		}
		var err error
		if at, line, err = b.parseRow(s, at, line, blank > 0); err != nil {
			return err
		}
	}
	b.values = b.values[:b.rows*len(b.columns)]
	return nil
}

// parseRow adds the row that starts at s[at]. A cell that is just a number is read
// in the same pass that finds its end.
func (b *block) parseRow(s string, at, line int, blank bool) (next, lastLine int, err error) {
	separator, otherMark := b.separator, byte(',')
	if separator == ',' {
		otherMark = '.'
	}
	row, label, lastLine := b.values[b.rows*len(b.columns):], "", line
	direct, seen, fields, surplus := b.direct, b.seen, 0, false
	for last := false; !last; fields++ {
		if fields < len(direct) && direct[fields] >= 0 {
			j := direct[fields]
			v, f, end := scanNumber(s, at, otherMark)
			if s[end] == '\r' {
				end++
			}
			last = s[end] == '\n'
			if (last || s[end] == separator) && seen[j].has(f) {
				row[j], at = v, end+1
				continue
			}
		}
		content, quoted, end := cut(s, at, separator)
		if end < 0 {
			return 0, 0, b.errorf(line, `a quotation mark is left open or is not at the edge of its cell; quote the whole cell, and double the marks inside it, as in "5"" pipe"`)
		}
		if quoted {
			lastLine += strings.Count(s[at:end], "\n")
		}
		if fields == b.label {
			label = content
		}
		if fields < len(b.columnsOf) {
			for _, j := range b.columnsOf[fields] {
				b.store(cell{text: content, value: &row[j], line: line, column: j}, quoted)
			}
		} else if content != "" {
			surplus = true
		}
		at, last = end+1, s[end] == '\n'
	}
	switch {
	case fields >= len(b.names) && !surplus:
		b.lines.add(b.rows, line)
		if b.label >= 0 {
			b.labels.add(label)
		}
		b.rows++
		if !blank {
			b.filled = b.rows
		}
	case !blank:
		mend := "give each column a cell, empty if its value is missing"
		if surplus {
			mend = "name every column, and put quotes around a cell that holds " + quote(string(separator))
		}
		err = b.errorf(line, "the row has %s, but the header on line %d calls for %d; %s", plain.Count(fields, "field"), b.header.line, len(b.names), mend)
	}
	return at, lastLine, err
}

// store gives a cell its value if it is missing or a plain number, and otherwise sets it aside.
func (b *block) store(c cell, quoted bool) {
	j := c.column
	*c.value, c.form = plainNumber(c.text)
	c.placeholder = c.form == text && isPlaceholder(c.text)
	if c.text == "" || b.isMarker(&c, quoted) {
		*c.value = math.NaN()
		b.gaps[j]++
		return
	}
	if !b.plain.has(c.form) {
		c.form = text
	}
	if !c.placeholder && !b.seen[j].has(c.form) {
		next, v := b.styles[j].with(c.text)
		if c.form == text {
			*c.value, c.fits = v, next.fits
		} else {
			b.seen[j] |= 1 << c.form
		}
		if next != b.styles[j] || c.form != text {
			b.styles[j], b.evidence = style{next.fits, strings.Clone(next.unit)}, append(b.evidence, c)
		}
	}
	if c.form == text || b.columns[j].literal {
		b.texts = append(b.texts, c)
	}
}

// isMarker reports whether a cell stands for a missing value, whatever else its column holds.
func (l *layout) isMarker(c *cell, quoted bool) bool {
	if l.Missing == nil {
		return c.placeholder && !quoted && slices.Contains(markers, c.text)
	}
	return slices.Contains(l.Missing, Escape(c.text)) || c.form != text && slices.Contains(l.sentinels, *c.value)
}
