package main

func init() {
	register([]kernel{{"powers", "degree int, hi, lo []float64, stride int, x []float64, scale, shift float64", "", powers}})
}

func powers(b *builder) {
	x, highs, lows, stride := b.arg("x"), b.arg("hi"), b.arg("lo"), b.strideArg("stride")
	scale, minusShift, one := b.floatArg("scale"), b.zeros(1)[0], b.constant(1)
	b.sub(minusShift, minusShift, b.floatArg("shift"))
	b.stream("x_len", 1, []reg{x, highs, lows}, func(_, i int) {
		tHi, tLo, hi, lo := b.vec(), b.zeros(1)[0], b.vec(), b.zeros(1)[0]
		b.copy(tHi, minusShift)
		b.scope(func() { b.addProduct(tHi, tLo, scale, b.loaded(at(x, i))) })
		b.copy(hi, one)
		high, low := b.clone(highs), b.clone(lows)
		b.loop(b.arg("degree"), 1, func() {
			product, excess := b.vec(), b.vec()
			b.mul(product, hi, tHi)
			b.copy(excess, product)
			b.fnma(excess, hi, tHi)
			b.fnma(excess, hi, tLo)
			b.fnma(excess, lo, tHi)
			b.sub(hi, product, excess) // Dekker's fast two-sum
			b.sub(lo, product, hi)
			b.sub(lo, lo, excess)
			b.store(at(high, i), hi)
			b.store(at(low, i), lo)
			b.addReg(high, stride)
			b.addReg(low, stride)
		})
	})
}
