package main

import "slices"

// Kernels that add products of columns to a row-major Gram matrix. Each lane
// sums every lanes-th row, and the lanes meet once, at the foot of the tile.
// Row counts are multiples of 8.

const (
	cornerParams = "rows, cols int, v []float64, ldv int, g []float64, ldg int, ahead *Ahead"
	stripParams  = "rows, cols int, v, strip []float64, ldv int, g []float64, ldg int, ahead *Ahead"
)

func init() {
	register([]kernel{
		{"gramCorner", cornerParams, "", gramCorner},
		{"gramStrip", stripParams, "", func(b *builder) { b.gramStrip(1) }},
		{"gramStripNarrow", stripParams, "", func(b *builder) { b.gramStrip(3) }},
		{"gramCornerSingle", cornerParams, "", func(b *builder) { gramCorner(b.inSingles()) }},
		{"gramStripSingle", stripParams, "", func(b *builder) { b.inSingles().gramStrip(1) }},
		{"pair", "rows, cols int, dst []float64, ldd int, src []float64, lds int", "", pair},
		{"cholesky", "above, rows, cols int, r []float64, ldr int, steps *[16]float64", "", cholesky},
	})
}

const (
	stripCols = 8 // asm.stripCols
	heldCols  = 3
)

// inSingles makes the rest of a kernel work on pairs.
func (b *builder) inSingles() *builder {
	b.machine = singles{b.machine}
	return b
}

// pair rounds the columns to single precision. Rows are a multiple of 16.
func pair(b *builder) {
	dst, ldd, src, lds, flush := b.arg("dst"), b.strideArg("ldd"), b.arg("src"), b.strideArg("lds"), b.constant(0x1p-10) // asm.flush
	b.loop(b.arg("cols"), 1, func() {
		to, from := b.clone(dst), b.clone(src)
		b.loop(b.arg("rows"), 2*lineLanes, func() {
			for i := 0; i < 2*lineLanes; i += b.lanes {
				v := b.loaded(at(from, i))
				b.add(v, v, flush)
				b.sub(v, v, flush)
				b.storeSingle(at(to, i/2), v)
			}
			b.skip(2*lineLanes, from)
			b.skip(lineLanes, to)
		})
		b.addReg(dst, ldd)
		b.addReg(src, lds)
	})
}

// gramCorner forms the upper triangle for up to stripCols columns, as many rows
// of it at a time as the registers hold.
func gramCorner(b *builder) {
	ldv, g := b.strideArg("ldv"), b.arg("g")
	b.choose(b.arg("cols"), 1, stripCols, func(cols int) {
		for top := 0; top < cols; {
			var widths []int
			products := 0
			for w := cols - top; w > 0 && products+w+len(widths)+2 <= b.vectors; w-- {
				widths, products = append(widths, w), products+w
			}
			if rest := cols - top - len(widths); 0 < rest && rest < 4 { // too few sums to hide the latency of FMA
				widths = widths[:cols-top-4]
			}
			b.scope(func() { b.cornerRows(top, widths, ldv, g) })
			top += len(widths)
		}
	})
}

// cornerRows forms rows of the triangle from top on, and moves g down its diagonal.
func (b *builder) cornerRows(top int, widths []int, ldv, g reg) {
	var sums [][]vec
	for _, w := range widths {
		sums = append(sums, b.zeros(w))
	}
	b.scope(func() {
		first := b.arg("v")
		b.addTimes(first, ldv, top)
		v, held, passing := b.cursor(first, ldv, widths[0]), b.vecs(len(widths)), b.vec()
		runs := (len(slices.Concat(sums...)) + 7) / 8 // enough for the narrowest tiles
		b.downTile(runs, v.pointers, func(i int) {
			for j := range widths[0] {
				x := passing
				if j < len(held) {
					x = held[j]
				}
				b.load(x, v.at(j, i))
				for k := range min(j+1, len(held)) {
					b.fma(sums[k][j-k], held[k], x)
				}
			}
		})
	})
	b.addSums(g, 0, sums, 1)
}

// gramStrip multiplies each column of v by the stripCols columns of the strip,
// which stay in the first-level cache. It prefetches so many runs for each full
// block of sums.
func (b *builder) gramStrip(runs int) {
	width := min(stripCols, b.vectors/4)
	ldv, left, g := b.strideArg("ldv"), b.arg("v"), b.arg("g")
	b.blocks(b.arg("cols"), 1, heldCols, func(height int) {
		const full = heldCols * stripCols
		for j := 0; j < stripCols; j += width {
			b.scope(func() {
				var sums [][]vec
				for range height {
					sums = append(sums, b.zeros(width))
				}
				b.scope(func() { b.stripSums(sums, left, ldv, j, (runs*height*width+full-1)/full) })
				to := g
				if j+width < stripCols { // the last block moves g on
					to = b.clone(g)
				}
				b.addSums(to, j, sums, 0)
			})
		}
		b.addTimes(left, ldv, height)
	})
}

