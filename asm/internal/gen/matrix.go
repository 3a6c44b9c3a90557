package main

// Kernels that copy and multiply matrices. Row counts are multiples of 8.

const productParams = "rows, cols, depth int, alpha float64, a []float64, lda int, b []float64, ldb int, c []float64, ldc int"

func init() {
	register([]kernel{
		{"measure", "rows, cols int, a []float64, lda int, sizes, squares []float64", "", measure},
		{"copyColumns", "rows, cols int, dst []float64, ldd int, src []float64, lds int, shift []float64, lead int", "squares float64", copyColumns},
		{"transpose", "rows, cols int, dst []float64, ldd int, src []float64, lds int, shift []float64, lead int", "squares float64", transpose},
		{"product", productParams, "", product},
		{"productByVector", productParams, "", productByVector},
	})
}

// The kernels that copy also add up the squares of what they store, at next to no cost.

// copyColumns prefetches lead elements further down each column.
func copyColumns(b *builder) {
	dst, ldd, src, lds := b.arg("dst"), b.strideArg("ldd"), b.arg("src"), b.strideArg("lds")
	shift, sums := b.arg("shift"), b.zeros(4)
	b.loop(b.arg("cols"), 1, func() {
		to, from, origin := b.clone(dst), b.clone(src), b.vec()
		b.broadcast(origin, at(shift, 0))
		ahead := b.strideArg("lead")
		b.addReg(ahead, src)
		b.stream("rows", 4, []reg{to, from, ahead}, func(turn, i int) {
			if i%8 == 0 {
				b.prefetchClose(at(ahead, i))
			}
			v := b.loaded(at(from, i))
			b.sub(v, v, origin)
			b.store(at(to, i), v)
			b.fma(sums[turn], v, v)
		})
		b.addReg(dst, ldd)
		b.addReg(src, lds)
		b.skip(1, shift)
	})
	b.storeFirst(1, b.args["squares"], b.total(sums...))
}

// transpose takes square blocks, and then two columns at a time, so that no width
// needs a mask. An odd last column is loaded with the one before, which must
// exist. The processor cannot foresee this order, so the same amount is
// prefetched in sequence, lead elements further on.
func transpose(b *builder) {
	dst, ldd, src, lds := b.arg("dst"), b.strideArg("ldd"), b.arg("src"), b.strideArg("lds")
	sums := b.zeros(4)
	b.loop(b.arg("rows"), b.lanes, func() {
		put := func(to reg, j int, column vec) {
			b.store(at(to, 0), column)
			b.addReg(to, ldd)
			b.fma(sums[j%len(sums)], column, column)
		}
		to, from, shift := b.clone(dst), b.cursor(b.clone(src), lds, b.lanes), b.arg("shift")
		ahead := b.strideArg("lead")
		b.addReg(ahead, src)
		fetch := func(cols int) {
			for i := 0; i < cols*b.lanes; i += 8 {
				b.prefetchClose(at(ahead, i))
			}
			b.skip(cols*b.lanes, ahead)
		}
		cols := b.arg("cols")
		b.loop(cols, b.lanes, func() {
			fetch(b.lanes)
			origin, square := b.loaded(at(shift, 0)), b.vecs(b.lanes)
			for row, v := range square {
				b.load(v, from.at(row, 0))
				b.sub(v, v, origin)
			}
			for j, column := range b.transposed(square) {
				put(to, j, column)
			}
			b.skip(b.lanes, append(from.pointers, shift)...)
		})
		b.blocks(cols, 1, 2, func(n int) {
			fetch(n)
			halves := b.vecs(2) // the even rows and the odd
			for parity, half := range halves {
				var pairs []mem
				for row := parity; row < b.lanes; row += 2 {
					pairs = append(pairs, from.at(row, n-2))
				}
				b.loadPairs(half, pairs)
			}
			for j := range n {
				column, origin := b.vec(), b.vec()
				b.deal(0, j == n-1, column, halves[0], halves[1])
				b.broadcast(origin, at(shift, j))
				b.sub(column, column, origin)
				put(to, j, column)
			}
			b.skip(2, append(from.pointers, shift)...)
		})
		b.skip(b.lanes, dst)
		b.addTimes(src, lds, b.lanes)
	})
	b.storeFirst(1, b.args["squares"], b.total(sums...))
}

