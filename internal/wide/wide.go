// Package wide is arithmetic in doubled precision, on unevaluated sums of two
// float64s.
//
// Every product is wrapped in float64(), which forbids the compiler to fuse it
// with an addition and so lose the rounding error that is being measured.
package wide

// A Float is the number Hi + Lo, with about 32 digits.
type Float struct{ Hi, Lo float64 }

// Sum returns a + b exactly.
func Sum(a, b float64) Float {
	sum := a + b
	part := sum - a
	return Float{sum, (a - (sum - part)) + (b - part)}
}

// Product returns a·b exactly, short of overflow and underflow. It follows
// Dekker, since math.FMA is slow on processors that lack the instruction.
func Product(a, b float64) Float {
	product := float64(a * b)
	a1, a2 := halves(a)
	b1, b2 := halves(b)
	return Float{product, float64(a1*b1) - product + float64(a1*b2) + float64(a2*b1) + float64(a2*b2)}
}

// halves splits x into two numbers of 26 bits.
func halves(x float64) (hi, lo float64) {
	scaled := float64(x * (1<<27 + 1))
	hi = scaled - (scaled - x)
	return hi, x - hi
}

// Add returns x + y.
func (x Float) Add(y Float) Float {
	sum := Sum(x.Hi, y.Hi)
	return Sum(sum.Hi, sum.Lo+(x.Lo+y.Lo))
}

// Sub returns x − y.
func (x Float) Sub(y Float) Float { return x.Add(Float{-y.Hi, -y.Lo}) }

// Mul returns x·y.
func (x Float) Mul(y Float) Float {
	product := Product(x.Hi, y.Hi)
	return Sum(product.Hi, product.Lo+(float64(x.Hi*y.Lo)+float64(x.Lo*y.Hi)))
}

// Div returns x/y.
func (x Float) Div(y Float) Float {
	rough := x.Hi / y.Hi
	return Sum(rough, x.Sub(y.Mul(Float{Hi: rough})).Hi/y.Hi)
}
