package table

import (
	"math"
	"runtime"
	"runtime/debug"

	"github.com/qrfit/qrfit/internal/parallel"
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
	t := d.summary()
	d.resize(t, r.rows)
	for len(rest) > 0 {
		n := 0
		for bytes := 0; n < len(rest) && bytes < releaseBytes; n++ {
			bytes += 8 * len(rest[n].values)
			for _, from := range rest[n].lines {
				t.lines.add(rest[n].firstRow+from.row, from.line)
			}
		}
		parallel.For(n, runtime.GOMAXPROCS(0), func(i int) {
			d.fill(t, rest[i].firstRow, rest[i].values)
			rest[i].values = nil
		})
		if rest = rest[n:]; len(rest) > 0 {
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
	const squares = 4
	if dummies > maxDummyCells/(r.rows+squares*min(dummies, maxColumns)) {
		return r.errorf(0, "the categories need %d dummies on %d rows, which is past the limit of %d MiB for them; leave out column %s or merge some of its %d levels",
			dummies, r.rows, maxDummyCells>>17, quote(widest.Name), len(widest.Levels))
	}
	return nil
}
