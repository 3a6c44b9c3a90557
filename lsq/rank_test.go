package lsq_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func TestDroppingColumnsCostsNoFit(t *testing.T) {
	for seed := range testkit.Trials(168) {
		random, design := testkit.Random(seed), testkit.IllPosedDesigns[seed%len(testkit.IllPosedDesigns)]
		n, p := 5+random.IntN(80), 5+random.IntN(70)
		var order []int
		var weights []float64
		if random.IntN(2) == 0 {
			order = random.Perm(p)
		}
		for i, spread := 0, float64(random.IntN(3)); i < n && spread > 0; i++ {
			weights = append(weights, math.Exp(2*spread*random.NormFloat64()))
		}
		x := design.Matrix(n, p, order)
		y := mat.MulVec(x, testkit.Normals(random, p))
		size, least := testkit.ResidualNorm(x, y, weights, nil), testkit.TruncatedResidual(x, y, weights, 1e-12)
		acc := lsq.NewAccumulator(p)
		accepted(t, acc.Add(x, y, lsq.Weights(weights)))
		for name, s := range map[string]*lsq.Solution{
			"Solve":       testkit.Must(lsq.Solve(x, y, lsq.Weights(weights))),
			"MinNorm":     testkit.Must(lsq.Solve(x, y, lsq.Weights(weights), lsq.MinNorm())),
			"accumulator": testkit.Must(acc.Solve()),
		} {
			got := testkit.ResidualNorm(x, y, weights, s.Coef)
			if !(got <= least+1e-10*size && math.Abs(s.ResidualNorm-got) <= 1e-12*size) {
				t.Errorf("seed %d, %s, %d × %d, %s: residual %g, given as %g, and the SVD leaves %g of %g", seed, design.Name, n, p, name, got, s.ResidualNorm, least, size)
			}
		}
	}
}

func TestClassicIllPosedProblems(t *testing.T) {
	for _, c := range []struct {
		design           string
		rows, cols, rank int
	}{{"powers of each column", 10, 1000, 10}, {"Shaw", 200, 200, 0}, {"Kahan", 100, 100, 99}} {
		design := testkit.IllPosedDesigns[slices.IndexFunc(testkit.IllPosedDesigns, func(d testkit.IllPosed) bool { return d.Name == c.design })]
		x := design.Matrix(c.rows, c.cols, nil)
		y := mat.MulVec(x, testkit.Normals(testkit.Random(1), c.cols))
		s := testkit.Must(lsq.Solve(x, y, lsq.MinNorm()))
		if got := testkit.ResidualNorm(x, y, nil, s.Coef) / testkit.ResidualNorm(x, y, nil, nil); !(got < 1e-12) || c.rank > 0 && s.Rank != c.rank {
			t.Errorf("%s: rank %d, and a share of %g is left", c.design, s.Rank, got)
		}
	}
}

// Where a matrix is close to singular, rounding the coefficients leaves a residual.
func TestResidualNormIsThatOfTheCoefficients(t *testing.T) {
	for n := 40; n <= 100; n += 6 {
		x, y := testkit.IllPosedDesigns[len(testkit.IllPosedDesigns)-1].Matrix(n, n, nil), testkit.Normals(testkit.Random(n), n)
		s := testkit.Must(lsq.Solve(x, y))
		testkit.Close(t, fmt.Sprint("Kahan's matrix of order ", n), s.ResidualNorm, testkit.ResidualNorm(x, y, nil, s.Coef), 1e-9)
	}
}

// The start and the end are nearly collinear, but their difference is exact.
func TestTheLaterColumnOfAnExactRelationGoes(t *testing.T) {
	for seed, unit := range []float64{1, 1000, 0.001} {
		random := testkit.Random(seed)
		x := mat.NewDense(500, 4, nil)
		for i := range 500 {
			start, duration := 1.8e9+float64(random.IntN(3e7)), float64(1+random.IntN(300))
			for j, v := range []float64{1, unit * start, unit * (start + duration), unit * duration} {
				x.Set(i, j, v)
			}
		}
		if s := testkit.Must(lsq.Solve(x, testkit.Normals(random, 500))); !slices.Equal(s.AliasedColumns, []int{3}) {
			t.Errorf("in units of %g, %v is aliased", unit, s.AliasedColumns)
		}
	}
}
