package main

import (
	"fmt"
	"log"
	"math/bits"
)

// A builder adds registers, loops and reductions to a machine.
type builder struct {
	machine
	*listing
	shape
	args                      map[string]mem
	frame                     int
	labels, regsUsed, vecUsed int
}

func (b *builder) reg() reg {
	if b.regsUsed == len(b.generals) {
		log.Panic("out of general registers")
	}
	b.regsUsed++
	return b.generals[b.regsUsed-1]
}

func (b *builder) vec() vec {
	if b.vecUsed == b.vectors {
		log.Panic("out of vector registers")
	}
	b.vecUsed++
	return vec(b.vecUsed - 1)
}

func (b *builder) vecs(n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = b.vec()
	}
	return v
}

// zeros returns n cleared vector registers.
func (b *builder) zeros(n int) []vec {
	v := b.vecs(n)
	for _, each := range v {
		b.zero(each)
	}
	return v
}

// scope frees the registers that body takes.
func (b *builder) scope(body func()) {
	regs, vecs := b.regsUsed, b.vecUsed
	body()
	b.regsUsed, b.vecUsed = regs, vecs
}

// arg loads an integer, a pointer or the base of a slice.
func (b *builder) arg(name string) reg {
	r := b.reg()
	b.loadWord(r, b.args[name])
	return r
}

// strideArg loads a count of float64s as a count of bytes.
func (b *builder) strideArg(name string) reg {
	r := b.arg(name)
	b.shiftLeft(r, 3)
	return r
}

// floatArg loads a number into every lane.
func (b *builder) floatArg(name string) vec {
	v := b.vec()
	b.broadcast(v, b.args[name])
	return v
}

func (b *builder) constant(value float64) vec {
	v := b.vec()
	b.scope(func() { b.fill(v, value, b.reg()) })
	return v
}

func (b *builder) clone(src reg) reg {
	r := b.reg()
	b.move(r, src)
	return r
}

// local reserves n float64s in the frame and returns a pointer to them.
func (b *builder) local(n int) reg {
	r := b.reg()
	b.frameAddress(r, b.frame)
	b.frame += 8 * n
	return r
}

// addTimes adds n·stride to p.
func (b *builder) addTimes(p, stride reg, n int) {
	for shift := 3; shift >= 0; shift-- {
		for ; n >= 1<<shift; n -= 1 << shift {
			b.addShifted(p, stride, shift)
		}
	}
}

// skip moves each pointer on by n float64s.
func (b *builder) skip(n int, pointers ...reg) {
	for _, p := range pointers {
		b.addConst(p, 8*n)
	}
}

func (b *builder) label() string {
	b.labels++
	return fmt.Sprint("L", b.labels)
}

// loop runs body, and takes step from count, for as long as count has that much.
func (b *builder) loop(count reg, step int, body func()) {
	top, done := b.label(), b.label()
	b.branch(count, less, step, done)
	b.place(top)
	b.scope(body)
	b.addConst(count, -step)
	b.branch(count, greater, step-1, top)
	b.place(done)
}

// blocks uses up count, a multiple of unit, by calling body for blocks of most
// units and then once for what is left.
func (b *builder) blocks(count reg, unit, most int, body func(units int)) {
	b.loop(count, most*unit, func() { body(most) })
	b.choose(count, unit, most-1, body)
}

// choose runs body(n) for the largest n from 1 to most with n·unit ≤ r, if any.
func (b *builder) choose(r reg, unit, most int, body func(n int)) {
	done := b.label()
	for n := most; n > 0; n-- {
		next := b.label()
		b.branch(r, less, n*unit, next)
		b.scope(func() { body(n) })
		b.jump(done)
		b.place(next)
	}
	b.place(done)
}

// stream calls body with the offset of each vector along slices of the given
// length, most of them to a turn of the loop.
func (b *builder) stream(length string, most int, pointers []reg, body func(turn, offset int)) {
	b.blocks(b.arg(length), b.lanes, most, func(n int) {
		for turn := range n {
			b.scope(func() { body(turn, turn*b.lanes) })
		}
		b.skip(n*b.lanes, pointers...)
	})
}

// loaded returns a new register that holds the vector at src.
func (b *builder) loaded(src mem) vec {
	v := b.vec()
	b.load(v, src)
	return v
}

// loadedFirst is loaded for the first n lanes, with zeros in the others.
func (b *builder) loadedFirst(n int, src mem) vec {
	v := b.vec()
	b.loadFirst(n, v, src)
	return v
}

// A cursor walks down several columns that lie one stride apart.
type cursor struct {
	pointers []reg
	stride   reg
	reach    int
}

// cursor starts at first, and takes that register over.
func (b *builder) cursor(first, stride reg, columns int) cursor {
	c := cursor{[]reg{first}, stride, b.reach}
	for len(c.pointers)*b.reach < columns {
		p := b.clone(c.pointers[len(c.pointers)-1])
		b.addTimes(p, stride, b.reach)
		c.pointers = append(c.pointers, p)
	}
	return c
}

// at addresses element i of a column.
func (c cursor) at(column, i int) mem {
	m := at(c.pointers[column/c.reach], i)
	if m.scale = column % c.reach; m.scale > 0 {
		m.index = c.stride
	}
	return m
}

// reduce combines the lanes of each v[i] into lane i of v[0], and spoils the rest.
func (b *builder) reduce(v []vec, combine func(sum, term vec)) {
	b.scope(func() {
		odd := b.vec()
		for level := range bits.Len(uint(b.lanes)) - 1 {
			var halved []vec
			for i := 0; i < len(v); i += 2 {
				left, right := v[i], v[min(i+1, len(v)-1)]
				b.deal(level, true, odd, left, right)
				b.deal(level, false, left, left, right)
				combine(left, odd)
				halved = append(halved, left)
			}
			v = halved
		}
	})
}

func (b *builder) accumulate(sum, term vec) { b.add(sum, sum, term) }

// total returns a register whose first lane is the sum of all lanes of v.
func (b *builder) total(v ...vec) vec {
	for _, term := range v[1:] {
		b.accumulate(v[0], term)
	}
	b.reduce(v[:1], b.accumulate)
	return v[0]
}

// storeSums stores the sum of the lanes of each v[i] as element i at p.
func (b *builder) storeSums(p reg, v []vec) {
	for i := 0; i < len(v); i += b.lanes {
		group := v[i:min(i+b.lanes, len(v))]
		b.reduce(group, b.accumulate)
		b.storeFirst(len(group), at(p, i), group[0])
	}
}
