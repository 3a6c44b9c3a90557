package main

// Kernels for the lengths of the rows of a matrix. Row counts are multiples of 8.

func init() {
	register([]kernel{
		{"productSquares", "rows, cols, depth int, a []float64, lda int, b []float64, ldb int, start, squares []float64, ahead *float64, next, stride int", "", productSquares},
		{"sqrt", "x []float64", "", sqrt},
		{"countBelow", "squares, sums []float64, ratio, floor float64", "below, numbers float64", countBelow},
	})
}

// productSquares is the product kernel with sums that never leave the registers. For each
// column it prefetches a run of memory, from ahead + next on. Next and stride are in bytes.
func productSquares(b *builder) {
	top, lda, ldb, squares := b.arg("a"), b.strideArg("lda"), b.strideArg("ldb"), b.arg("squares")
	ahead := b.arg("ahead")
	b.scope(func() { b.addReg(ahead, b.arg("next")) })
	b.blocks(b.arg("rows"), b.lanes, b.productVecs, func(vecs int) {
		right, start := b.arg("b"), b.arg("start")
		b.scope(func() {
			run, stride := b.clone(ahead), b.arg("stride")
			b.loop(b.arg("cols"), 1, func() {
				for i := 0; i < vecs*b.lanes; i += lineLanes {
					b.prefetch(at(run, i))
				}
				b.addReg(run, stride)
			})
		})
		b.blocks(b.arg("cols"), 1, b.productCols, func(cols int) {
			sums := b.vecs(vecs * cols)
			for k, sum := range sums {
				b.broadcast(sum, at(start, k/vecs))
			}
			b.scope(func() { b.outerProducts(sums, vecs, b.clone(top), lda, b.cursor(b.clone(right), ldb, cols)) })
			for i := range vecs {
				b.scope(func() {
					total := b.loaded(at(squares, i*b.lanes))
					for k := i; k < len(sums); k += vecs {
						b.fma(total, sums[k], sums[k])
					}
					b.store(at(squares, i*b.lanes), total)
				})
			}
			b.addTimes(right, ldb, cols)
			b.skip(cols, start)
		})
		b.skip(vecs*b.lanes, top, squares, ahead)
	})
}

func sqrt(b *builder) {
	x := b.arg("x")
	b.stream("x_len", 1, []reg{x}, func(_, i int) {
		v := b.loaded(at(x, i))
		b.sqrt(v, v)
		b.store(at(x, i), v)
	})
}

func countBelow(b *builder) {
	squares, sums, ratio, floor := b.arg("squares"), b.arg("sums"), b.floatArg("ratio"), b.floatArg("floor")
	one, below, numbers := b.constant(1), b.zeros(2), b.zeros(2)
	b.stream("sums_len", len(below), []reg{squares, sums}, func(turn, i int) {
		v, square, limit := b.loaded(at(sums, i)), b.loaded(at(squares, i)), b.vec()
		count := func(total vec, c condition, other vec) {
			b.compare(v, square, c, other)
			b.keep(v, v, one)
			b.accumulate(total, v)
		}
		b.mul(v, v, v)
		b.copy(limit, floor)
		b.fma(limit, v, ratio)
		count(below[turn], less, limit)
		count(numbers[turn], equal, square)
	})
	b.storeFirst(1, b.args["below"], b.total(below...))
	b.storeFirst(1, b.args["numbers"], b.total(numbers...))
}
