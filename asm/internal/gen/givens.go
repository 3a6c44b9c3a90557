package main

// Kernels that keep a fit in each lane of an asm.Vector.

func init() {
	register([]kernel{
		{"centreRows", "count int, mean, low, deviations, rows []Vector", "", centreRows},
		{"rotateRows", "count, cols int, triangle, rows []Vector", "", rotateRows},
		{"solveTriangle", "order int, fit, triangle, room []Vector, observations *Vector, firstCounts, rank, least float64", "", solveTriangle},
	})
}

const vectorLanes = 8

// vectorRegisters returns those that hold one Vector.
func (b *builder) vectorRegisters() []vec { return b.vecs(vectorLanes / b.lanes) }

// eachPart calls body for each register of a Vector, with its offset, and then moves
// the pointers on to the next Vector.
func (b *builder) eachPart(body func(part, i int), pointers ...reg) {
	for part := range vectorLanes / b.lanes {
		b.scope(func() { body(part, part*b.lanes) })
	}
	b.skip(vectorLanes, pointers...)
}

// lessOne returns a new register that holds count − 1.
func (b *builder) lessOne(count reg) reg {
	r := b.clone(count)
	b.addConst(r, -1)
	return r
}

func centreRows(b *builder) {
	rows, deviations := b.arg("rows"), b.arg("deviations")
	one, least := b.constant(1), b.constant(0x1p-1000)
	light, heavy, step := b.vectorRegisters(), b.vectorRegisters(), b.vectorRegisters()
	b.loop(b.arg("count"), 1, func() {
		mean, low := b.arg("mean"), b.arg("low")
		b.eachPart(func(part, i int) {
			w, before, reciprocal, mask, t := b.loaded(at(rows, i)), b.loaded(at(mean, i)), b.vec(), b.vec(), b.zeros(1)[0]
			b.compare(mask, w, greater, t)
			b.keep(t, mask, one)
			b.addTo(at(low, i), t)
			b.add(t, before, w)
			b.store(at(mean, i), t)
			b.add(t, t, least)
			b.div(reciprocal, one, t)
			b.mul(t, before, reciprocal)
			b.mul(t, t, w)
			b.store(at(deviations, i), t)
			b.compare(mask, w, greater, before)
			b.keep(heavy[part], mask, one)
			b.sub(light[part], one, heavy[part])
			b.mul(t, light[part], w)
			b.fnma(t, heavy[part], before)
			b.mul(step[part], t, reciprocal)
		}, rows, deviations, mean, low)
		b.loop(b.lessOne(b.arg("mean_len")), 1, func() {
			b.eachPart(func(part, i int) {
				x, hi, lo, away := b.loaded(at(rows, i)), b.loaded(at(mean, i)), b.loaded(at(low, i)), b.vec()
				b.sub(away, x, hi)
				b.sub(away, away, lo)
				b.store(at(deviations, i), away)
				b.mul(hi, hi, light[part])
				b.fma(hi, x, heavy[part])
				b.mul(lo, lo, light[part])
				b.fma(lo, away, step[part])
				b.add(x, hi, lo)
				b.store(at(mean, i), x)
				b.sub(x, x, hi)
				b.sub(lo, lo, x)
				b.store(at(low, i), lo)
			}, rows, deviations, mean, low)
		})
	})
}

func rotateRows(b *builder) {
	row, one := b.arg("rows"), b.constant(1)
	w, pivot, sin, kept, taken := b.vectorRegisters(), b.vectorRegisters(), b.vectorRegisters(), b.vectorRegisters(), b.vectorRegisters()
	b.loop(b.arg("count"), 1, func() {
		u, cols := b.arg("triangle"), b.arg("cols")
		b.eachPart(func(part, i int) { b.load(w[part], at(row, i)) }, row)
		b.loop(cols, 1, func() {
			b.eachPart(func(part, i int) {
				before, after, cos, mask := b.loaded(at(u, i)), b.vec(), b.vec(), b.vec()
				b.load(pivot[part], at(row, i))
				b.mul(sin[part], w[part], pivot[part])
				b.mul(after, sin[part], pivot[part])
				b.compare(mask, before, greater, after)
				b.add(after, after, before)
				b.store(at(u, i), after)
				b.div(after, one, after)
				b.mul(cos, before, after)
				b.mul(sin[part], sin[part], after)
				b.mul(w[part], w[part], cos)
				b.keep(taken[part], mask, pivot[part])
				b.keep(kept[part], mask, one)
				b.max(kept[part], cos)
			}, row, u)
			x := b.clone(row)
			b.loop(b.lessOne(cols), 1, func() {
				b.eachPart(func(part, i int) {
					xj, uj, rest := b.loaded(at(x, i)), b.loaded(at(u, i)), b.vec()
					b.copy(rest, xj)
					b.fnma(rest, pivot[part], uj)
					b.store(at(x, i), rest)
					b.fnma(xj, taken[part], uj)
					b.mul(uj, uj, kept[part])
					b.fma(uj, sin[part], xj)
					b.store(at(u, i), uj)
				}, x, u)
			})
		})
	})
}

