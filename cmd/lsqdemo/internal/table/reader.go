package table

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/totals"
)

// A reader holds what is known of a file so far.
type reader struct {
	input
	spec    Spec
	header  *header
	columns []*column // the predictors in order, then those below
	rows    int
	marks   notation       // the decimal marks of the columns that show theirs
	totals  *totals.Finder // nil unless they are sought
	notes   []string

	predictors                 []*column
	response, weights, cluster *column // each may be nil
	label                      int     // the field that names the rows, or -1

	terms    []Term          // of the predictors, some of which may yet be left out
	required map[string]bool // by key
	outcome  Term            // of the response and the columns that follow it

	streaming  bool
	predicting bool      // a schema describes the predictors
	spare      []float64 // the memory of a chunk that is done with

	blockSize int // in bytes
	window    int // the cells that a stream holds back, to judge the columns by
}

func newReader(f File, spec Spec) *reader {
	return &reader{input: input{File: &f, line: 1}, spec: spec, blockSize: 256 << 10, window: 1 << 19}
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// scan hands the rest of the file's rows to use, in order. It holds them back
// until there are more cells than the window, and judges the columns first.
func (r *reader) scan(window int, use func([]*chunk) error) error {
	var held []*chunk
	for b, err := range r.parsedBlocks {
		if err != nil {
			return err
		}
		// Empty rows count only if data follows them.
		if b.filled > 0 && r.rows > window/max(len(r.columns), 1) {
			if err := r.release(held, false, use); err != nil {
				return err
			}
			held, r.spare, window = nil, held[0].values, 0
		}
		if r.absorb(b); b.rows > 0 {
			held = append(held, b.chunk)
		}
		if window > 0 && r.rows > maxCells/max(len(r.columns), 1) {
			return r.errorf(b.firstLine, "the file has more than the limit of %d cells in use; fit it with -stream, or name fewer columns with -x", maxCells)
		}
	}
	for len(held) > 0 && held[len(held)-1].filled == 0 {
		held = held[:len(held)-1]
	}
	if len(held) == 0 {
		return r.errorf(0, "there are no rows below the header on line %d", r.header.line)
	}
	last := held[len(held)-1]
	last.rows, last.values = last.filled, last.values[:last.filled*len(r.columns)]
	return r.release(held, true, use)
}

// release judges the columns, checks the rows, and passes them on.
func (r *reader) release(held []*chunk, last bool, use func([]*chunk) error) (fault error) {
	for _, c := range r.columns {
		if !c.literal && !c.leftOut() {
			r.marks |= c.fits.mark()
		}
	}
	for _, c := range r.columns {
		if err := r.judge(c, held); err != nil && r.predicting && c.role == measure {
			c.kind, c.fits, r.response.kind = ignored, 0, ignored
			r.notef("The predictions are not scored: %v.", err)
		} else {
			fault = cmp.Or(fault, err)
		}
	}
	for _, k := range held {
		for i := 0; r.weights != nil && fault == nil && i < k.rows; i++ {
			if w := k.values[i*len(r.columns)+r.weights.index]; w < 0 {
				fault = r.cellError(r.weights, k.lines.line(i), "the weight %g is negative; a weight is positive, or 0 to leave the row out", w)
			}
		}
		if r.totals != nil {
			r.totals.Add(k.values, k.digest, k.lines.line)
		}
	}
	// The label of a total is the likely cause of a fault among numbers or dates.
	if r.totals != nil && last {
		if line, from, to := r.totals.Find(func(j int) bool { return r.columns[j].kind == Number }); line > 0 {
			return r.errorf(line, "the row holds the sums or means of lines %d to %d; delete it and any like it, or pass -keep-totals if it is an observation", from, to)
		}
	}
	if fault != nil {
		return fault
	}
	return use(held)
}

// parsedBlocks yields blocks in order, while the next few are parsed on all
// cores. Only parsing leaves the caller's goroutine.
func (r *reader) parsedBlocks(yield func(*block, error) bool) {
	l, width := r.newLayout(), len(r.columns)
	depth := min(4*runtime.GOMAXPROCS(0), 32)
	var queue []*block
	var readErr error // reported after the faults of earlier lines
	for b := (*block)(nil); ; {
		for len(queue) < depth && !r.done() && readErr == nil {
			if b == nil {
				b = &block{layout: l, parsed: make(chan error, 1), gaps: make([]int, width), seen: make([]formSet, width), styles: slices.Repeat([]style{anyStyle}, width)}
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
	if b.data, err = r.next(b.data, r.blockSize, r.trimFooter); err != nil {
		return err
	}
	// A row takes a byte for each field, but the last may prove too short.
	n := min(r.line-b.firstLine, len(b.data)/len(b.names)+1) * len(b.columns)
	b.chunk, r.spare = &chunk{values: r.spare}, nil
	go func() {
		b.values = resized(b.values, n)
		err := b.parse()
		if err == nil && r.totals != nil {
			b.digest = r.totals.Digest(b.values)
		}
		b.parsed <- err
	}()
	return nil
}

// absorb adds a parsed block to what the columns know.
func (r *reader) absorb(b *block) {
	b.firstRow, r.rows = r.rows, r.rows+b.rows
	for j, n := range b.gaps {
		r.columns[j].gaps += n
	}
	for _, s := range b.sightings {
		r.columns[s.column].sight(s)
	}
	for _, s := range b.texts {
		c := r.columns[s.column]
		if r.addText(c, s); c.fits&(anyNumber|boolean) != 0 && !c.literal {
			b.digest = nil
		}
	}
}
