package fold_test

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

// With small integers in R and powers of two on its diagonal, every step is exact.
func TestCholeskyRecoversTheTriangle(t *testing.T) {
	for _, n := range []int{1, 2, 7, 8, 24, 25, 61, 130} {
		random := testkit.Random(n)
		r := testkit.Build(n, n, func(i, j int) float64 {
			switch {
			case i > j || i == 3 || j == 3:
				return 0
			case i == j:
				return math.Ldexp(1, random.IntN(4))
			}
			return float64(random.IntN(9) - 4)
		})
		g, got := fold.Gram(fold.Matrix{Dense: r}, asm.Double, 1), new(fold.Triangle)
		if !got.Cholesky(g, n, 1) || got.N != int64(n) {
			t.Fatalf("%d columns: no factor, or one of %d rows", n, got.N)
		}
		testkit.AllClose(t, "R", testkit.Elements(got.R()), testkit.Elements(r), 0)
	}
}

func TestCholeskyRefusesWhatIsNotPositive(t *testing.T) {
	for _, last := range []float64{4, math.NaN(), math.Inf(1)} {
		a := mat.NewDense(2, 2, []float64{0, 0, 2, last})
		if new(fold.Triangle).Cholesky(fold.Gram(fold.Matrix{Dense: a}, asm.Double, 1), 2, 1) {
			t.Errorf("factored a matrix that ends in %v", last)
		}
	}
}

// Columns that all correlate at ρ have the least eigenvalue 1 − ρ, whatever their scales.
// Where √(e/determinant) is mild, that bound stands for the magnification.
func TestMagnification(t *testing.T) {
	for _, n := range []int{2, 9, 40} {
		for _, rho := range []float64{0, 0.9, 0.9999} {
			a := testkit.Build(n+1, n, func(i, j int) float64 {
				return math.Ldexp(math.Sqrt(map[int]float64{j: 1 - rho, n: rho}[i]), 10*(j%3))
			})
			r := new(fold.Triangle)
			if !r.Cholesky(fold.Gram(fold.Matrix{Dense: a}, asm.Double, 1), n, 1) {
				t.Fatal("no factor")
			}
			want, determinant := 1/math.Sqrt(1-rho), math.Pow(1-rho, float64(n-1))*(1+float64(n-1)*rho)
			if bound := math.Sqrt(math.E / determinant); bound <= fold.MildMagnification {
				testkit.Close(t, "bound", r.Magnification(0, n, 5), bound, 1e-13)
			} else {
				testkit.Close(t, "magnification", r.Magnification(0, n, 5), want, 0.01)
			}
		}
	}
}
