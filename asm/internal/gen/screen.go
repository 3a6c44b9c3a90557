package main

// Kernels that sum the columns of a matrix with gaps. The order of the terms and
// of the sums is that of asm.RowTerms and asm.GappySums.

func init() {
	register([]kernel{
		{"rowTerms", "terms []float64, ldt int, y, weights []float64, yScale, shift, wScale float64", "", rowTerms},
		{"sumDown", "rows, cols int, x []float64, ldx int, terms []float64, ldt int, shift, sums []float64", "", sumDown},
		{"sumAcross", "rows, cols int, x []float64, ldx, ahead int, terms []float64, ldt int, shift, sums []float64, lds int", "", sumAcross},
		{"fillGaps", "x, present, weights []float64", "count, squares float64", fillGaps},
		{"weighPresent", "x, factors []float64, marks *[Lanes]float64", "squares float64", weighPresent},
		{"addPowers", "starts []int, table, sums, squares []float64", "", addPowers},
		{"addOuter", "starts []int, left, right, g []float64, ldg int", "", addOuter},
	})
}

const (
	termCount = 4
	sumCount  = 8
	outerRows = 4
	lineLanes = 8 // float64s in a cache line
)

func rowTerms(b *builder) {
	y, weights := b.arg("y"), b.arg("weights")
	terms := b.cursor(b.arg("terms"), b.strideArg("ldt"), termCount)
	yScale, shift, wScale := b.floatArg("yScale"), b.floatArg("shift"), b.floatArg("wScale")
	zero, one := b.constant(0), b.constant(1)
	b.stream("y_len", 1, append(terms.pointers, y, weights), func(_, i int) {
		v, w, mask, term := b.loaded(at(y, i)), b.loaded(at(weights, i)), b.vec(), b.vec()
		b.fma(w, v, zero) // a gap in y becomes one in w
		b.compare(mask, w, greater, zero)
		b.mul(v, v, yScale)
		b.sub(v, v, shift)
		b.keep(v, mask, v)
		b.keep(term, mask, one)
		b.store(terms.at(0, i), term)
		b.keep(term, mask, w)
		for k, factor := range []vec{wScale, v, v} {
			b.mul(term, term, factor)
			b.store(terms.at(1+k, i), term)
		}
	})
}

// splitGaps zeroes the gaps of x, and returns a register with 0 in their lanes
// and 1 in the others.
func (b *builder) splitGaps(x, one vec) (present vec) {
	present = b.vec()
	b.compare(present, x, equal, x)
	b.keep(x, present, x)
	b.keep(present, present, one)
	return present
}

// addGappy adds the vector at src to the sums. Fetch loads a term of its rows.
func (b *builder) addGappy(sums []vec, src mem, shift, one vec, fetch func(dst vec, term int)) {
	x := b.loaded(src)
	b.sub(x, x, shift)
	present, term, weighted := b.splitGaps(x, one), b.vec(), b.vec()
	for k := range termCount {
		fetch(term, k)
		b.fma(sums[k], present, term)
		switch k {
		case 1:
			b.mul(weighted, term, x)
		case 2:
			b.fma(sums[6], term, x)
		}
	}
	b.accumulate(sums[4], weighted)
	b.fma(sums[5], weighted, x)
	b.max(sums[7], weighted)
}

// addTo adds v to the vector at dst.
func (b *builder) addTo(dst mem, v vec) {
	b.scope(func() { b.accumulate(v, b.loaded(dst)) })
	b.store(dst, v)
}

// sumDown has a row in each lane, and prefetches the next column.
func sumDown(b *builder) {
	column, ldx, ldt := b.arg("x"), b.strideArg("ldx"), b.strideArg("ldt")
	shifts, out, one := b.arg("shift"), b.arg("sums"), b.constant(1)
	b.loop(b.arg("cols"), 1, func() {
		x, terms, sums := b.clone(column), b.cursor(b.arg("terms"), ldt, termCount), b.zeros(sumCount)
		b.addReg(column, ldx)
		ahead, shift := b.clone(column), b.vec()
		b.broadcast(shift, at(shifts, 0))
		b.loop(b.arg("rows"), lineLanes, func() {
			b.prefetch(at(ahead, 0))
			for i := 0; i < lineLanes; i += b.lanes {
				b.scope(func() {
					b.addGappy(sums, at(x, i), shift, one, func(dst vec, k int) { b.load(dst, terms.at(k, i)) })
				})
			}
			b.skip(lineLanes, append(terms.pointers, x, ahead)...)
		})
		for k := 0; k < sumCount; k += b.lanes {
			b.reduce(sums[k:k+b.lanes], b.accumulate)
			b.addTo(at(out, k), sums[k])
		}
		b.skip(1, shifts)
		b.skip(sumCount, out)
	})
}

