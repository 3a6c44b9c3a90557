package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// MaxDegree is about where the powers of any x stop being independent in float64.
const MaxDegree = 40

// Powers are those of t = (x − centre)/2^exp, which lies in [−1, 1] and so makes
// far better columns than x. Results are mapped to the powers of x/2^exp in
// doubled precision.
type Powers struct {
	centre float64
	exp    int
}

// Tabulate returns the problem that has the powers of t in place of the one column x,
// whose values are valid.
func Tabulate(data solver.Problem, degree int) (*solver.Problem, *Powers) {
	lo, hi := math.Inf(1), math.Inf(-1)
	rows, _ := data.Dims()
	for i := range rows {
		if data.Usable(i) {
			lo, hi = min(lo, data.X.At(i, 0)), max(hi, data.X.At(i, 0))
		}
	}
	p := new(Powers)
	if data.Intercept && lo <= hi {
		p.centre = lo/2 + hi/2
	}
	_, p.exp = math.Frexp(max(hi-p.centre, p.centre-lo))
	high, low, y := mat.NewDense(rows, degree, nil), mat.NewDense(rows, degree, nil), data.Y.Col(0)
	for i := range rows {
		t, power := p.at(data.X.At(i, 0)), wide.Float{Hi: 1}
		for k := range degree {
			if power = power.Mul(t); math.IsInf(power.Hi, 0) { // in a row that is no observation
				power.Hi = math.NaN()
			}
			high.Set(i, k, power.Hi)
			low.Set(i, k, power.Lo)
		}
		if math.IsNaN(t.Hi) { // a gap even at degree 0
			y[i] = math.NaN()
		}
	}
	data.X, data.Low, data.Y = *high, low, *mat.NewDenseColMajor(rows, 1, y)
	data.Powers, data.Centre = true, math.Ldexp(p.centre, -p.exp)
	return &data, p
}

// at returns t exactly.
func (p *Powers) at(x float64) wide.Float {
	return wide.Sum(math.Ldexp(x, -p.exp), -math.Ldexp(p.centre, -p.exp))
}

// shift returns the multiple of column k+1 that the change of variable moves to
// column k, for columns of the given units.
func (p *Powers) shift(k int, units []int) float64 {
	return math.Ldexp(p.centre, units[k]-units[k+1]-p.exp)
}

// expand turns coefficients of the powers of t into those of x/2^exp, by Horner's scheme.
func (p *Powers) expand(coef []wide.Float, units []int) {
	for i := range coef {
		for k := len(coef) - 2; k >= i; k-- {
			coef[k] = coef[k].Add(coef[k+1].Mul(wide.Float{Hi: -p.shift(k, units)}))
		}
	}
}

// expandRow does the same for a row of values of the powers.
func (p *Powers) expandRow(row []float64, units []int) {
	for i := range row {
		for k := len(row) - 2; k >= i; k-- {
			row[k+1] += row[k] * p.shift(k, units)
		}
	}
}
