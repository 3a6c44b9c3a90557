package main

// Kernels that add constant + Σⱼ (aᵢⱼ − shiftⱼ)·coefⱼ to each of the sums, and read the matrix
// where it lies: across a row-major one, or down a column-major one. Those that measure
// also add up the squares of the terms.

const affineParams = "rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64"

func init() {
	register([]kernel{
		{"affineAcross", affineParams + ", lead int", "", func(b *builder) { b.affineAcross("sums") }},
		{"affineDown", affineParams, "", func(b *builder) { b.affineDown("sums") }},
		{"measuredAcross", affineParams + ", lead int", "", func(b *builder) { b.affineAcross("sums", "squares") }},
		{"measuredDown", affineParams, "", func(b *builder) { b.affineDown("sums", "squares") }},
	})
}

// addTerm adds (x − shift)·coef to totals[0], and its square to any totals[1].
func (b *builder) addTerm(totals []vec, x func() vec, shift, coef vec) {
	b.scope(func() {
		term := x()
		b.sub(term, term, shift)
		b.fma(totals[0], term, coef)
		for _, squares := range totals[1:] {
			b.mul(term, term, coef)
			b.fma(squares, term, term)
		}
	})
}

// affineAcross walks along as many rows at a time as there are lanes, and then along single
// ones. The processor cannot foresee this order, so as much memory is prefetched in sequence,
// lead elements on.
func (b *builder) affineAcross(outputs ...string) {
	top, lda, constant, to := b.arg("a"), b.strideArg("lda"), b.floatArg("constant"), b.pointers(outputs)
	left := b.arg("rows")
	for _, height := range []int{b.lanes, 1} {
		b.loop(left, height, func() {
			var totals [][]vec // of each row
			for range height {
				totals = append(totals, b.zeros(len(to)))
			}
			b.scope(func() { b.sumRows(totals, top, lda) })
			for k, output := range to {
				var sums []vec
				for _, row := range totals {
					sums = append(sums, row[k])
				}
				b.reduce(sums, b.accumulate)
				if k == 0 {
					b.accumulate(sums[0], constant)
				}
				b.accumulate(sums[0], b.loadedFirst(height, at(output, 0)))
				b.storeFirst(height, at(output, 0), sums[0])
			}
			b.skip(height, to...)
			b.addTimes(top, lda, height)
		})
	}
}

// sumRows adds the terms of some rows to the lanes of their totals.
func (b *builder) sumRows(totals [][]vec, top, lda reg) {
	shifts, coefs, rows := b.arg("shift"), b.arg("coef"), b.cursor(b.clone(top), lda, len(totals))
	ahead, cols := b.strideArg("lead"), b.arg("cols")
	b.addReg(ahead, top)
	take := func(n int) {
		for i := 0; i < n*len(totals); i += lineLanes {
			b.prefetchClose(at(ahead, i))
		}
		shift, coef := b.loadedFirst(n, at(shifts, 0)), b.loadedFirst(n, at(coefs, 0))
		for i := range totals {
			b.addTerm(totals[i], func() vec { return b.loadedFirst(n, rows.at(i, 0)) }, shift, coef)
		}
	}
	b.loop(cols, b.lanes, func() {
		take(b.lanes)
		b.skip(b.lanes*len(totals), ahead)
		b.skip(b.lanes, append(rows.pointers, shifts, coefs)...)
	})
	b.choose(cols, 1, b.lanes-1, take)
}

// affineDown reads as many columns side by side as the registers allow: the more, the
// sooner they come from memory. The rows are a multiple of 8.
func (b *builder) affineDown(outputs ...string) {
	const lead = 48
	left, lda, constant := b.arg("a"), b.strideArg("lda"), b.floatArg("constant")
	shifts, coefs := b.arg("shift"), b.arg("coef")
	b.blocks(b.arg("cols"), 1, b.vectors/3, func(n int) {
		shift, coef, to := b.broadcasts(shifts, n), b.broadcasts(coefs, n), b.pointers(outputs)
		columns := b.cursor(b.clone(left), lda, n)
		b.loop(b.arg("rows"), lineLanes, func() {
			for j := range n {
				b.prefetchClose(columns.at(j, lead))
			}
			b.prefetchClose(at(to[0], lead))
			totals := b.vecs(len(to))
			for i := 0; i < lineLanes; i += b.lanes {
				for k, output := range to {
					b.load(totals[k], at(output, i))
				}
				b.accumulate(totals[0], constant)
				for j := range n {
					b.addTerm(totals, func() vec { return b.loaded(columns.at(j, i)) }, shift[j], coef[j])
				}
				for k, output := range to {
					b.store(at(output, i), totals[k])
				}
			}
			b.skip(lineLanes, append(to, columns.pointers...)...)
		})
		b.addTimes(left, lda, n)
		b.zero(constant)
	})
}

// pointers loads some slice arguments.
func (b *builder) pointers(names []string) (loaded []reg) {
	for _, name := range names {
		loaded = append(loaded, b.arg(name))
	}
	return loaded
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