// stripSums adds the products of columns at left with those of the strip from j on.
func (b *builder) stripSums(sums [][]vec, left, ldv reg, j, runs int) {
	first := b.arg("strip")
	b.addTimes(first, ldv, j)
	v, strip := b.cursor(b.clone(left), ldv, len(sums)), b.cursor(first, ldv, len(sums[0]))
	held, passing := b.vecs(len(sums)), b.vec()
	b.downTile(runs, append(v.pointers, strip.pointers...), func(i int) {
		for k, x := range held {
			b.load(x, v.at(k, i))
		}
		for c := range sums[0] {
			b.load(passing, strip.at(c, i))
			for k, x := range held {
				b.fma(sums[k][c], x, passing)
			}
		}
	})
}

// downTile calls body with the offset of each vector of rows, and prefetches runs
// of the argument ahead meanwhile.
func (b *builder) downTile(runs int, pointers []reg, body func(offset int)) {
	passed := lineLanes // rows in each turn
	if _, ok := b.machine.(singles); ok {
		passed *= 2
	}
	var ahead []reg
	for range runs {
		ahead = append(ahead, b.nextRun())
	}
	b.loop(b.arg("rows"), lineLanes, func() {
		for _, run := range ahead {
			for i := 0; i < passed; i += lineLanes {
				b.prefetch(at(run, i))
			}
		}
		for i := 0; i < lineLanes; i += b.lanes {
			body(i)
		}
		b.skip(passed, ahead...)
		b.skip(lineLanes, pointers...)
	})
}

// addSums adds the total of each sums[i][j] to element left+j of row i at g,
// where each row starts indent further right. It moves g past them.
func (b *builder) addSums(g reg, left int, sums [][]vec, indent int) {
	b.scope(func() {
		ldg := b.strideArg("ldg")
		if indent > 0 {
			b.skip(indent, ldg)
		}
		for _, row := range sums {
			b.addTotals(g, left, row)
			b.addReg(g, ldg)
		}
	})
}

// addTotals adds the total of each sums[j] to element left+j at p.
func (b *builder) addTotals(p reg, left int, sums []vec) {
	for j := 0; j < len(sums); j += b.lanes {
		group := sums[j:min(j+b.lanes, len(sums))]
		b.reduce(group, b.accumulate)
		b.scope(func() {
			old, doubles := b.vec(), b.machine
			if s, ok := b.machine.(singles); ok {
				s.sumPairs(group[0], old)
				doubles = s.machine
			}
			b.loadFirst(len(group), old, at(p, left+j))
			doubles.add(group[0], group[0], old)
		})
		b.storeFirst(len(group), at(p, left+j), group[0])
	}
}

// cholesky finishes up to lineLanes rows that lie below those above, and whose
// diagonal starts in column 0. Steps is a line of zeros and then one of ones.
func cholesky(b *builder) {
	ldr, above, steps, column, row := b.strideArg("ldr"), b.arg("above"), b.arg("steps"), b.arg("r"), b.arg("r")
	b.loop(b.clone(above), 1, func() { b.addReg(row, ldr) })
	b.loop(b.arg("rows"), 1, func() {
		scale, top, factor := b.pivotScale(column, ldr, above), b.arg("r"), b.vec()
		b.blocks(b.arg("cols"), b.lanes, 4, func(n int) {
			sums, from, factors := b.zeros(n), b.clone(top), b.clone(column)
			b.loop(b.clone(above), 1, func() {
				b.broadcast(factor, at(factors, 0))
				for k, sum := range sums {
					b.fnma(sum, factor, b.loaded(at(from, k*b.lanes)))
				}
				b.addReg(from, ldr)
				b.addReg(factors, ldr)
			})
			for k, sum := range sums {
				b.accumulate(sum, b.loaded(at(from, k*b.lanes)))
				b.mul(sum, sum, scale)
				b.store(at(from, k*b.lanes), sum)
			}
			b.skip(n*b.lanes, top)
		})
		b.addConst(above, 1)
		b.skip(1, column)
	})
	b.loop(b.arg("rows"), 1, func() { // clear what lies below the diagonal
		for i := 0; i < lineLanes; i += b.lanes {
			v := b.loaded(at(row, i))
			b.mul(v, v, b.loaded(at(steps, lineLanes+i)))
			b.store(at(row, i), v)
		}
		b.addReg(row, ldr)
		b.skip(-1, steps)
	})
}

// pivotScale returns 1/√ of what the rows above leave of a column's diagonal element, or 0
// if that is not positive. Every row waits for this, so it does not wait for its own row,
// nor the division for the root.
func (b *builder) pivotScale(column, ldr, above reg) vec {
	scale := b.vec()
	b.scope(func() {
		from, pivot, v := b.clone(column), b.zeros(1)[0], b.vec()
		b.loop(b.clone(above), 1, func() {
			b.broadcast(v, at(from, 0))
			b.fnma(pivot, v, v)
			b.addReg(from, ldr)
		})
		b.broadcast(v, at(from, 0))
		b.accumulate(pivot, v)
		b.sqrt(scale, pivot)
		b.div(v, b.constant(1), pivot)
		b.mul(scale, scale, v)
		b.compare(v, pivot, greater, b.zeros(1)[0])
		b.keep(scale, v, scale)
	})
	return scale
}
