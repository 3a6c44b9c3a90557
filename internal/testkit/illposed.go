package testkit

import (
	"math"
	"math/big"
	"slices"

	"github.com/qrfit/qrfit/mat"
)

// An IllPosed design has singular values that fall to rounding with no gap, or hide
// behind a diagonal that looks healthy.
type IllPosed struct {
	Name    string
	Element func(s, t float64, i, j, cols int) float64 // s and t are i and j, mapped into (0, 1)
}

// IllPosedDesigns are the classic ones.
var IllPosedDesigns = []IllPosed{
	{"bumps", func(s, t float64, _, j, cols int) float64 {
		if j == cols-1 {
			return math.Sin(40 * s)
		}
		return math.Exp(-math.Pow((s-t)/0.25, 2))
	}},
	{"powers of each row", func(s, _ float64, _, j, _ int) float64 { return math.Pow(s, float64(j)) }},
	{"powers of each column", func(_, t float64, i, _, _ int) float64 { return math.Pow(2*t-1, float64(i)) }},
	{"Hilbert", func(_, _ float64, i, j, _ int) float64 { return 1 / float64(i+j+1) }},
	{"decays", func(s, t float64, _, _, _ int) float64 { return math.Exp(-20 * s * t) }},
	{"Shaw", func(s, t float64, _, _, _ int) float64 {
		s, t = math.Pi*(s-0.5), math.Pi*(t-0.5)
		u := math.Pi*(math.Sin(s)+math.Sin(t)) + 1e-300
		return math.Pow((math.Cos(s)+math.Cos(t))*math.Sin(u)/u, 2)
	}},
	{"Kahan", func(_, _ float64, i, j, _ int) float64 {
		switch size := math.Pow(math.Sin(1.1), float64(i)); {
		case i == j:
			return size
		case i < j:
			return -math.Cos(1.1) * size
		}
		return 0
	}},
}

// Matrix returns the design, with column j in place order[j] if there is an order.
func (d IllPosed) Matrix(rows, cols int, order []int) *mat.Dense {
	return Build(rows, cols, func(i, j int) float64 {
		if order != nil {
			j = order[j]
		}
		return d.Element((float64(i)+0.5)/float64(rows), (float64(j)+0.5)/float64(cols), i, j, cols)
	})
}

// ResidualNorm returns ‖√w·(y − x·coef)‖ in high precision. A coefficient of NaN is 0,
// and weights may be nil.
func ResidualNorm(x *mat.Dense, y, weights, coef []float64) float64 {
	norm, term := 0.0, exact(0)
	for i, response := range y {
		sum := exact(response)
		for j, c := range coef {
			if c != 0 && !math.IsNaN(c) {
				sum.Sub(sum, term.Mul(big.NewFloat(c), big.NewFloat(x.At(i, j))))
			}
		}
		if weights != nil {
			sum.Mul(sum, big.NewFloat(math.Sqrt(weights[i])))
		}
		norm = math.Hypot(norm, rounded(sum))
	}
	return norm
}

// TruncatedResidual returns what y keeps outside the singular vectors of x whose values
// exceed cutoff times the largest, after weighting. It is Hestenes's one-sided Jacobi method.
func TruncatedResidual(x *mat.Dense, y, weights []float64, cutoff float64) float64 {
	dot := func(a, b []float64) (sum float64) {
		for i := range a {
			sum += a[i] * b[i]
		}
		return sum
	}
	weighted := func(v []float64) []float64 {
		for i, w := range weights {
			v[i] *= math.Sqrt(w)
		}
		return v
	}
	_, cols := x.Dims()
	columns, largest := make([][]float64, cols), 0.0
	for j := range columns {
		columns[j] = weighted(x.Col(j))
		largest = max(largest, dot(columns[j], columns[j]))
	}
	for turned := true; turned; {
		turned = false
		for j, a := range columns {
			for _, b := range columns[:j] {
				aa, ab, bb := dot(a, a), dot(a, b), dot(b, b)
				if largest = max(largest, aa, bb); ab*ab > 1e-28*aa*bb && min(aa, bb) > 1e-32*largest {
					sin, cos := math.Sincos(math.Atan(2*ab/(aa-bb)) / 2)
					for i := range a {
						a[i], b[i] = cos*a[i]+sin*b[i], cos*b[i]-sin*a[i]
					}
					turned = true
				}
			}
		}
	}
	r := weighted(slices.Clone(y))
	for _, u := range columns {
		if uu := dot(u, u); uu > cutoff*cutoff*largest {
			along := dot(u, r) / uu
			for i := range r {
				r[i] -= along * u[i]
			}
		}
	}
	return math.Sqrt(dot(r, r))
}