// transposed returns the columns of a square whose rows are v, which it spoils.
func (b *builder) transposed(v []vec) []vec {
	spare := b.vec()
	for level := 0; 1<<level < b.lanes; level++ {
		for i := range v {
			if partner := i | 1<<level; partner != i {
				b.deal(level, true, spare, v[i], v[partner])
				b.deal(level, false, v[i], v[i], v[partner])
				v[partner], spare = spare, v[partner]
			}
		}
	}
	return v
}

func measure(b *builder) {
	a, lda, sizes, squares, zero := b.arg("a"), b.strideArg("lda"), b.arg("sizes"), b.arg("squares"), b.constant(0)
	b.stream("rows", 1, []reg{a, sizes, squares}, func(_, i int) {
		from, size, square := b.clone(a), b.loaded(at(sizes, i)), b.loaded(at(squares, i))
		b.loop(b.arg("cols"), 1, func() {
			v, absolute := b.loaded(at(from, i)), b.vec()
			b.fma(square, v, v)
			b.sub(absolute, zero, v)
			b.max(absolute, v)
			b.accumulate(size, absolute)
			b.addReg(from, lda)
		})
		b.store(at(sizes, i), size)
		b.store(at(squares, i), square)
	})
}

// productByVector takes taller blocks, for enough sums to hide the latency of FMA.
func productByVector(b *builder) {
	b.productVecs, b.productCols = min(8, b.vectors/2-2), 1
	product(b)
}

func product(b *builder) {
	lda, ldb, ldc := b.strideArg("lda"), b.strideArg("ldb"), b.strideArg("ldc")
	top := b.reg() // the offset of the current rows, in bytes
	b.set(top, 0)
	b.blocks(b.arg("rows"), b.lanes, b.productVecs, func(vecs int) {
		right, c := b.arg("b"), b.arg("c")
		b.addReg(c, top)
		b.blocks(b.arg("cols"), 1, b.productCols, func(cols int) {
			// eachOfC visits the block's vectors in the order of sums.
			eachOfC := func(visit func(k int, m mem)) {
				b.scope(func() {
					column := b.clone(c)
					for k := range vecs * cols {
						b.scope(func() { visit(k, at(column, k%vecs*b.lanes)) })
						if k%vecs == vecs-1 {
							b.addReg(column, ldc)
						}
					}
				})
			}
			eachOfC(func(k int, m mem) {
				if m.offset%64 == 0 {
					b.prefetchClose(m)
				}
			})
			sums := b.zeros(vecs * cols)
			b.scope(func() {
				a := b.arg("a")
				b.addReg(a, top)
				b.outerProducts(sums, vecs, a, lda, b.cursor(b.clone(right), ldb, cols))
			})
			alpha := b.floatArg("alpha")
			eachOfC(func(k int, m mem) {
				v := b.loaded(m)
				b.fma(v, alpha, sums[k])
				b.store(m, v)
			})
			b.addTimes(right, ldb, cols)
			b.addTimes(c, ldc, cols)
		})
		b.skip(vecs*b.lanes, top)
	})
}

// outerProducts is the inner loop of product.
func (b *builder) outerProducts(sums []vec, vecs int, a, lda reg, right cursor) {
	left, factors := b.vecs(vecs), b.vecs(2)
	b.blocks(b.arg("depth"), 1, 2, func(steps int) {
		for step := range steps {
			for i, v := range left {
				b.load(v, at(a, i*b.lanes))
			}
			b.addReg(a, lda)
			for j := range len(sums) / vecs {
				b.loadFactor(factors[j%2], right.at(j, step))
				for i, v := range left {
					b.fmaByFactor(sums[j*vecs+i], v, factors[j%2])
				}
			}
		}
		b.skip(steps, right.pointers...)
	})
}
