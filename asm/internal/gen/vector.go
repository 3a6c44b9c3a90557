package main

import "math"

// Kernels that stream along slices. Lengths are multiples of 8.

func init() {
	register([]kernel{
		{"prefetch", "x []float64", "", prefetch},
		{"dot", "x, y []float64", "sum float64", dot},
		{"squaredDistance", "x, y []float64", "sum float64", squaredDistance},
		{"axpy", "a float64, x, y []float64", "", axpy},
		{"rotate", "cos, sin float64, x, y []float64", "", rotate},
		{"extremes", "x []float64", "lo, hi float64", extremes},
		{"moments", "x []float64, scale float64, sums *[4]float64", "", moments},
		{"roots", "flags, weights []float64", "count float64", roots},
		{"weigh", "x, factors []float64", "", weigh},
		{"axpyWide", "a float64, x, hi, lo []float64", "", axpyWide},
		{"dotWide", "x, hi, lo []float64, sum *WideSum", "", dotWide},
	})
}

func prefetch(b *builder) {
	x := b.arg("x")
	b.loop(b.arg("x_len"), 8, func() {
		b.prefetchClose(at(x, 0))
		b.skip(8, x)
	})
}

func dot(b *builder) {
	x, y, sums := b.arg("x"), b.arg("y"), b.zeros(4)
	b.stream("x_len", len(sums), []reg{x, y}, func(turn, i int) {
		b.fma(sums[turn], b.loaded(at(x, i)), b.loaded(at(y, i)))
	})
	b.storeFirst(1, b.args["sum"], b.total(sums...))
}

func squaredDistance(b *builder) {
	x, y, sums := b.arg("x"), b.arg("y"), b.zeros(4)
	b.stream("x_len", len(sums), []reg{x, y}, func(turn, i int) {
		d := b.loaded(at(x, i))
		b.sub(d, d, b.loaded(at(y, i)))
		b.fma(sums[turn], d, d)
	})
	b.storeFirst(1, b.args["sum"], b.total(sums...))
}

func axpy(b *builder) {
	a, x, y := b.floatArg("a"), b.arg("x"), b.arg("y")
	b.stream("x_len", 4, []reg{x, y}, func(_, i int) {
		sum := b.loaded(at(y, i))
		b.fma(sum, a, b.loaded(at(x, i)))
		b.store(at(y, i), sum)
	})
}

func rotate(b *builder) {
	cos, sin, x, y := b.floatArg("cos"), b.floatArg("sin"), b.arg("x"), b.arg("y")
	b.stream("x_len", 2, []reg{x, y}, func(_, i int) {
		u, v, turned := b.loaded(at(x, i)), b.loaded(at(y, i)), b.vec()
		b.mul(turned, cos, u)
		b.fma(turned, sin, v)
		b.store(at(x, i), turned)
		b.mul(turned, cos, v)
		b.fnma(turned, sin, u)
		b.store(at(y, i), turned)
	})
}

func extremes(b *builder) {
	x := b.arg("x")
	lo := []vec{b.constant(math.Inf(1)), b.constant(math.Inf(1))}
	hi := []vec{b.constant(math.Inf(-1)), b.constant(math.Inf(-1))}
	b.stream("x_len", 2, []reg{x}, func(turn, i int) {
		v := b.loaded(at(x, i))
		b.min(lo[turn], v)
		b.max(hi[turn], v)
	})
	finish := func(result string, v []vec, pick func(best, a vec)) {
		pick(v[0], v[1])
		b.reduce(v[:1], pick)
		b.storeFirst(1, b.args[result], v[0])
	}
	finish("lo", lo, b.min)
	finish("hi", hi, b.max)
}

func moments(b *builder) {
	x, scale, sums := b.arg("x"), b.floatArg("scale"), b.zeros(4)
	b.stream("x_len", 1, []reg{x}, func(_, i int) {
		v, square := b.loaded(at(x, i)), b.vec()
		b.mul(v, v, scale)
		b.mul(square, v, v)
		b.accumulate(sums[0], v)
		b.accumulate(sums[1], square)
		b.fma(sums[2], square, v)
		b.fma(sums[3], square, square)
	})
	b.storeSums(b.arg("sums"), sums)
}

func roots(b *builder) {
	flags, weights := b.arg("flags"), b.arg("weights")
	zero, one, count := b.constant(0), b.constant(1), b.constant(0)
	b.stream("flags_len", 1, []reg{flags, weights}, func(_, i int) {
		v, mask := b.loaded(at(flags, i)), b.vec()
		b.accumulate(v, b.loaded(at(weights, i)))
		b.compare(mask, v, greater, zero)
		b.keep(v, mask, v)
		b.sqrt(v, v)
		b.store(at(flags, i), v)
		b.keep(v, mask, one)
		b.accumulate(count, v)
	})
	b.storeFirst(1, b.args["count"], b.total(count))
}

func weigh(b *builder) {
	x, factors, zero := b.arg("x"), b.arg("factors"), b.constant(0)
	b.stream("x_len", 2, []reg{x, factors}, func(_, i int) {
		v, factor, mask := b.loaded(at(x, i)), b.loaded(at(factors, i)), b.vec()
		b.compare(mask, factor, greater, zero)
		b.mul(v, v, factor)
		b.keep(v, mask, v)
		b.store(at(x, i), v)
	})
}

// twoSum is Knuth's: it sets sum to x + y rounded, and lost to the rounding error.
func (b *builder) twoSum(sum, lost, x, y, spare vec) {
	b.add(sum, x, y)
	b.sub(spare, sum, x)
	b.sub(lost, y, spare)
	b.sub(spare, sum, spare)
	b.sub(spare, x, spare)
	b.accumulate(lost, spare)
}

// addProduct adds x·y to hi and every rounding error to lo.
func (b *builder) addProduct(hi, lo, x, y vec) {
	product, excess, sum, lost, spare := b.vec(), b.vec(), b.vec(), b.vec(), b.vec()
	b.mul(product, x, y)
	b.copy(excess, product)
	b.fnma(excess, x, y)
	b.twoSum(sum, lost, hi, product, spare)
	b.copy(hi, sum)
	b.sub(lost, lost, excess)
	b.accumulate(lo, lost)
}

func axpyWide(b *builder) {
	a, x, hi, lo := b.floatArg("a"), b.arg("x"), b.arg("hi"), b.arg("lo")
	b.stream("x_len", 1, []reg{x, hi, lo}, func(_, i int) {
		h, l := b.loaded(at(hi, i)), b.loaded(at(lo, i))
		b.addProduct(h, l, a, b.loaded(at(x, i)))
		b.store(at(hi, i), h)
		b.store(at(lo, i), l)
	})
}

func dotWide(b *builder) {
	const wideLanes = 8 // of each half of a WideSum
	x, hi, lo, sum := b.arg("x"), b.arg("hi"), b.arg("lo"), b.arg("sum")
	h, l := b.loaded(at(sum, 0)), b.loaded(at(sum, wideLanes))
	small := b.constant(0)
	b.stream("x_len", 1, []reg{x, hi, lo}, func(_, i int) {
		v := b.loaded(at(x, i))
		b.addProduct(h, l, v, b.loaded(at(hi, i)))
		b.fma(small, v, b.loaded(at(lo, i)))
	})
	b.accumulate(l, small)
	b.store(at(sum, 0), h)
	b.store(at(sum, wideLanes), l)
}
