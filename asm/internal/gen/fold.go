package main

// Kernels that make and apply a panel of reflectors. Row counts are multiples of 16.

func init() {
	register([]kernel{
		{"sweep", "step, rows int, v []float64, ldv int, w, dots *[4]float64, ahead *Ahead", "", sweep},
		{"reflect", "rows, cols int, block *Block, v, a []float64, lda int, r []float64, ldr int, ahead *Ahead", "", reflect},
	})
}

const panel = 4

// nextRun takes a run from the argument ahead, and returns where it starts. With
// none left it returns v, which is in the cache already.
func (b *builder) nextRun() reg {
	const base, next, stride, runs = 0, 1, 2, 3 // the words of an Ahead
	start, done := b.arg("v"), b.label()
	b.scope(func() {
		ahead, word := b.arg("ahead"), b.reg()
		b.loadWord(word, at(ahead, runs))
		b.branch(word, less, 1, done)
		b.addConst(word, -1)
		b.storeWord(at(ahead, runs), word)
		b.loadWord(start, at(ahead, next))
		b.loadWord(word, at(ahead, stride))
		b.addReg(word, start)
		b.storeWord(at(ahead, next), word)
		b.loadWord(word, at(ahead, base))
		b.addReg(start, word)
	})
	b.place(done)
	return start
}

func sweep(b *builder) {
	step, w := b.arg("step"), b.arg("w")
	b.addConst(step, 1)
	ahead := b.nextRun()
	v := b.cursor(b.arg("v"), b.strideArg("ldv"), panel)
	b.choose(step, 1, panel, func(n int) {
		k := n - 1
		sums, x := b.zeros(2*panel), b.vecs(panel) // two sets of sums hide the latency of FMA
		multipliers := map[int]vec{}
		for c := k; k > 0 && c < panel; c++ {
			multipliers[c] = b.vec()
			b.broadcast(multipliers[c], at(w, c))
		}
		b.loop(b.arg("rows"), 2*b.lanes, func() {
			for half := range 2 {
				i := half * b.lanes
				if i%8 == 0 {
					b.prefetch(at(ahead, i))
				}
				for c := range panel {
					b.load(x[c], v.at(c, i))
					if k > 0 && c >= k {
						b.fnma(x[c], x[k-1], multipliers[c])
						b.store(v.at(c, i), x[c])
					}
				}
				for c := range panel {
					b.fma(sums[half*panel+c], x[k], x[c])
				}
			}
			b.skip(2*b.lanes, append(v.pointers, ahead)...)
		})
		for c := range panel {
			b.accumulate(sums[c], sums[panel+c])
		}
		b.storeSums(b.arg("dots"), sums[:panel])
	})
}

// reflect finds the multipliers of each block of columns before it updates the
// block before, so that the long chain from sums to multipliers holds nothing up.
func reflect(b *builder) {
	const stride = 8 // between the rows of a block's multipliers
	left, a, lda, r := b.arg("cols"), b.arg("a"), b.strideArg("lda"), b.arg("r")
	fresh, ready := b.local(panel*stride), b.local(panel*stride)
	pending := b.reg() // columns that have their multipliers, and start at a
	b.set(pending, 0)

	top := b.label()
	b.place(top)
	b.choose(left, 1, b.reflectCols, func(cols int) {
		sums := b.zeros(panel * cols)
		b.scope(func() {
			first, skip := b.clone(a), b.label()
			b.branch(pending, equal, 0, skip)
			b.addTimes(first, lda, b.reflectCols)
			b.place(skip)
			b.downPanel(first, lda, cols, false, func(k, j int, v, x vec) { b.fma(sums[k*cols+j], v, x) })
		})
		for j := 0; j < cols; j += b.lanes {
			b.scope(func() { b.multipliers(sums, j, min(b.lanes, cols-j), r, at(fresh, j), stride) })
		}
		b.skip(cols, r)
	})
	b.choose(pending, 1, b.reflectCols, func(cols int) {
		w := b.vecs(panel * cols)
		for i, v := range w {
			b.broadcast(v, at(ready, i/cols*stride+i%cols))
		}
		b.downPanel(b.clone(a), lda, cols, true, func(k, j int, v, x vec) { b.fnma(x, v, w[k*cols+j]) })
		b.addTimes(a, lda, cols)
	})
	spare := b.clone(fresh)
	b.move(fresh, ready)
	b.move(ready, spare)
	b.move(pending, left) // choose takes no more than a block of it
	b.addConst(left, -b.reflectCols)
	b.branch(pending, greater, 0, top)
}

// downPanel loads each vector of rows of the columns a, and calls step with each
// such x[j] and the same rows of each reflector k. It stores x if asked to.
func (b *builder) downPanel(first, lda reg, cols int, store bool, step func(k, j int, reflector, x vec)) {
	ahead := b.nextRun()
	a, v := b.cursor(first, lda, cols), b.cursor(b.arg("v"), lda, panel)
	x, reflector := b.vecs(cols), b.vec()
	b.loop(b.arg("rows"), 2*b.lanes, func() {
		for _, i := range []int{0, b.lanes} {
			if i%8 == 0 {
				b.prefetch(at(ahead, i))
			}
			for j := range x {
				b.load(x[j], a.at(j, i))
			}
			for k := range panel {
				b.load(reflector, v.at(k, i))
				for j := range x {
					step(k, j, reflector, x[j])
				}
			}
			for j := 0; store && j < cols; j++ {
				b.store(a.at(j, i), x[j])
			}
		}
		b.skip(2*b.lanes, append(append(v.pointers, a.pointers...), ahead)...)
	})
}

// multipliers turns n columns of sums, from column j on, into W = Map·(VᵀA + Head·R).
// It stores W by rows and takes Head·W from R.
func (b *builder) multipliers(sums []vec, j, n int, r reg, w mem, stride int) {
	const head = panel * panel // the offset of Block.Head
	block, rows := b.arg("block"), b.cursor(b.clone(r), b.strideArg("ldr"), panel)
	dots := make([]vec, panel)
	for k := range dots {
		group := sums[k*len(sums)/panel+j:][:n]
		b.reduce(group, b.accumulate)
		dots[k] = group[0]
	}
	row, factor, sum := b.vec(), b.vec(), b.vec()
	for k := range panel {
		b.loadFirst(n, row, rows.at(k, j))
		b.broadcast(factor, at(block, head+k))
		b.fma(dots[k], factor, row)
	}
	for k := range panel {
		b.zero(sum)
		for l := range panel {
			b.loadFactor(factor, at(block, k*panel+l))
			b.fmaByFactor(sum, dots[l], factor)
		}
		b.store(w, sum)
		w.offset += 8 * stride
		b.loadFirst(n, row, rows.at(k, j))
		b.broadcast(factor, at(block, head+k))
		b.fnma(row, factor, sum)
		b.storeFirst(n, rows.at(k, j), row)
		if j == 0 {
			b.prefetchClose(rows.at(k, 16))
		}
	}
}
