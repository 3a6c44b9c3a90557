package stats

import (
	"fmt"
	"math"
	"strconv"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// maxDegree is about where the powers of any x stop being independent in float64.
const maxDegree = 40

// Polynomial fits y on 1, x, x², … up to the given degree, at most 40. Unlike
// columns built for [OLS], the powers are never rounded. It takes the options of
// OLS, with one name for x.
func Polynomial(x, y []float64, degree int, opts ...Option) (*Fit, error) {
	c, err := configure("Polynomial", opts, "Weights", "NoIntercept", "Covariance")
	if err != nil {
		return nil, err
	}
	if degree < 0 || degree > maxDegree {
		return nil, fmt.Errorf("%w: degree %d is not from 0 to %d", mat.ErrOption, degree, maxDegree)
	}
	if c.names == nil {
		c.names = []string{"x"}
	}
	data, err := c.problem(mat.NewDense(len(x), 1, x), y)
	if err != nil {
		return nil, err
	}
	if err := data.FirstBadValue(); err != nil {
		return nil, c.named(err)
	}
	p, usable := newPowers(data, !c.noIntercept)
	if !usable {
		return nil, c.tooFewRows(data, 0, 1)
	}
	for k := 2; k <= degree; k++ {
		c.names = append(c.names, c.names[0]+"^"+strconv.Itoa(k))
	}
	c.names = c.names[:degree]
	p.tabulate(data, degree)
	a, err := c.analyse(data)
	if err != nil {
		return nil, err
	}
	for i, column := range a.model.Kept {
		if column != i+a.first() { // dropping a power of t in the middle is not dropping that power of x
			return nil, fmt.Errorf("%w: these values of x cannot tell powers apart past degree %d", mat.ErrSingular, i+a.first()-1)
		}
	}
	p.units, a.powers = a.units(), p
	a.model.Inherited = make([]float64, degree+1)
	for k := range degree { // a rounding of x moves t^(k+1) by (k+1)·t^k times as much
		a.model.Inherited[k+1] = float64(k+1) * math.Abs(p.shift(k)) * a.model.Raw[k]
	}
	return a.fit()
}

// powers are those of t = (x − centre)/2^exp, which lies in [−1, 1] and so makes
// far better columns than x. Results are mapped to the powers of x/2^exp in
// doubled precision. The methods of a nil *powers change nothing.
type powers struct {
	centre float64
	exp    int
	units  []int // the model holds the column of coefficient k divided by 2^units[k]
}

func newPowers(data *solver.Problem, centred bool) (p *powers, usable bool) {
	lo, hi := math.Inf(1), math.Inf(-1)
	rows, _ := data.Dims()
	for i := range rows {
		if data.Usable(i) {
			lo, hi = min(lo, data.X.At(i, 0)), max(hi, data.X.At(i, 0))
		}
	}
	p = new(powers)
	if centred {
		p.centre = lo/2 + hi/2
	}
	_, p.exp = math.Frexp(max(hi-p.centre, p.centre-lo))
	return p, lo <= hi
}

// at returns t exactly.
func (p *powers) at(x float64) wide.Float {
	return wide.Sum(math.Ldexp(x, -p.exp), -math.Ldexp(p.centre, -p.exp))
}

// tabulate replaces the column x by the powers of t.
func (p *powers) tabulate(data *solver.Problem, degree int) {
	rows, _ := data.Dims()
	hi, lo := mat.NewDense(rows, degree, nil), mat.NewDense(rows, degree, nil)
	y := data.Y.Col(0)
	for i := range rows {
		t, power := p.at(data.X.At(i, 0)), wide.Float{Hi: 1}
		for k := range degree {
			if power = power.Mul(t); math.IsInf(power.Hi, 0) { // in a row that is no observation
				power.Hi = math.NaN()
			}
			hi.Set(i, k, power.Hi)
			lo.Set(i, k, power.Lo)
		}
		if math.IsNaN(t.Hi) { // a gap even at degree 0
			y[i] = math.NaN()
		}
	}
	data.X, data.Low, data.Y = *hi, lo, *mat.NewDenseColMajor(rows, 1, y)
}

// shift returns the multiple of column k+1 that the change of variable moves to column k.
func (p *powers) shift(k int) float64 {
	if p.centre == 0 { // as it is without an intercept
		return 0
	}
	return math.Ldexp(p.centre, p.units[k]-p.units[k+1]-p.exp)
}

// expand turns coefficients of the powers of t into those of x/2^exp, by Horner's scheme.
func (p *powers) expand(coef []wide.Float) {
	for i := 0; p != nil && i < len(coef); i++ {
		for k := len(coef) - 2; k >= i; k-- {
			coef[k] = coef[k].Add(coef[k+1].Mul(wide.Float{Hi: -p.shift(k)}))
		}
	}
}

// expandRow does the same for a row of values of the powers.
func (p *powers) expandRow(row []float64) {
	for i := 0; p != nil && i < len(row); i++ {
		for k := len(row) - 2; k >= i; k-- {
			row[k+1] += row[k] * p.shift(k)
		}
	}
}

// exponent returns the e for which a column holds its power of x divided by 2^e.
func (p *powers) exponent(column int) int {
	if p == nil {
		return 0
	}
	return column * p.exp
}
