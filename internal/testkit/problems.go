package testkit

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/mat"
)

// A Problem is a random regression with some mixture of difficulties.
type Problem struct {
	Name       string
	X          *mat.Dense
	Y, Weights []float64
}

// HardProblem varies the shape, the condition number (to 1e9), the columns'
// offsets and scales, exact dependence, the noise and the weights.
func HardProblem(seed int) Problem {
	random := Random(seed)
	p := 1 + random.IntN(9)
	n := p + 2 + random.IntN([]int{8, 60, 900, 60, 8, 60, 60, 4500}[seed%8])
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	closeness, noise := pick(1, 1, 0.1, 1e-2, 1e-4, 1e-7, 1e-9), pick(1, 1, 100, 1e-3, 1e-9)
	offset, scale := 0.0, pick(0, 0, 20, 560)
	if closeness >= 1e-2 {
		offset = pick(0, 10, 1e4, 1e8)
	}
	common, coef := Normals(random, n), Normals(random, p)
	x := Build(n, p, func(i, _ int) float64 { return offset + common[i] + closeness*random.NormFloat64() })
	defect := p >= 4 && random.IntN(3) == 0
	for i := 0; defect && i < n; i++ { // whole numbers add exactly
		x.Set(i, 0, float64(i%3))
		x.Set(i, 1, float64(i*i%7+i))
		x.Set(i, 2, x.At(i, 0)-2*x.At(i, 1))
	}
	y, ySize := mat.MulVec(x, coef), int(scale)/2*(random.IntN(3)-1)
	for i := range y {
		y[i] = math.Ldexp(y[i]+noise*(1+1e-3*offset)*random.NormFloat64(), ySize)
	}
	for j := range p {
		size := int(scale) * (random.IntN(3) - 1)
		for i := range n {
			x.Set(i, j, math.Ldexp(x.At(i, j), size))
		}
	}
	var weights []float64
	if unit := pick(0, 0, 0, 1, 1, 1e200, 1e-200); unit != 0 {
		weights = Normals(random, n)
		for i, v := range weights {
			if weights[i] = unit * math.Exp(2*v); i > p+2 && i%5 == 0 {
				weights[i] = 0
			}
		}
	}
	name := fmt.Sprintf("seed %d: %d × %d, closeness %g, offset %g, noise %g, scale 2^%g, defect %v, weights %v",
		seed, n, p, closeness, offset, noise, scale, defect, weights != nil)
	return Problem{name, Guarded(x, seed%3 == 0), y, weights}
}

// WithOnes puts a column of ones before those of x.
func WithOnes(x *mat.Dense) *mat.Dense {
	rows, cols := x.Dims()
	return Build(rows, cols+1, func(i, j int) float64 {
		if j == 0 {
			return 1
		}
		return x.At(i, j-1)
	})
}

// CheckCoef compares coefficients with exact ones. One that is lost in its own
// noise is measured against what that would be for one row.
func CheckCoef(t testing.TB, name string, got []float64, want ExactFit, tolerance float64) {
	t.Helper()
	for j, coef := range want.Coef {
		size := max(math.Abs(coef), want.StdErr[j]*math.Sqrt(float64(want.N)))
		if !slices.Contains(want.Aliased, j) && !(math.Abs(got[j]-coef) <= tolerance*size) {
			t.Errorf("%s: coefficient %d = %.17g, want %.17g (off by %.2g)", name, j, got[j], coef, math.Abs(got[j]-coef)/size)
		}
	}
}

// Trials returns how many seeds a property test should try.
func Trials(full int) int {
	if testing.Short() {
		return full / 8
	}
	return full
}

// Must returns value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
