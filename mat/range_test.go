package mat_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

// With whole numbers and powers of two, (D·L·E)·(E⁻¹·x) = D·L·x holds exactly.
func TestTriangularSolvesOverTheWholeRange(t *testing.T) {
	for seed := range testkit.Trials(200) {
		random := testkit.Random(seed)
		n := 1 + random.IntN(24)
		whole := func(_, _ int) float64 { return float64(1 + random.IntN(9)) }
		l := testkit.Build(n, n, func(i, j int) float64 { return float64(min(max(i+1-j, 0), 1) * (1 + random.IntN(2))) })
		x, level := testkit.Build(n, 2, whole), []int{-1070, -600, 0, 1000}[seed%4]
		ofRow, ofColumn := make([]int, n), make([]int, n)
		for i := range n {
			ofRow[i], ofColumn[i] = level+random.IntN(8), random.IntN(8)
			if level == 0 {
				ofRow[i], ofColumn[i] = random.IntN(1001)-500, random.IntN(1001)-500
			}
		}
		product := mat.Mul(l, x)
		lower := testkit.Build(n, n, func(i, j int) float64 { return math.Ldexp(l.At(i, j), ofRow[i]+ofColumn[j]) })
		b := testkit.Build(n, 2, func(i, j int) float64 { return math.Ldexp(product.At(i, j), ofRow[i]) })
		want := testkit.Build(n, 2, func(i, j int) float64 { return math.Ldexp(x.At(i, j), -ofColumn[i]) })
		testkit.AllClose(t, "x", testkit.Elements(testkit.Must(mat.SolveLower(lower, b))), testkit.Elements(want), 0)
	}
	for _, c := range []struct {
		u, b, x []float64
		failure string
	}{
		{u: []float64{1e308, 1e308, math.NaN(), 1}, b: []float64{1e308, 10}, x: []float64{-9, 10}},
		{u: []float64{1e100, 1e300, 0, 1}, b: []float64{0, 1e100}, x: []float64{-1e300, 1e100}},
		{u: []float64{1e-300, 1e-200, 0, 1}, b: []float64{0, 1e-200}, x: []float64{-1e-100, 1e-200}},
		{u: []float64{1, 0, 0, 1e-10}, b: []float64{1, 1e300}, failure: "value is not finite: row 1, column 0 of the solution overflows"},
		{u: []float64{1, math.NaN(), 0, 1}, b: []float64{1, 0}, failure: "a, row 0, column 1: value is not finite: NaN"},
		{u: []float64{math.Inf(1), 0, 0, 1}, b: []float64{1, 1}, failure: "a, row 0, column 0: value is not finite: +Inf"},
		{u: []float64{1, 0, 0, 1}, b: []float64{1, math.Inf(-1)}, failure: "b, row 1, column 0: value is not finite: -Inf"},
	} {
		x, err := mat.SolveUpper(mat.NewDense(2, 2, c.u), mat.NewDense(2, 1, c.b))
		if c.failure == "" {
			testkit.AllClose(t, "x", testkit.Must(x, err).Col(0), c.x, 1e-15)
		} else if !errors.Is(err, mat.ErrNotFinite) || err.Error() != c.failure {
			t.Errorf("got %v, want %s", err, c.failure)
		}
	}
}

func TestAlphaScalesTheFinishedProduct(t *testing.T) {
	for cols := 1; cols <= 2; cols++ {
		a, b := slices.Repeat([]float64{0x1p-600}, 27), slices.Repeat([]float64{0x1p600}, 3*cols)
		c := mat.NewDense(9, cols, nil)
		c.AddMul(0x1p600, mat.NewDense(9, 3, a), mat.NewDense(3, cols, b))
		if got := c.At(0, 0); got != 0x3p600 {
			t.Errorf("%d columns: %g", cols, got)
		}
	}
}