// solveTriangle has three Vectors of room for each column: 1/d, the square of the
// column's norm, and its element of a row of U⁻¹.
func solveTriangle(b *builder) {
	const reciprocal, square, z, column = 0, vectorLanes, 2 * vectorLanes, 3 * vectorLanes
	const residual, explained, condition, coef = 0, vectorLanes, 2 * vectorLanes, 3 * vectorLanes
	fit, one := b.arg("fit"), b.constant(1)
	// along visits count columns after that at room, and moves u past them.
	along := func(count, room, u reg, body func(part, i int, room reg)) {
		b.scope(func() {
			next := b.clone(room)
			b.loop(b.clone(count), 1, func() {
				b.skip(column, next)
				b.eachPart(func(part, i int) { body(part, i, next) }, u)
			})
		})
	}
	b.scope(func() {
		room, least := b.arg("room"), b.floatArg("least")
		b.loop(b.arg("order"), 1, func() {
			b.eachPart(func(_, i int) { b.store(at(room, square+i), least) })
			b.skip(column, room)
		})
	})
	precision, variance, total := b.vectorRegisters(), b.vectorRegisters(), b.vectorRegisters()
	b.scope(func() {
		room, u, rest, counts := b.arg("room"), b.arg("triangle"), b.lessOne(b.arg("order")), b.floatArg("firstCounts")
		d, term := precision, variance
		b.eachPart(func(part, _ int) { b.zero(total[part]) })
		diagonal := func(part, i int) {
			b.load(d[part], at(u, i))
			t := b.vec()
			b.div(t, one, d[part])
			b.store(at(room, reciprocal+i), t)
			b.copy(t, d[part])
			b.addTo(at(room, square+i), t)
		}
		b.loop(rest, 1, func() {
			b.eachPart(diagonal, u)
			along(rest, room, u, func(part, i int, room reg) {
				uj, sum := b.loaded(at(u, i)), b.loaded(at(room, square+i))
				b.mul(term[part], d[part], uj)
				b.mul(term[part], term[part], uj)
				b.accumulate(sum, term[part])
				b.store(at(room, square+i), sum)
			})
			b.eachPart(func(part, _ int) { b.fma(total[part], term[part], counts) })
			b.copy(counts, one)
			b.skip(column, room)
		})
		observations, rank := b.arg("observations"), b.floatArg("rank")
		b.eachPart(diagonal)
		b.eachPart(func(part, i int) {
			b.store(at(fit, explained+i), total[part])
			b.store(at(fit, residual+i), d[part])
			df := b.loaded(at(observations, i))
			b.sub(df, df, rank)
			b.div(variance[part], d[part], df)
			b.load(precision[part], at(room, reciprocal+i))
			b.mul(total[part], precision[part], b.loaded(at(room, square+i)))
		})
	})
	room, u, rest, out := b.arg("room"), b.arg("triangle"), b.lessOne(b.arg("order")), b.clone(fit)
	sum, factor := b.vectorRegisters(), b.vectorRegisters()
	b.loop(rest, 1, func() {
		b.eachPart(func(part, i int) { b.load(sum[part], at(room, reciprocal+i)) }, u)
		along(rest, room, u, func(_, i int, room reg) { b.store(at(room, z+i), b.loaded(at(u, i))) })
		next, below, left := b.clone(room), b.clone(u), b.lessOne(rest)
		b.skip(column, next)
		b.loop(left, 1, func() {
			b.eachPart(func(part, i int) {
				t := b.loaded(at(next, reciprocal+i))
				b.load(factor[part], at(next, z+i))
				b.mul(t, t, factor[part])
				b.fma(sum[part], t, factor[part])
			}, below)
			along(left, next, below, func(part, i int, room reg) {
				zj := b.loaded(at(room, z+i))
				b.fnma(zj, factor[part], b.loaded(at(below, i)))
				b.store(at(room, z+i), zj)
			})
			b.skip(column, next)
		})
		b.eachPart(func(part, i int) {
			value, t := b.loaded(at(next, z+i)), b.vec()
			b.store(at(out, coef+i), value)
			b.mul(t, sum[part], variance[part])
			b.sqrt(t, t)
			b.store(at(out, coef+vectorLanes+i), t)
			b.mul(t, value, precision[part])
			b.fma(sum[part], t, value)
			b.fma(total[part], sum[part], b.loaded(at(room, square+i)))
		})
		b.skip(2*vectorLanes, out)
		b.skip(column, room)
	})
	b.eachPart(func(part, i int) { b.store(at(fit, condition+i), total[part]) })
}
