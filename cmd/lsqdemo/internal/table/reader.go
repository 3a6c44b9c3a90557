package table

import (
	"cmp"
	"fmt"
	"runtime"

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
	design  *design        // nil until the columns have been judged
	notes   []string

	predictors                 map[string]*column
	response, weights, cluster *column // each may be nil
	label                      int     // the field that names the rows, or -1

	terms    []Term          // of the predictors, some of which may yet be left out
	required map[string]bool // by key
	outcome  Term            // of the response and the columns that follow it
	saved    *Schema         // that describes the predictors, if the file is to be predicted

	streaming bool
	spare     []float64 // the memory of a chunk that is done with
	blockSize int       // in bytes
	window    int       // the cells that a stream holds back, to judge the columns by
}

func newReader(f File, spec Spec) *reader {
	return &reader{
		File: &f, line: 1, spec: spec, blockSize: 256 << 10, window: 1 << 19,
		predictors: map[string]*column{}, required: map[string]bool{},
	}
}

func (r *reader) predicting() bool { return r.saved != nil }

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// scan hands the file's rows to use, in order. It holds them back until there
// are more cells than the window, and those decide the design.
func (r *reader) scan(window int, use func([]*chunk) error) error {
	if err := r.open(); err != nil {
		return err
	}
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
		r.absorb(b)
		if b.rows > 0 {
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
func (r *reader) release(held []*chunk, last bool, use func([]*chunk) error) error {
	fault := r.judgeAll(held)
	// The label of a total is the likely cause of a fault among numbers or dates.
	err := cmp.Or(r.checkTotals(held, last), fault, r.checkWeights(held))
	if err == nil && r.design == nil {
		r.design, err = r.newDesign(held)
	}
	if err != nil {
		return err
	}
	return use(held)
}

func (r *reader) checkWeights(held []*chunk) error {
	if r.weights == nil {
		return nil
	}
	for _, k := range held {
		for i := range k.rows {
			if w := k.values[i*len(r.columns)+r.weights.index]; w < 0 {
				return r.cellError(r.weights, k.lines.line(i), "the weight %g is negative; a weight is positive, or 0 to leave the row out", w)
			}
		}
	}
	return nil
}

// checkTotals can find one only when it is given the last chunks.
func (r *reader) checkTotals(held []*chunk, last bool) error {
	if r.totals == nil {
		return nil
	}
	for _, k := range held {
		r.totals.Add(k.values, k.sums, k.lines.line)
	}
	if last {
		if line, from, to := r.totals.Find(func(j int) bool { return r.columns[j].kind == Number }); line > 0 {
			return r.errorf(line, "the row holds the sums or means of lines %d to %d; delete it and any like it, or pass -keep-totals if it is an observation", from, to)
		}
	}
	return nil
}

// parsedBlocks yields blocks in order, while the next few are parsed on all
// cores. Only parsing leaves the caller's goroutine.
func (r *reader) parsedBlocks(yield func(*block, error) bool) {
	l, depth := r.newLayout(), min(4*runtime.GOMAXPROCS(0), 32)
	var queue []*block
	var idle *block
	for {
		for len(queue) < depth && !r.done() {
			if idle == nil {
				idle = l.newBlock()
			}
			r.launch(idle)
			queue, idle = append(queue, idle), nil
		}
		if len(queue) == 0 || !yield(queue[0], <-queue[0].parsed) {
			return
		}
		idle, queue = queue[0], queue[1:]
	}
}

// launch fills b with the next records and starts to parse them. A failed read ends
// the file, and is b's fault, so that those of earlier lines are reported first.
func (r *reader) launch(b *block) {
	firstLine := r.line
	data, err := r.next(b.data, r.blockSize, r.trimFooter)
	if err != nil {
		r.eof, r.pending = true, nil
		b.parsed <- err
		return
	}
	b.data, b.firstLine = data, firstLine
	// A row takes a byte for each field, but the last may prove too short.
	n := min(r.line-b.firstLine, len(b.data)/len(b.names)+1) * len(b.columns)
	b.chunk, r.spare = &chunk{values: r.spare}, nil
	go func() {
		b.values = resized(b.values, n)
		err := b.parse()
		if err == nil && r.totals != nil {
			b.sums = r.totals.Sum(b.values)
		}
		b.parsed <- err
	}()
}

// absorb adds a parsed block to what the columns know.
func (r *reader) absorb(b *block) {
	b.firstRow, r.rows = r.rows, r.rows+b.rows
	for j, n := range b.gaps {
		r.columns[j].gaps += n
	}
	for _, s := range b.evidence {
		r.columns[s.column].learn(s)
	}
	for _, s := range b.texts {
		c := r.columns[s.column]
		r.addText(c, s)
		if c.fits&(anyNumber|boolean) != 0 && !c.literal { // its value may yet change
			b.sums = nil
		}
	}
}
