package main

import "slices"

// Kernels that multiply a vector by the transpose of a matrix less its shifts, and pass over
// its gaps. The matrix lies as runs of adjacent numbers, ldx apart and of any length.

const transposedParams = "runs, length int, x []float64, ldx int, shift, v, sums []float64, lead int"

func init() {
	register([]kernel{
		{"rowAxpys", transposedParams, "", rowAxpys},
		{"columnDots", transposedParams, "", columnDots},
	})
}

// rowAxpys adds each row, times its element of v, to the sums.
func rowAxpys(b *builder) {
	v := b.arg("v")
	b.groupsOfRuns(func(n int, first, ldx reg) {
		factors, shifts, sums := b.broadcasts(v, n), b.arg("shift"), b.arg("sums")
		b.alongRuns(n, first, ldx, []reg{shifts, sums}, func(x cursor, i, lanes int) {
			shift, sum := b.loadedFirst(lanes, at(shifts, i)), b.zeros(1)[0]
			for k, factor := range factors {
				b.addUnlessGap(sum, x.at(k, i), lanes, shift, factor)
			}
			b.addTo(at(sums, i), sum)
		})
	})
}

// columnDots adds the product of each column with v to its element of the sums.
func columnDots(b *builder) {
	shifts, sums := b.arg("shift"), b.arg("sums")
	b.groupsOfRuns(func(n int, first, ldx reg) {
		shift, totals, v := b.broadcasts(shifts, n), b.zeros(n), b.arg("v")
		b.alongRuns(n, first, ldx, []reg{v}, func(x cursor, i, lanes int) {
			factor := b.loadedFirst(lanes, at(v, i))
			for k, total := range totals {
				b.addUnlessGap(total, x.at(k, i), lanes, shift[k], factor)
			}
		})
		b.addTotals(sums, 0, totals)
		b.skip(n, sums)
	})
}

// addUnlessGap adds (x − shift)·factor to sum, in those of the first lanes where x is no NaN.
func (b *builder) addUnlessGap(sum vec, x mem, lanes int, shift, factor vec) {
	b.scope(func() {
		term, present := b.loadedFirst(lanes, x), b.vec()
		b.sub(term, term, shift)
		b.compare(present, term, equal, term)
		b.keep(term, present, term)
		b.fma(sum, term, factor)
	})
}

// groupsOfRuns calls body for four runs at a time, and then for single ones.
func (b *builder) groupsOfRuns(body func(n int, first, ldx reg)) {
	first, ldx, runs := b.arg("x"), b.strideArg("ldx"), b.arg("runs")
	for _, n := range []int{4, 1} {
		b.loop(runs, n, func() {
			body(n, first, ldx)
			b.addTimes(first, ldx, n)
		})
	}
}

// alongRuns walks along n runs and some vectors, and calls step with the offset and the
// length of each piece. It prefetches lead elements further on in each run.
func (b *builder) alongRuns(n int, first, ldx reg, vectors []reg, step func(x cursor, i, lanes int)) {
	ahead, length := b.strideArg("lead"), b.arg("length")
	b.addReg(ahead, first)
	x, next := b.cursor(b.clone(first), ldx, n), b.cursor(ahead, ldx, n)
	take := func(elements int) {
		for k := range n {
			b.prefetchClose(next.at(k, 0))
		}
		for i := 0; i < elements; i += b.lanes {
			b.scope(func() { step(x, i, min(b.lanes, elements-i)) })
		}
	}
	b.loop(length, lineLanes, func() {
		take(lineLanes)
		b.skip(lineLanes, slices.Concat(vectors, x.pointers, next.pointers)...)
	})
	b.choose(length, 1, lineLanes-1, take)
}
