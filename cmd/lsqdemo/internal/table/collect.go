package table

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// cells are the parsed rows of a whole file. They wait in chunks, since the
// size of the design is known only at the end.
type cells struct {
	chunks []chunk
	lines  lineIndex
}

type chunk struct {
	firstRow int
	values   []float64
}

// Left to itself, the collector lets the heap double before it runs. The heap
// is a few arrays without pointers, so to run it after every releaseBytes of
// garbage costs little, and keeps the peak close to the size of the design.
const releaseBytes = 16 << 20

func (r *reader) read(spec Spec) (*Table, error) {
	if err := r.open(spec); err != nil {
		return nil, err
	}
	cells, err := r.collect()
	if err != nil {
		return nil, err
	}
	return r.assemble(r.describe(spec, cells), cells)
}

// collect parses and judges the rest of the file.
func (r *reader) collect() (*cells, error) {
	all, garbage := new(cells), 0
	err := r.eachBlock(func(b *block) error {
		if r.rows > maxCells/max(len(r.columns), 1) {
			return r.errorf(b.firstLine, "the file has more than the limit of %d cells in use; fit it with -stream, or name fewer columns with -x", maxCells)
		}
		firstRow := r.rows - b.rows
		for _, from := range b.lines {
			all.lines.add(firstRow+from.row, from.line)
		}
		all.chunks, b.values = append(all.chunks, chunk{firstRow, b.values}), nil
		// encoding/csv makes a string of each record.
		if garbage += oneIf(b.quoted) * len(b.data); garbage > releaseBytes {
			garbage = 0
			runtime.GC()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.rows = r.filled
	all.truncate(r.rows, len(r.columns))
	return all, r.judgeAll()
}

// truncate keeps the first rows.
func (all *cells) truncate(rows, width int) {
	all.chunks = slices.DeleteFunc(all.chunks, func(c chunk) bool { return c.firstRow >= rows })
	last := &all.chunks[len(all.chunks)-1]
	last.values = last.values[:(rows-last.firstRow)*width]
}

// assemble moves the cells into a table, and gives back their memory as it goes.
func (r *reader) assemble(s Schema, cells *cells) (*Table, error) {
	if err := r.checkSize(s); err != nil {
		return nil, err
	}
	d := r.newDesign(s)
	t := &d.shape
	t.Notes, t.lines = r.finalNotes(), cells.lines
	d.resize(t, r.rows)
	for rest := cells.chunks; len(rest) > 0; {
		var group sync.WaitGroup
		n := 0
		for bytes := 0; n < len(rest) && bytes < releaseBytes; n++ {
			bytes += 8 * len(rest[n].values)
		}
		for part := range slices.Chunk(rest[:n], (n-1)/runtime.GOMAXPROCS(0)+1) {
			group.Add(1)
			go func() {
				defer group.Done()
				for _, c := range part {
					d.fill(t, c.firstRow, c.values)
				}
				clear(part)
			}()
		}
		group.Wait()
		if rest = rest[n:]; len(rest) > 0 {
			debug.FreeOSMemory()
		}
	}
	table := *t // which must not keep the reader alive
	return &table, nil
}

// checkSize refuses categories whose dummies would make the design too large.
func (r *reader) checkSize(s Schema) error {
	width := 0
	var widest Column
	for _, c := range s.Columns {
		width += c.width()
		if len(c.Levels) > len(widest.Levels) {
			widest = c
		}
	}
	if width > maxColumns || width > maxCells/r.rows {
		return r.errorf(0, "with dummies the design is %d rows by %d columns, past the limit of %d columns or %d cells; leave out column %s or merge some of its %d levels",
			r.rows, width, maxColumns, maxCells, quote(widest.Name), len(widest.Levels))
	}
	return nil
}
