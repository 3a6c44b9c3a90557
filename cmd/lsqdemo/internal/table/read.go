package table

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"

	"github.com/qrfit/qrfit/internal/parallel"
)

// Left to itself, the collector lets the heap double before it runs. The heap
// is a few arrays without pointers, so to run it after every releaseBytes of
// garbage costs little, and keeps the peak close to the size of the design.
const releaseBytes = 16 << 20

// Read reads the whole of a file.
func Read(f File, spec Spec) (*Table, error) { return newReader(f, spec).read() }

// read keeps all chunks, since the size of the design is known only at the end.
func (r *reader) read() (t *Table, err error) {
	err = r.scan(math.MaxInt, func(all []*chunk) (err error) {
		t, err = r.design.assemble(all)
		return err
	})
	return t, err
}

// assemble moves the chunks into a table, and gives back their memory as it goes.
func (d *design) assemble(rest []*chunk) (*Table, error) {
	t := d.summary()
	d.resize(t, d.rows)
	for len(rest) > 0 {
		n := 0
		for bytes := 0; n < len(rest) && bytes < releaseBytes; n++ {
			bytes += 8 * len(rest[n].values)
			t.labels.extend(rest[n].labels)
			for _, from := range rest[n].lines {
				t.lines.add(rest[n].firstRow+from.row, from.line)
			}
		}
		faults := make([]error, n)
		parallel.For(n, runtime.GOMAXPROCS(0), func(i int) {
			faults[i] = d.fill(t, rest[i].firstRow, rest[i].values)
			rest[i].values, rest[i].labels = nil, labelList{}
		})
		if err := cmp.Or(faults...); err != nil {
			return nil, err
		}
		rest = rest[n:]
		if len(rest) > 0 {
			debug.FreeOSMemory()
		}
	}
	return t, nil
}
