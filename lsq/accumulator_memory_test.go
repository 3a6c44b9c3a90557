package lsq_test

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func TestNarrowAccumulatorsStaySmall(t *testing.T) {
	const rows, series = 2000, 120
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, rows, 2), testkit.Normals(random, rows)
	wide := testkit.Matrix(random, 300, 60)
	singly := func(acc *lsq.Accumulator, rows int, weight float64) {
		for i := range rows {
			accepted(t, acc.AddRow(x.Row(i), y[i], weight))
		}
	}
	inBatches := func(acc *lsq.Accumulator) {
		for lo, hi := 0, 0; lo < rows; lo = hi {
			hi = min(rows, lo+random.IntN([]int{9, 70, 400}[random.IntN(3)]))
			accepted(t, acc.Add(x.Slice(lo, hi, 0, 2), y[lo:hi]))
		}
	}
	everyLevel := func(acc *lsq.Accumulator) { // with scaled columns, and the longest queue
		singly(acc, 1, 1e300)
		for range 59 {
			accepted(t, acc.Merge(acc))
		}
		singly(acc, 300, 1)
	}
	for name, feed := range map[string]func(*lsq.Accumulator){
		"rows":          func(acc *lsq.Accumulator) { singly(acc, rows, 1) },
		"weighted rows": func(acc *lsq.Accumulator) { singly(acc, rows, 2) },
		"batches":       inBatches,
		"merges":        everyLevel,
		"loaded": func(acc *lsq.Accumulator) {
			everyLevel(acc)
			accepted(t, acc.UnmarshalBinary(stored(acc)))
			inBatches(acc)
		},
	} {
		settledHeap := func() int64 { runtime.GC(); return liveHeap() } // pools take two collections
		live, before := make([]*lsq.Accumulator, series), settledHeap()
		for i := range live {
			testkit.Must(accumulated(t, wide, y[:300]).Solve()) // leaves large buffers in the pools
			live[i] = lsq.NewAccumulator(2)
			feed(live[i])
			testkit.Must(live[i].Solve())
		}
		each := (settledHeap() - before) / series
		if t.Logf("%s: %d bytes", name, each); each >= 8000 {
			t.Errorf("%s: an accumulator holds %d bytes", name, each)
		}
		runtime.KeepAlive(live)
	}
}

func TestAccumulatorReset(t *testing.T) {
	random := testkit.Random(2)
	x, y := mat.NewDense(3001, 3, testkit.Normals(random, 3*3001)), testkit.Normals(random, 3001)
	data, _, _ := x.Raw()
	feed := func(acc *lsq.Accumulator, weight float64) {
		for i := range y {
			accepted(t, acc.AddRow(data[3*i:][:3], y[i], weight))
		}
	}
	used, fresh := lsq.NewAccumulator(3), lsq.NewAccumulator(3)
	feed(used, 1e200)
	used.Reset()
	if _, err := used.Solve(); err == nil || used.N() != 0 || !bytes.Equal(stored(used), stored(fresh)) {
		t.Errorf("after Reset: %d rows, and Solve gives %v", used.N(), err)
	}
	feed(used, 1)
	if feed(fresh, 1); !bytes.Equal(stored(used), stored(fresh)) {
		t.Error("the earlier rows have left a trace")
	}
	if allocations := testing.AllocsPerRun(20, func() { used.Reset(); feed(used, 1) }); allocations != 0 && !testkit.Race {
		t.Errorf("%v allocations", allocations)
	}
}
