package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

const mostModerate = 0x1p150

// Moderate reports whether a column of this size needs no scaling: products of
// four such sizes, or of their reciprocals, are far from overflow.
func Moderate(size float64) bool { return size == 0 || 1/mostModerate <= size && size <= mostModerate }

// moderateSquare is [Moderate] for the square of a size.
func moderateSquare(square float64) bool {
	const most = mostModerate * mostModerate
	return 1/most <= square && square <= most || square == 0
}

// Exponent returns the e for which x/2^e is about 1, or 0 if x is moderate.
func Exponent(x float64) int {
	if Moderate(math.Abs(x)) {
		return 0
	}
	_, e := math.Frexp(x)
	return e
}

// Ldexp returns x·2^e, quickly when e is 0.
func Ldexp(x float64, e int) float64 {
	if e == 0 {
		return x
	}
	return math.Ldexp(x, e)
}

// Rescale multiplies x by 2^e.
func Rescale(x []float64, e int) {
	if e == 0 {
		return
	}
	first, second := math.Ldexp(1, e/2), math.Ldexp(1, e-e/2) // 2^e itself may be out of range
	for i := range x {
		x[i] = x[i] * first * second
	}
}

// Scale divides each column j by 2^exp[j].
func (t *Tile) Scale(exp []int) {
	for j, e := range exp {
		Rescale(t.Column(j), -e)
	}
}

// Largest returns the greatest |x[i]| that is not NaN, or 0.
func Largest(x []float64) float64 {
	lo, hi := asm.Extremes(x)
	return max(-lo, hi, 0)
}

// HoldsInf reports whether some element is infinite.
func HoldsInf(x []float64) bool { return Largest(x) > math.MaxFloat64 }

// Finite reports whether x is free of NaN and Inf, which alone survive a product with 0.
func Finite(x []float64) bool { return asm.Moments(x, 0)[0] == 0 }

// inRange returns fold(nil) if its columns are moderate, and otherwise calls
// fold again with exponents that make them so. It returns nil for NaN and Inf.
func inRange(src Source, fold func(exp []int) *Triangle) *Triangle {
	t := fold(nil)
	if t.moderate() {
		return t
	}
	t.Release()
	exp, finite := Exponents(src)
	if !finite {
		return nil
	}
	t = fold(exp)
	t.Exp = exp
	return t
}

// Exponents returns the [Exponent] of the largest element of each column.
func Exponents(src Source) (exp []int, finite bool) {
	rows, cols := src.Dims()
	sizes, tiles := make([]float64, cols), Tiles(rows, cols)
	l := idleLinks.Get()
	defer idleLinks.Put(l)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		l.Resize(hi-lo, cols)
		src.Load(&l.Tile, lo)
		for j := range sizes {
			sizes[j] = max(sizes[j], Largest(l.Column(j)))
			if !Finite(l.Column(j)) {
				return nil, false
			}
		}
	}
	exp = make([]int, cols)
	for j, size := range sizes {
		exp[j] = Exponent(size)
	}
	return exp, true
}

// OneNorms returns the 1-norm of each column of Data, in the memory of old.
func (t *Triangle) OneNorms(old []float64) []float64 {
	return t.measure(0, old)[:t.Cols]
}

// measure returns the 1-norm of each column and then its sum of squares, from a row on.
func (t *Triangle) measure(first int, old []float64) []float64 {
	sums := scratch.Zeros(old, 2*t.Stride)
	for i := first; i < t.Height; i += asm.Lanes {
		j := i - first
		asm.Measure(t.Stride-j, min(asm.Lanes, t.Height-i), t.Data[i*t.Stride+j:], t.Stride, sums[j:], sums[t.Stride+j:])
	}
	return sums
}

func (t *Triangle) moderate() bool {
	t.sizes = t.OneNorms(t.sizes)
	for _, size := range t.sizes {
		if !Moderate(size) {
			return false
		}
	}
	return true
}

// Exponent returns Exp[j], or 0.
func (t *Triangle) Exponent(j int) int {
	if t.Exp == nil {
		return 0
	}
	return t.Exp[j]
}

// Accommodate changes the scale of column j, whose size in Data is given, to
// suit the larger of itself and size·2^e.
func (t *Triangle) Accommodate(j int, own, size float64, e int) {
	_, have := math.Frexp(own)
	_, need := math.Frexp(size)
	if size == 0 || e == t.Exponent(j) && Moderate(size) || own != 0 && have+t.Exponent(j) >= need+e {
		return
	}
	if t.Exp == nil {
		t.Exp = make([]int, t.Cols)
	}
	e += Exponent(size)
	for i := range t.Height {
		t.Row(i)[j] = Ldexp(t.Row(i)[j], t.Exp[j]-e)
	}
	t.Exp[j] = e
}

// shareScale makes t's scale suit other too, and returns what other's columns
// must be divided by to have it.
func (t *Triangle) shareScale(other *Triangle) []int {
	if t.Exp == nil && other.Exp == nil {
		return nil
	}
	own, exp := t.OneNorms(nil), make([]int, t.Cols)
	for j, size := range other.OneNorms(nil) {
		t.Accommodate(j, own[j], size, other.Exponent(j))
		if size != 0 {
			exp[j] = t.Exponent(j) - other.Exponent(j)
		}
	}
	return exp
}
