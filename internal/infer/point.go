package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// A point is a new row, as a solution sees it.
//
// It serves one row at a time, where a kernel would not pay, and is the last resort of
// a [block].
type point struct {
	*Solution
	terms []wide.Float // in the order of Solution.place
	z     []float64    // coordinates
}

var idlePoints scratch.Pool[point]

func (s *Solution) point() *point {
	p := idlePoints.Get()
	p.Solution, p.terms, p.z = s, scratch.Zeros(p.terms, len(s.place)), scratch.Zeros(p.z, s.rank())
	return p
}

func (p *point) release() {
	p.Solution = nil
	idlePoints.Put(p)
}

// Width returns the number of values in a row of x.
func (s *Solution) Width() int {
	if s.polynomial {
		return 1
	}
	return len(s.place) - s.Coefficient(0)
}

// read moves p to a row, and reports whether that is finite and estimable.
func (p *point) read(row []float64, stride int) bool { return p.load(row, stride) && p.estimable() }

// load moves p to a row, and reports whether that is finite.
func (p *point) load(row []float64, stride int) bool {
	terms, place, units := p.terms, p.place, p.units
	if p.intercept {
		terms[0], place, units = wide.Float{Hi: 1}, place[1:], units[1:]
	}
	if p.polynomial {
		t, power := p.powers.at(row[0]), wide.Float{Hi: 1}
		for j, i := range place {
			power = power.Mul(t)
			terms[i] = wide.Float{Hi: fold.Ldexp(power.Hi, -units[j]), Lo: fold.Ldexp(power.Lo, -units[j])}
		}
		return row[0]-row[0] == 0
	}
	check := 0.0
	for j, i := range place {
		v := row[j*stride]
		terms[i] = wide.Float{Hi: fold.Ldexp(v, -units[j])}
		check += v - v
	}
	return check == 0
}

func (p *point) value() float64 { return fold.Ldexp(combine(p.coef, p.terms), p.responseUnit) }

// project sets the coordinates short of their correction, and returns their length.
func (p *point) project() float64 {
	for k := range p.z {
		p.z[k] = combine(p.column(k), p.terms)
	}
	return math.Sqrt(asm.Dot(p.z, p.z))
}

// locate sets the coordinates, and returns their length.
func (p *point) locate() float64 {
	z, rank := p.z, len(p.z)
	if length := p.project(); p.correction == nil {
		return length
	}
	for k := rank - 1; k >= 0; k-- {
		z[k] = asm.Dot(p.correction[k*rank:][:k+1], z[:k+1])
	}
	return math.Sqrt(asm.Dot(z, z))
}

func (p *point) stdErr() float64 {
	c, length := &p.covariance, p.locate()
	if c.meat == nil {
		return fold.Ldexp(c.sigma*length, p.responseUnit)
	}
	return fold.Ldexp(c.known(p.lengthAlong(c.meat), length, p.lengthAlong(c.lone)), p.responseUnit)
}

// lengthAlong returns the norm of the products of the coordinates with some vectors.
func (p *point) lengthAlong(vectors []float64) float64 {
	squares := 0.0
	for ; len(vectors) > 0; vectors = vectors[len(p.z):] {
		product := asm.Dot(p.z, vectors[:len(p.z)])
		squares += product * product
	}
	return math.Sqrt(squares)
}

// combine returns the product of x with the start of y, in doubled precision if
// its terms cancel, as those of timestamps and an intercept do.
func combine(x, y []wide.Float) float64 {
	var sum, bulk float64
	for i, v := range y[:len(x)] {
		term := x[i].Hi * v.Hi
		sum, bulk = sum+term, bulk+math.Abs(term)
	}
	if bulk > 128*math.Abs(sum) {
		if exact := wideDot(x, y).Hi; !math.IsNaN(exact) { // doubled products give NaN near overflow
			return exact
		}
	}
	return sum
}

func wideDot(x, y []wide.Float) wide.Float {
	var hi, lo float64
	for i, v := range y[:len(x)] {
		product := wide.Product(x[i].Hi, v.Hi)
		sum := wide.Sum(hi, product.Hi)
		hi, lo = sum.Hi, lo+((sum.Lo+product.Lo)+(float64(x[i].Hi*v.Lo)+float64(x[i].Lo*v.Hi)))
	}
	return wide.Sum(hi, lo)
}
