package table

import (
	"fmt"
	"runtime"
	"strings"
)

// A reader holds what is known of a file so far.
type reader struct {
	input
	header  *header
	columns []*column // the predictors in order, then those below
	rows    int
	filled  int // rows, less the empty ones at the end
	notes   []string

	predictors                 []*column
	response, weights, cluster *column // each may be nil

	blockSize int
	alwaysCSV bool // for tests: parse plain blocks as if they had quotes
}

func newReader(f File) *reader {
	return &reader{input: input{File: &f, line: 1}, blockSize: 256 << 10}
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// start reads the header, which should hold the wanted names.
func (r *reader) start(wanted []string) (err error) {
	if r.header, err = r.readHeader(wanted); err != nil {
		return err
	}
	if r.header.unnamed {
		r.notef("The header has one field fewer than the rows, so its names start at the second column.")
	}
	if r.header.titles > 0 {
		r.notef("Skipped %s above the header, which is on line %d.", count(r.header.titles, "title line"), r.header.line)
	}
	return nil
}

// eachBlock hands the rest of the file's rows to use, in order.
func (r *reader) eachBlock(use func(*block) error) error {
	var last tail
	for b, err := range r.parsedBlocks {
		if err != nil {
			return err
		}
		if b.rows == 0 {
			continue
		}
		last.extend(&b.tail)
		if err := r.absorb(b); err != nil {
			return err
		}
		if err := use(b); err != nil {
			return err
		}
	}
	if r.filled == 0 {
		return r.errorf(0, "there are no rows below the header on line %d", r.header.line)
	}
	return r.checkTotals(&last)
}

// parsedBlocks yields blocks in order, while the next few are parsed on all
// cores. Only parsing leaves the caller's goroutine.
func (r *reader) parsedBlocks(yield func(*block, error) bool) {
	l := newLayout(r.File, r.header, r.columns, r.response == nil)
	depth := min(4*runtime.GOMAXPROCS(0), 32)
	var queue []*block
	var readErr error // reported after the faults of earlier lines
	for b := (*block)(nil); ; {
		for len(queue) < depth && !r.done() && readErr == nil {
			if b == nil {
				b = &block{layout: l, seen: make([]formSet, len(r.columns)), parsed: make(chan error, 1)}
			}
			if readErr = r.launch(b); readErr == nil {
				queue, b = append(queue, b), nil
			}
		}
		if len(queue) == 0 {
			break
		}
		if b, queue = queue[0], queue[1:]; !yield(b, <-b.parsed) {
			return
		}
	}
	if readErr != nil {
		yield(nil, readErr)
	}
}

// launch fills b with the next records and starts to parse them.
func (r *reader) launch(b *block) (err error) {
	b.firstLine = r.line
	if b.data, err = r.next(b.data, r.blockSize); err != nil {
		return err
	}
	b.maxRows = r.line - b.firstLine
	go func() {
		err := b.parse(r.alwaysCSV)
		if r.response != nil {
			b.findTail()
		}
		b.parsed <- err
	}()
	return nil
}

// absorb adds a parsed block to what the columns know, and numbers its text.
func (r *reader) absorb(b *block) error {
	if b.filled > 0 {
		r.filled = r.rows + b.filled
	}
	r.rows += b.rows
	for _, s := range b.sightings {
		r.columns[s.column].sight(s)
	}
	width := len(r.columns)
	for _, cell := range b.texts {
		c := r.columns[cell.column]
		if c.texts++; c.texts == 1 {
			c.sight(sighting{form: text, line: b.lines.line(cell.row), text: strings.Clone(cell.text)})
		}
		code, ok := c.code(cell.text)
		if !ok {
			code, ok = r.header.codeByValue(c, cell.text)
		}
		if !ok {
			return r.levelError(c, b.lines.line(cell.row), cell.text)
		}
		b.values[cell.row*width+cell.column] = float64(code)
	}
	if c := r.weights; c != nil && !c.forms.has(text) {
		for i := range b.rows {
			if w := b.values[i*width+c.index]; w < 0 {
				return r.cellError(c, b.lines.line(i), "the weight %g is negative; a weight is positive, or 0 to leave the row out", w)
			}
		}
	}
	return nil
}
