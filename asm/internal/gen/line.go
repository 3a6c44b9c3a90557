package main

// The kernel of a straight-line fit. Its sums are in the order of asm.LineSums.

func init() {
	register([]kernel{
		{"lineSums", "x, y []float64, trusted int, centre, intercept, slope float64, padding *[16]float64, sums *LineSums", "", lineSums},
	})
}

// lineSums takes the first few points, a multiple of 8, on trust, and looks for no gaps
// there. It takes any length, since a scalar tail would cost a short line as much as
// all the rest. Padding is 8 zeros and 8 NaNs, which turn the spare lanes into gaps.
func lineSums(b *builder) {
	xs, ys, n := b.arg("x"), b.arg("y"), b.arg("x_len")
	centre, lowered, slope, one := b.floatArg("centre"), b.floatArg("intercept"), b.floatArg("slope"), b.constant(1)
	b.scope(func() { b.sub(lowered, b.zeros(1)[0], lowered) })
	sums, x, y := b.zeros(7), b.vec(), b.vec()
	add := func(wary bool) {
		r, part, lost := b.vec(), b.vec(), b.vec()
		b.twoSum(r, lost, y, lowered, part)
		b.fnma(r, slope, x)
		b.accumulate(r, lost)
		d, mask, present := x, lost, one
		if b.sub(d, x, centre); wary {
			for _, v := range []vec{d, y} {
				b.mul(part, v, v)
				b.max(sums[6], part)
			}
			b.compare(mask, r, equal, r)
			b.keep(d, mask, d)
			b.keep(r, mask, r)
			present = part
			b.keep(present, mask, one)
		}
		for k, factors := range [][2]vec{{present, one}, {d, one}, {r, one}, {d, d}, {d, r}, {r, r}} { // the adders have enough to do
			b.fma(sums[k], factors[0], factors[1])
		}
	}
	next := func(wary bool) {
		b.load(x, at(xs, 0))
		b.load(y, at(ys, 0))
		add(wary)
		b.skip(b.lanes, xs, ys)
	}
	b.loop(b.arg("trusted"), b.lanes, func() {
		next(false)
		b.addConst(n, -b.lanes)
	})
	b.loop(n, b.lanes, func() { next(true) })
	done, padding := b.label(), b.arg("padding")
	b.branch(n, equal, 0, done)
	b.choose(n, 1, b.lanes-1, func(rest int) {
		b.loadFirst(rest, x, at(xs, 0))
		b.loadFirst(rest, y, at(ys, 0))
		b.accumulate(x, b.loaded(at(padding, 8-rest)))
	})
	b.scope(func() { add(true) })
	b.place(done)
	b.storeSums(b.arg("sums"), append(sums, one))
}
