package main

import (
	"fmt"
	"math"
)

// x86 is AVX2 with FMA or, when wide, AVX-512F and nothing beyond it.
type x86 struct {
	*listing
	wide bool
}

func newAVX2(out *listing) machine   { return x86{out, false} }
func newAVX512(out *listing) machine { return x86{out, true} }

func (x x86) describe() shape {
	// AX is left for building lane masks.
	generals := []reg{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}
	if x.wide {
		return shape{lanes: 8, vectors: 32, generals: generals, reach: 3, reflectCols: 6, productVecs: 4, productCols: 6}
	}
	return shape{lanes: 4, vectors: 16, generals: generals, reach: 3, reflectCols: 3, productVecs: 2, productCols: 6}
}

func (x x86) v(v vec) string {
	if x.wide {
		return fmt.Sprint("Z", v)
	}
	return fmt.Sprint("Y", v)
}

func (x86) m(m mem) string {
	switch {
	case m.symbol != "":
		return m.symbol
	case m.index != "":
		return fmt.Sprintf("%d(%s)(%s*%d)", m.offset, m.base, m.index, m.scale)
	}
	return fmt.Sprintf("%d(%s)", m.offset, m.base)
}

func (x x86) loadWord(dst reg, src mem)        { x.emit("MOVQ %s, %s", x.m(src), dst) }
func (x x86) storeWord(dst mem, src reg)       { x.emit("MOVQ %s, %s", src, x.m(dst)) }
func (x x86) frameAddress(dst reg, offset int) { x.emit("LEAQ %d(SP), %s", offset, dst) }
func (x x86) set(dst reg, value int)           { x.emit("MOVQ $%d, %s", value, dst) }
func (x x86) move(dst, src reg)                { x.emit("MOVQ %s, %s", src, dst) }
func (x x86) addReg(dst, src reg)              { x.emit("ADDQ %s, %s", src, dst) }
func (x x86) addConst(dst reg, value int)      { x.emit("ADDQ $%d, %s", value, dst) }
func (x x86) shiftLeft(dst reg, bits int)      { x.emit("SHLQ $%d, %s", bits, dst) }
func (x x86) jump(label string)                { x.emit("JMP %s", label) }
func (x x86) prefetch(m mem)                   { x.emit("PREFETCHT1 %s", x.m(m)) }
func (x x86) prefetchClose(m mem)              { x.emit("PREFETCHT0 %s", x.m(m)) }

func (x x86) addShifted(dst, src reg, bits int) {
	x.emit("LEAQ (%s)(%s*%d), %[1]s", dst, src, 1<<bits)
}

func (x x86) branch(r reg, c condition, value int, label string) {
	x.emit("CMPQ %s, $%d", r, value)
	x.emit("%s %s", [...]string{less: "JLT", equal: "JEQ", greater: "JGT"}[c], label)
}

func (x x86) ret() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x x86) load(dst vec, src mem)       { x.emit("VMOVUPD %s, %s", x.m(src), x.v(dst)) }
func (x x86) store(dst mem, src vec)      { x.emit("VMOVUPD %s, %s", x.v(src), x.m(dst)) }
func (x x86) broadcast(dst vec, src mem)  { x.emit("VBROADCASTSD %s, %s", x.m(src), x.v(dst)) }
func (x x86) loadFactor(dst vec, src mem) { x.broadcast(dst, src) }

// plainMove returns the unmasked instruction and register that move n lanes of v, if there is one.
func (x x86) plainMove(n int, v vec) (op, register string) {
	switch {
	case n == 8:
		return "VMOVUPD", x.v(v)
	case n == 1:
		return "VMOVSD", fmt.Sprint("X", v)
	case n == 2 && v < 16:
		return "VMOVUPD", fmt.Sprint("X", v)
	case n == 4 && v < 16:
		return "VMOVUPD", fmt.Sprint("Y", v)
	}
	return "", ""
}

func (x x86) maskFirst(n int) {
	x.emit("MOVL $%d, AX", 1<<n-1)
	x.emit("KMOVW AX, K2")
}

func (x x86) loadFirst(n int, dst vec, src mem) {
	if op, register := x.plainMove(n, dst); op != "" {
		x.emit("%s %s, %s", op, x.m(src), register)
	} else if x.wide {
		x.maskFirst(n)
		x.emit("VMOVUPD.Z %s, K2, %s", x.m(src), x.v(dst))
	} else { // three lanes; AVX2's masked moves are slow on AMD
		third := src
		third.offset += 16
		x.emit("VMOVSD %s, X%d", x.m(third), dst)
		x.emit("VPERM2F128 $0, Y%d, Y%[1]d, Y%[1]d", dst)
		x.emit("VINSERTF128 $0, %s, Y%d, Y%[2]d", x.m(src), dst)
	}
}

