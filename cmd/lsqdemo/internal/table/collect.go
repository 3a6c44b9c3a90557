package table

import (
	"math"
	"runtime/debug"
)

// Left to itself, the collector lets the heap double before it runs. The heap
// is a few arrays without pointers, so to run it after every releaseBytes of
// garbage costs little, and keeps the peak close to the size of the design.
const releaseBytes = 16 << 20

// read keeps all chunks, since the size of the design is known only at the end.
func (r *reader) read() (t *Table, err error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	err = r.scan(math.MaxInt, func(all []*chunk) error {
		s := r.describe(all)
		if err := r.checkSize(s); err != nil {
			return err
		}
		t = r.assemble(r.newDesign(s), all)
		return nil
	})
	return t, err
}

// assemble moves the chunks into a table, and gives back their memory as it goes.
func (r *reader) assemble(d *design, rest []*chunk) *Table {
	type task struct {
		*chunk
		firstRow int
	}
	t := d.summary()
	d.resize(t, r.rows)
	for row := 0; len(rest) > 0; {
		var tasks []task
		for bytes := 0; len(rest) > 0 && bytes < releaseBytes; rest = rest[1:] {
			k := rest[0]
			for _, from := range k.lines {
				t.lines.add(row+from.row, from.line)
			}
			tasks, row, bytes = append(tasks, task{k, row}), row+k.rows, bytes+8*len(k.values)
		}
		inParallel(tasks, 1, func(k *task) {
			d.fill(t, k.firstRow, k.values)
			k.values = nil
		})
		if len(rest) > 0 {
			debug.FreeOSMemory()
		}
	}
	return t
}

// checkSize refuses categories whose dummies would make the design too large.
func (r *reader) checkSize(s Schema) error {
	dummies := 0
	var widest Column
	for _, c := range s.Columns {
		dummies += c.width() * oneIf(c.Kind == Category)
		if len(c.Levels) > len(widest.Levels) {
			widest = c
		}
	}
	if dummies > min(maxDummies, maxDummyCells/r.rows) {
		return r.errorf(0, "the categories need %d dummies on %d rows, past the limit of %d dummies or %d cells; leave out column %s or merge some of its %d levels",
			dummies, r.rows, maxDummies, maxDummyCells, quote(widest.Name), len(widest.Levels))
	}
	return nil
}
