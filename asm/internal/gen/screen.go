package main

// Kernels that sum the columns of a matrix with gaps. The order of the terms and
// of the sums is that of asm.RowTerms and asm.GappySums.

func init() {
	register([]kernel{
		{"rowTerms", "terms []float64, ldt int, y, weights []float64, yScale, shift, wScale float64", "", rowTerms},
		{"sumDown", "rows, cols int, x []float64, ldx int, terms []float64, ldt int, shift, sums []float64", "", sumDown},
		{"sumAcross", "rows, cols int, x []float64, ldx, ahead int, terms []float64, ldt int, shift, sums []float64, lds int", "", sumAcross},
		{"weighPresent", "x, factors, powers, marks []float64", "", weighPresent},
		{"projectDown", "x []float64, ahead int, terms []float64, shift float64, sums, marks []float64", "", projectDown},
		{"projectAcross", "rows, cols int, x []float64, ldx, ahead int, terms, shift, sums, marks []float64, lds int", "", projectAcross},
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

// across has a column of x in each lane. For each vector of columns, body takes so many
// sums, and may walk down the rows once. Row k of the result gets sum k.
func (b *builder) across(count int, body func(sums []vec, shift vec, down func(terms []reg, row func(src mem)))) {
	top, ldx, shifts, out := b.arg("x"), b.strideArg("ldx"), b.arg("shift"), b.arg("sums")
	down := func(terms []reg, row func(src mem)) {
		x, ahead := b.clone(top), b.strideArg("ahead")
		b.addReg(ahead, x)
		b.loop(b.arg("rows"), 1, func() {
			b.prefetch(at(ahead, 0))
			row(at(x, 0))
			b.addReg(x, ldx)
			b.addReg(ahead, ldx)
			b.skip(1, terms...)
		})
	}
	b.loop(b.arg("cols"), b.lanes, func() {
		shift, sums := b.loaded(at(shifts, 0)), b.zeros(count)
		b.scope(func() { body(sums, shift, down) })
		to, lds := b.clone(out), b.strideArg("lds")
		for _, sum := range sums {
			b.addTo(at(to, 0), sum)
			b.addReg(to, lds)
		}
		b.skip(b.lanes, top, shifts, out)
	})
}

func sumAcross(b *builder) {
	ldt, one := b.strideArg("ldt"), b.constant(1)
	b.across(sumCount, func(sums []vec, shift vec, down func([]reg, func(mem))) {
		terms := b.cursor(b.arg("terms"), ldt, termCount)
		down(terms.pointers, func(src mem) {
			b.addGappy(sums, src, shift, one, func(dst vec, k int) { b.broadcast(dst, terms.at(k, 0)) })
		})
	})
}

// These are as in asm.Projector.
const (
	markLines     = 32 / lineLanes
	projectedSums = 8
	bitsTerm      = projectedSums
	termStride    = 256 + lineLanes
)

// weighed returns factor·x, with 0 where x is NaN, in x. Elsewhere it adds the power to mark.
func (b *builder) weighed(x, mark vec, factor, power func(dst vec)) vec {
	b.scope(func() {
		mask, term := b.vec(), b.vec()
		b.compare(mask, x, equal, x)
		factor(term)
		b.mul(x, x, term)
		b.keep(x, mask, x)
		power(term)
		b.keep(term, mask, term)
		b.accumulate(mark, term)
	})
	return x
}

// marking calls body for each vector of x, and stores a mark for every few cache lines.
func (b *builder) marking(pointers []reg, body func(offset int, mark vec)) {
	marks := b.arg("marks")
	b.blocks(b.arg("x_len"), lineLanes, markLines, func(lines int) {
		mark := b.zeros(1)[0]
		for i := 0; i < lines*lineLanes; i += b.lanes {
			b.scope(func() { body(i, mark) })
		}
		b.storeFirst(1, at(marks, 0), b.total(mark))
		b.skip(1, marks)
		b.skip(lines*lineLanes, pointers...)
	})
}

func weighPresent(b *builder) {
	x, factors, powers := b.arg("x"), b.arg("factors"), b.arg("powers")
	b.marking([]reg{x, factors, powers}, func(i int, mark vec) {
		v := b.weighed(b.loaded(at(x, i)), mark, func(dst vec) { b.load(dst, at(factors, i)) }, func(dst vec) { b.load(dst, at(powers, i)) })
		b.store(at(x, i), v)
	})
}

// addProjected adds the vector at src to the sums and the mark. Fetch loads a term of its rows.
func (b *builder) addProjected(sums []vec, mark vec, src mem, shift vec, fetch func(dst vec, term int)) {
	x := b.loaded(src)
	b.sub(x, x, shift)
	e, term := b.weighed(x, mark, func(dst vec) { fetch(dst, 0) }, func(dst vec) { fetch(dst, bitsTerm) }), b.vec()
	b.fma(sums[0], e, e)
	for k := 1; k < len(sums); k++ {
		fetch(term, k)
		b.fma(sums[k], e, term)
	}
}

// projectDown has a row in each lane, and prefetches x[ahead:].
func projectDown(b *builder) {
	x, ahead, terms := b.arg("x"), b.strideArg("ahead"), b.arg("terms")
	shift, sums := b.floatArg("shift"), b.zeros(projectedSums)
	b.addReg(ahead, x)
	b.marking([]reg{x, ahead, terms}, func(i int, mark vec) {
		if i%lineLanes == 0 {
			b.prefetch(at(ahead, i))
		}
		b.addProjected(sums, mark, at(x, i), shift, func(dst vec, k int) { b.load(dst, at(terms, k*termStride+i)) })
	})
	b.storeSums(b.arg("sums"), sums)
}

func projectAcross(b *builder) {
	marks := b.arg("marks")
	b.across(projectedSums, func(sums []vec, shift vec, down func([]reg, func(mem))) {
		mark, terms := b.zeros(1)[0], b.arg("terms")
		down([]reg{terms}, func(src mem) {
			b.addProjected(sums, mark, src, shift, func(dst vec, k int) { b.broadcast(dst, at(terms, k*termStride)) })
		})
		b.addTo(at(marks, 0), mark)
		b.skip(b.lanes, marks)
	})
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
