package main

// Kernels that combine the elements of each row of a matrix where it lies: across
// a row-major one, or down a column-major one. Row counts are multiples of 8.

const (
	mulVecParams = "rows, cols int, a []float64, lda int, alpha float64, x, y []float64"
	affineParams = "rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64"
)

func init() {
	register([]kernel{
		{"mulVecAcross", mulVecParams + ", lead int", "", mulVecAcross},
		{"mulVecDown", mulVecParams, "", mulVecDown},
		{"affineAcross", affineParams + ", lead int", "", affineAcross},
		{"affineDown", affineParams, "", affineDown},
		{"productSquares", "rows, cols, depth int, a []float64, lda int, b []float64, ldb int, start, squares []float64, ahead *float64, next, stride int", "", productSquares},
		{"sqrt", "x []float64", "", sqrt},
		{"countBelow", "squares, sums []float64, ratio, floor float64", "below, numbers float64", countBelow},
	})
}

// acrossRows walks along as many rows of a as there are lanes, from top, and along
// some vectors. It calls step with a function that loads the next elements, and
// zeros past the end. As much memory is prefetched in sequence, lead elements on.
func (b *builder) acrossRows(top, lda reg, vectors []reg, step func(rows cursor, next func(src mem) vec)) {
	rows, ahead, cols := b.cursor(b.clone(top), lda, b.lanes), b.strideArg("lead"), b.arg("cols")
	b.addReg(ahead, top)
	take := func(n int) {
		for i := 0; i < n*b.lanes; i += lineLanes {
			b.prefetchClose(at(ahead, i))
		}
		step(rows, func(src mem) vec {
			v := b.vec()
			b.loadFirst(n, v, src)
			return v
		})
	}
	b.loop(cols, b.lanes, func() {
		take(b.lanes)
		b.skip(b.lanes*b.lanes, ahead)
		b.skip(b.lanes, append(vectors, rows.pointers...)...)
	})
	b.choose(cols, 1, b.lanes-1, take)
}

// streams returns how many columns are read side by side. The more, the sooner they come.
func (b *builder) streams() int { return b.vectors / 3 }

// downColumns walks down n columns from left, and down some vectors, and calls step with
// the offset of each vector in a cache line. The first of the vectors may not be in the cache.
func (b *builder) downColumns(left, lda reg, n int, vectors []reg, step func(columns cursor, i int)) {
	const lead = 128
	columns := b.cursor(b.clone(left), lda, n)
	b.loop(b.arg("rows"), lineLanes, func() {
		for j := range n {
			b.prefetchClose(columns.at(j, lead))
		}
		b.prefetchClose(at(vectors[0], lead))
		for i := 0; i < lineLanes; i += b.lanes {
			b.scope(func() { step(columns, i) })
		}
		b.skip(lineLanes, append(vectors, columns.pointers...)...)
	})
	b.addTimes(left, lda, n)
}

// broadcasts returns a register for each of the next n numbers at p, and moves p on.
func (b *builder) broadcasts(p reg, n int) []vec {
	v := b.vecs(n)
	for j := range v {
		b.broadcast(v[j], at(p, j))
	}
	b.skip(n, p)
	return v
}

func mulVecDown(b *builder) {
	left, lda, x, alpha := b.arg("a"), b.strideArg("lda"), b.arg("x"), b.floatArg("alpha")
	b.blocks(b.arg("cols"), 1, b.streams(), func(n int) {
		factors, y := b.broadcasts(x, n), b.arg("y")
		b.downColumns(left, lda, n, []reg{y}, func(columns cursor, i int) {
			sum, v := b.loaded(columns.at(0, i)), b.loaded(at(y, i))
			b.mul(sum, sum, factors[0])
			for j := 1; j < n; j++ {
				b.scope(func() { b.fma(sum, factors[j], b.loaded(columns.at(j, i))) })
			}
			b.fma(v, alpha, sum)
			b.store(at(y, i), v)
		})
	})
}

func mulVecAcross(b *builder) {
	top, lda, y, alpha := b.arg("a"), b.strideArg("lda"), b.arg("y"), b.floatArg("alpha")
	b.loop(b.arg("rows"), b.lanes, func() {
		x, sums := b.arg("x"), b.zeros(b.lanes)
		b.acrossRows(top, lda, []reg{x}, func(rows cursor, next func(mem) vec) {
			factor := next(at(x, 0))
			for i, sum := range sums {
				b.scope(func() { b.fma(sum, factor, next(rows.at(i, 0))) })
			}
		})
		b.reduce(sums, b.accumulate)
		v := b.loaded(at(y, 0))
		b.fma(v, alpha, sums[0])
		b.store(at(y, 0), v)
		b.skip(b.lanes, y)
		b.addTimes(top, lda, b.lanes)
	})
}

// addTerm adds (x − shift)·coef to sum and its square to squares. It spoils x.
func (b *builder) addTerm(sum, squares, x, shift, coef vec) {
	b.sub(x, x, shift)
	b.mul(x, x, coef)
	b.accumulate(sum, x)
	b.fma(squares, x, x)
}

func affineAcross(b *builder) {
	top, lda, constant := b.arg("a"), b.strideArg("lda"), b.floatArg("constant")
	toSums, toSquares := b.arg("sums"), b.arg("squares")
	b.loop(b.arg("rows"), b.lanes, func() {
		shifts, coefs, sums, squares := b.arg("shift"), b.arg("coef"), b.zeros(b.lanes), b.zeros(b.lanes)
		b.acrossRows(top, lda, []reg{shifts, coefs}, func(rows cursor, next func(mem) vec) {
			shift, coef := next(at(shifts, 0)), next(at(coefs, 0))
			for i := range sums {
				b.scope(func() { b.addTerm(sums[i], squares[i], next(rows.at(i, 0)), shift, coef) })
			}
		})
		b.reduce(sums, b.accumulate)
		b.reduce(squares, b.accumulate)
		b.accumulate(sums[0], constant)
		b.addTo(at(toSums, 0), sums[0])
		b.addTo(at(toSquares, 0), squares[0])
		b.skip(b.lanes, toSums, toSquares)
		b.addTimes(top, lda, b.lanes)
	})
}

func affineDown(b *builder) {
	left, lda, constant := b.arg("a"), b.strideArg("lda"), b.floatArg("constant")
	shifts, coefs := b.arg("shift"), b.arg("coef")
	b.blocks(b.arg("cols"), 1, b.streams(), func(n int) {
		shift, coef, toSums, toSquares := b.broadcasts(shifts, n), b.broadcasts(coefs, n), b.arg("sums"), b.arg("squares")
		b.downColumns(left, lda, n, []reg{toSums, toSquares}, func(columns cursor, i int) {
			sum, squares := b.loaded(at(toSums, i)), b.loaded(at(toSquares, i))
			b.accumulate(sum, constant)
			for j := range n {
				b.scope(func() { b.addTerm(sum, squares, b.loaded(columns.at(j, i)), shift[j], coef[j]) })
			}
			b.store(at(toSums, i), sum)
			b.store(at(toSquares, i), squares)
		})
		b.zero(constant)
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
