package main

// Kernels that multiply a vector by a matrix less its shifts, where the matrix lies:
// as runs of adjacent numbers, ldx apart. They take four runs at a time, of any length.

const shiftedParams = "runs, length int, x []float64, ldx int, shift, v, sums []float64, lead int"

func init() {
	register([]kernel{
		{"rowDots", shiftedParams, "", func(b *builder) { b.shifted(form{dots: true, rows: true}) }},
		{"columnAxpys", shiftedParams, "", func(b *builder) { b.shifted(form{}) }},
		{"rowAxpys", shiftedParams, "", func(b *builder) { b.shifted(form{rows: true}) }},
		{"columnDots", shiftedParams, "", func(b *builder) { b.shifted(form{dots: true}) }},
	})
}

type form struct {
	dots bool // each run has a sum, and v goes along it; or else the other way round
	rows bool // the runs are rows, and so the shifts go along them
}

func (b *builder) shifted(f form) {
	const group = 4
	first, ldx, runs := b.arg("x"), b.strideArg("ldx"), b.arg("runs")
	across, along := "v", "sums"
	if f.dots {
		across, along = along, across
	}
	own, shifts := b.arg(across), b.arg("shift")
	for _, n := range []int{group, 1} {
		b.loop(runs, n, func() {
			held, origins := b.zeros(n), b.vecs(n) // the runs' sums or factors, and their shifts
			for k := range n {
				if !f.dots {
					b.broadcast(held[k], at(own, k))
				}
				if !f.rows {
					b.broadcast(origins[k], at(shifts, k))
				}
			}
			b.scope(func() { b.alongRuns(f, first, ldx, b.arg(along), held, origins) })
			if f.dots {
				b.addTotals(own, 0, held)
			}
			b.addTimes(first, ldx, n)
			b.skip(n, own, shifts)
		})
	}
}

// alongRuns does a group of runs, and prefetches lead elements further on in each.
func (b *builder) alongRuns(f form, first, ldx, along reg, held, origins []vec) {
	ahead := b.strideArg("lead")
	b.addReg(ahead, first)
	x, next := b.cursor(b.clone(first), ldx, len(held)), b.cursor(ahead, ldx, len(held))
	pointers := append(append(x.pointers, next.pointers...), along)
	var shift reg
	if f.rows {
		shift = b.arg("shift")
		pointers = append(pointers, shift)
	}
	step := func(i, lanes int) {
		shared, term := b.vec(), b.vec() // v, or the sum of the group's terms
		if f.rows {
			b.loadFirst(lanes, origins[0], at(shift, i))
		}
		if f.dots {
			b.loadFirst(lanes, shared, at(along, i))
		} else {
			b.zero(shared)
		}
		for k, v := range held {
			if i == 0 {
				b.prefetchClose(next.at(k, 0))
			}
			b.loadFirst(lanes, term, x.at(k, i))
			if f.rows {
				b.sub(term, term, origins[0])
			} else {
				b.sub(term, term, origins[k])
			}
			if f.dots != f.rows { // the transposed product passes over gaps
				b.scope(func() {
					present := b.vec()
					b.compare(present, term, equal, term)
					b.keep(term, present, term)
				})
			}
			if f.dots {
				b.fma(v, term, shared)
			} else {
				b.fma(shared, term, v)
			}
		}
		if !f.dots {
			b.addTo(at(along, i), shared)
		}
	}
	length := b.arg("length")
	b.loop(length, lineLanes, func() {
		for i := 0; i < lineLanes; i += b.lanes {
			b.scope(func() { step(i, b.lanes) })
		}
		b.skip(lineLanes, pointers...)
	})
	b.choose(length, 1, lineLanes-1, func(n int) {
		for i := 0; i < n; i += b.lanes {
			b.scope(func() { step(i, min(b.lanes, n-i)) })
		}
	})
}
