package main

import (
	"fmt"
	"math"
)

// neon is the Advanced SIMD of every arm64 processor.
type neon struct{ *listing }

func newNEON(out *listing) machine { return neon{out} }

func (neon) describe() shape {
	// R18 belongs to the platform, and R27 and above to Go. R26 is left for addresses.
	var generals []reg
	for i := range 26 {
		if i != 18 {
			generals = append(generals, reg(fmt.Sprint("R", i)))
		}
	}
	return shape{lanes: 2, vectors: 32, generals: generals, reach: 1, reflectCols: 6, productVecs: 4, productCols: 6}
}

func (neon) m(m mem) string {
	if m.symbol != "" {
		return m.symbol
	}
	return fmt.Sprintf("%d(%s)", m.offset, m.base)
}

func (n neon) loadWord(dst reg, src mem)   { n.emit("MOVD %s, %s", n.m(src), dst) }
func (n neon) storeWord(dst mem, src reg)  { n.emit("MOVD %s, %s", src, n.m(dst)) }
func (n neon) set(dst reg, value int)      { n.emit("MOVD $%d, %s", value, dst) }
func (n neon) move(dst, src reg)           { n.emit("MOVD %s, %s", src, dst) }
func (n neon) addReg(dst, src reg)         { n.emit("ADD %s, %s", src, dst) }
func (n neon) addConst(dst reg, value int) { n.emit("ADD $%d, %s", value, dst) }
func (n neon) shiftLeft(dst reg, bits int) { n.emit("LSL $%d, %s", bits, dst) }
func (n neon) jump(label string)           { n.emit("B %s", label) }
func (n neon) prefetch(m mem)              { n.emit("PRFM %s, PLDL2KEEP", n.m(m)) }
func (n neon) prefetchClose(m mem)         { n.emit("PRFM %s, PLDL1KEEP", n.m(m)) }
func (n neon) ret()                        { n.emit("RET") }

func (n neon) addShifted(dst, src reg, bits int) { n.emit("ADD %s<<%d, %s", src, bits, dst) }

// The first word of the frame holds the return address.
func (n neon) frameAddress(dst reg, offset int) { n.emit("ADD $%d, RSP, %s", 8+offset, dst) }

func (n neon) branch(r reg, c condition, value int, label string) {
	n.emit("CMP $%d, %s", value, r)
	n.emit("%s %s", [...]string{less: "BLT", equal: "BEQ", greater: "BGT"}[c], label)
}

var neonMoves = [...]string{1: "FMOVD", 2: "FMOVQ"}

func (n neon) loadFirst(count int, dst vec, src mem) {
	n.emit("%s %s, F%d", neonMoves[count], n.m(src), dst)
}

func (n neon) storeFirst(count int, dst mem, src vec) {
	n.emit("%s F%d, %s", neonMoves[count], src, n.m(dst))
}

func (n neon) load(dst vec, src mem)        { n.loadFirst(2, dst, src) }
func (n neon) store(dst mem, src vec)       { n.storeFirst(2, dst, src) }
func (n neon) loadPairs(dst vec, src []mem) { n.load(dst, src[0]) }
func (n neon) loadFactor(dst vec, src mem)  { n.loadFirst(1, dst, src) }

func (n neon) broadcast(dst vec, src mem) {
	n.emit("MOVD $%s, R26", n.m(src))
	n.emit("VLD1R (R26), [V%d.D2]", dst)
}

func (n neon) fill(dst vec, value float64, spare reg) {
	n.emit("MOVD $%#x, %s", math.Float64bits(value), spare)
	n.emit("VDUP %s, V%d.D2", spare, dst)
}

func (n neon) op(name, lanes string, dst, a, b vec) {
	n.emit("%s V%[3]d.%[2]s, V%[4]d.%[2]s, V%[5]d.%[2]s", name, lanes, b, a, dst)
}

func (n neon) zero(dst vec)            { n.op("VEOR", "B16", dst, dst, dst) }
func (n neon) copy(dst, src vec)       { n.op("VORR", "B16", dst, src, src) }
func (n neon) keep(dst, mask, src vec) { n.op("VAND", "B16", dst, mask, src) }
func (n neon) fma(sum, a, b vec)       { n.op("VFMLA", "D2", sum, a, b) }
func (n neon) fnma(sum, a, b vec)      { n.op("VFMLS", "D2", sum, a, b) }
func (n neon) add(dst, a, b vec)       { n.op("VFADD", "D2", dst, a, b) }
func (n neon) sub(dst, a, b vec)       { n.op("VFSUB", "D2", dst, a, b) }
func (n neon) mul(dst, a, b vec)       { n.op("VFMUL", "D2", dst, a, b) }
func (n neon) div(dst, a, b vec)       { n.op("VFDIV", "D2", dst, a, b) }
func (n neon) sqrt(dst, a vec)         { n.emit("VFSQRT V%d.D2, V%d.D2", a, dst) }

// fmaByFactor is FMLA by element, which Go's assembler lacks.
func (n neon) fmaByFactor(sum, a, factor vec) {
	n.emit("WORD $%#x // fmla by element v%d, v%d, v%d", 0x4fc01000|uint32(factor<<16|a<<5|sum), sum, a, factor)
}

// These pass over quiet NaNs only, so a first goes through them alone to be quieted.
func (n neon) min(best, a vec) { n.extreme("VFMINNM", best, a) }
func (n neon) max(best, a vec) { n.extreme("VFMAXNM", best, a) }

func (n neon) extreme(name string, best, a vec) {
	n.op(name, "D2", a, a, a)
	n.op(name, "D2", best, best, a)
}

func (n neon) compare(mask, a vec, c condition, b vec) {
	switch c {
	case less:
		n.compare(mask, b, greater, a)
	case equal:
		n.op("VFCMEQ", "D2", mask, a, b)
	case greater:
		n.op("VFCMGT", "D2", mask, a, b)
	}
}

func (n neon) deal(_ int, odd bool, dst, a, b vec) {
	n.op(map[bool]string{false: "VZIP1", true: "VZIP2"}[odd], "D2", dst, a, b)
}

func (n neon) addPairs(dst, a, b vec) { n.op("VFADD", "S4", dst, a, b) }
func (n neon) fmaPairs(sum, a, b vec) { n.op("VFMLA", "S4", sum, a, b) }

func (n neon) storeSingle(dst mem, src vec) {
	n.emit("VFCVTN V%d.D2, V%[1]d.S2", src)
	n.storeFirst(1, dst, src)
}

func (n neon) sumPairs(v, _ vec) {
	n.op("VFADDP", "S4", v, v, v)
	n.emit("VFCVTL V%d.S2, V%[1]d.D2", v)
}