func (x x86) storeFirst(n int, dst mem, src vec) {
	if op, register := x.plainMove(n, src); op != "" {
		x.emit("%s %s, %s", op, register, x.m(dst))
	} else if x.wide {
		x.maskFirst(n)
		x.emit("VMOVUPD %s, K2, %s", x.v(src), x.m(dst))
	} else {
		x.storeFirst(2, dst, src)
		x.emit("VEXTRACTF128 $1, Y%d, X%[1]d", src)
		dst.offset += 16
		x.storeFirst(1, dst, src)
	}
}

func (x x86) loadPairs(dst vec, src []mem) {
	x.loadFirst(2, dst, src[0])
	x.emit("VINSERTF128 $1, %s, Y%d, Y%[2]d", x.m(src[1]), dst)
	for i := 2; i < len(src); i++ {
		x.emit("VINSERTF32X4 $%d, %s, Z%d, Z%[3]d", i, x.m(src[i]), dst)
	}
}

func (x x86) op(name string, dst, a, b vec) {
	x.emit("%s %s, %s, %s", name, x.v(b), x.v(a), x.v(dst))
}

func (x x86) zero(dst vec) {
	if dst < 16 {
		x.emit("VXORPD X%d, X%[1]d, X%[1]d", dst)
	} else {
		x.op("VPXORQ", dst, dst, dst)
	}
}

func (x x86) fill(dst vec, value float64, spare reg) {
	x.emit("MOVQ $%#x, %s", math.Float64bits(value), spare)
	x.emit("VMOVQ %s, X%d", spare, dst)
	x.emit("VBROADCASTSD X%d, %s", dst, x.v(dst))
}

func (x x86) copy(dst, src vec)              { x.emit("VMOVAPD %s, %s", x.v(src), x.v(dst)) }
func (x x86) sqrt(dst, a vec)                { x.emit("VSQRTPD %s, %s", x.v(a), x.v(dst)) }
func (x x86) add(dst, a, b vec)              { x.op("VADDPD", dst, a, b) }
func (x x86) sub(dst, a, b vec)              { x.op("VSUBPD", dst, a, b) }
func (x x86) mul(dst, a, b vec)              { x.op("VMULPD", dst, a, b) }
func (x x86) div(dst, a, b vec)              { x.op("VDIVPD", dst, a, b) }
func (x x86) fma(sum, a, b vec)              { x.op("VFMADD231PD", sum, a, b) }
func (x x86) fnma(sum, a, b vec)             { x.op("VFNMADD231PD", sum, a, b) }
func (x x86) fmaByFactor(sum, a, factor vec) { x.fma(sum, a, factor) }

// Given a NaN, VMINPD and VMAXPD return their second operand.
func (x x86) min(best, a vec) { x.op("VMINPD", best, a, best) }
func (x x86) max(best, a vec) { x.op("VMAXPD", best, a, best) }

func (x x86) compare(mask, a vec, c condition, b vec) {
	dst := x.v(mask)
	if x.wide {
		dst = "K1"
	}
	x.emit("VCMPPD $%#x, %s, %s, %s", [...]int{less: 0x11, equal: 0, greater: 0x1e}[c], x.v(b), x.v(a), dst)
}

func (x x86) keep(dst, mask, src vec) {
	if x.wide {
		x.emit("VMOVAPD.Z %s, K1, %s", x.v(src), x.v(dst))
	} else {
		x.op("VANDPD", dst, mask, src)
	}
}

func (x x86) deal(level int, odd bool, dst, a, b vec) {
	names := map[bool]string{false: "VPERM2F128 $0x20,", true: "VPERM2F128 $0x31,"}
	if level == 0 {
		names = map[bool]string{false: "VUNPCKLPD", true: "VUNPCKHPD"}
	} else if x.wide {
		names = map[bool]string{false: "VSHUFF64X2 $0x88,", true: "VSHUFF64X2 $0xdd,"}
	}
	x.op(names[odd], dst, a, b)
}

func (x x86) addPairs(dst, a, b vec) { x.op("VADDPS", dst, a, b) }
func (x x86) fmaPairs(sum, a, b vec) { x.op("VFMADD231PS", sum, a, b) }

func (x x86) storeSingle(dst mem, src vec) {
	if x.wide {
		x.emit("VCVTPD2PS Z%d, Y%[1]d", src)
	} else {
		x.emit("VCVTPD2PSY Y%d, X%[1]d", src)
	}
	x.storeFirst(x.describe().lanes/2, dst, src)
}

func (x x86) sumPairs(v, spare vec) {
	if x.wide {
		x.emit("VPSRLQ $32, Z%d, Z%d", v, spare)
		x.addPairs(v, v, spare)
		x.emit("VPMOVQD Z%d, Y%[1]d", v)
		x.emit("VCVTPS2PD Y%d, Z%[1]d", v)
		return
	}
	x.emit("VEXTRACTF128 $1, Y%d, X%d", v, spare)
	x.emit("VHADDPS X%d, X%d, X%[2]d", spare, v)
	x.emit("VCVTPS2PD X%d, Y%[1]d", v)
}