// sumAcross has a column in each lane, and prefetches x[ahead:].
func sumAcross(b *builder) {
	top, ldx, ldt, distance := b.arg("x"), b.strideArg("ldx"), b.strideArg("ldt"), b.strideArg("ahead")
	shifts, out, one := b.arg("shift"), b.arg("sums"), b.constant(1)
	b.loop(b.arg("cols"), b.lanes, func() {
		shift, sums := b.loaded(at(shifts, 0)), b.zeros(sumCount)
		b.scope(func() {
			x, ahead, terms := b.clone(top), b.clone(top), b.cursor(b.arg("terms"), ldt, termCount)
			b.addReg(ahead, distance)
			b.loop(b.arg("rows"), 1, func() {
				b.prefetch(at(ahead, 0))
				b.addGappy(sums, at(x, 0), shift, one, func(dst vec, k int) { b.broadcast(dst, terms.at(k, 0)) })
				b.addReg(x, ldx)
				b.addReg(ahead, ldx)
				b.skip(1, terms.pointers...)
			})
		})
		to, lds := b.clone(out), b.strideArg("lds")
		for _, sum := range sums {
			b.addTo(at(to, 0), sum)
			b.addReg(to, lds)
		}
		b.skip(b.lanes, top, shifts, out)
	})
}

func fillGaps(b *builder) {
	x, flags, weights, one := b.arg("x"), b.arg("present"), b.arg("weights"), b.constant(1)
	counts, squares := b.zeros(2), b.zeros(2)
	b.stream("x_len", 2, []reg{x, flags, weights}, func(turn, i int) {
		v, w := b.loaded(at(x, i)), b.loaded(at(weights, i))
		present := b.splitGaps(v, one)
		b.store(at(x, i), v)
		b.store(at(flags, i), present)
		b.accumulate(counts[turn], present)
		b.mul(w, w, v)
		b.fma(squares[turn], w, v)
	})
	b.storeFirst(1, b.args["count"], b.total(counts...))
	b.storeFirst(1, b.args["squares"], b.total(squares...))
}

// weighPresent marks the rows of a cache line by adding a power of two in their lanes.
func weighPresent(b *builder) {
	x, factors, power := b.arg("x"), b.arg("factors"), b.constant(1)
	marks, squares := b.zeros(lineLanes/b.lanes), b.zeros(4)
	b.blocks(b.arg("x_len"), lineLanes, 4, func(lines int) {
		for k := range lines * len(marks) {
			b.scope(func() {
				v, factor, mask := b.loaded(at(x, k*b.lanes)), b.loaded(at(factors, k*b.lanes)), b.vec()
				b.compare(mask, v, equal, v)
				b.mul(v, v, factor)
				b.keep(v, mask, v)
				b.store(at(x, k*b.lanes), v)
				b.fma(squares[k%len(squares)], v, v)
				b.keep(factor, mask, power)
				b.accumulate(marks[k%len(marks)], factor)
			})
			if (k+1)%len(marks) == 0 {
				b.accumulate(power, power)
			}
		}
		b.skip(lines*lineLanes, x, factors)
	})
	out := b.arg("marks")
	for k, v := range marks {
		b.store(at(out, k*b.lanes), v)
	}
	b.storeFirst(1, b.args["squares"], b.total(squares...))
}

// eachListed calls body with the offset in bytes of each row in starts.
func (b *builder) eachListed(body func(offset reg)) {
	b.scope(func() {
		starts, offset := b.arg("starts"), b.reg()
		b.loop(b.arg("starts_len"), 1, func() {
			b.loadWord(offset, at(starts, 0))
			b.shiftLeft(offset, 3)
			body(offset)
			b.skip(1, starts)
		})
	})
}

func addPowers(b *builder) {
	table, sumsOut, squaresOut := b.arg("table"), b.arg("sums"), b.arg("squares")
	b.blocks(b.arg("squares_len"), lineLanes, b.vectors/4*b.lanes/lineLanes, func(lines int) {
		n := lines * lineLanes / b.lanes
		sums, squares := b.zeros(n), b.zeros(n)
		b.eachListed(func(row reg) {
			b.addReg(row, table)
			for k := range n {
				b.scope(func() {
					v := b.loaded(at(row, k*b.lanes))
					b.accumulate(sums[k], v)
					b.fma(squares[k], v, v)
				})
			}
		})
		for k := range n {
			b.addTo(at(sumsOut, k*b.lanes), sums[k])
			b.addTo(at(squaresOut, k*b.lanes), squares[k])
		}
		b.skip(lines*lineLanes, table, sumsOut, squaresOut)
	})
}

func addOuter(b *builder) {
	left, right, n := b.arg("left"), b.arg("right"), lineLanes/b.lanes
	sums := b.zeros(outerRows * n)
	b.eachListed(func(offset reg) {
		row, line, factor := b.clone(offset), b.vecs(n), b.vec()
		b.addReg(row, right)
		b.addReg(offset, left)
		for k, v := range line {
			b.load(v, at(row, k*b.lanes))
		}
		for i := range outerRows {
			b.broadcast(factor, at(offset, i))
			for k, v := range line {
				b.fma(sums[i*n+k], v, factor)
			}
		}
	})
	g, ldg := b.arg("g"), b.strideArg("ldg")
	for i := range outerRows {
		for k := range n {
			b.addTo(at(g, k*b.lanes), sums[i*n+k])
		}
		b.addReg(g, ldg)
	}
}
