package solver_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// Any Xᵀ·z is the shortest solution for its own right side, and whole numbers round nothing.
func TestShortestSolutionsOfWideProblems(t *testing.T) {
	for _, c := range []struct {
		name string
		at   func(x *mat.Dense, i, j int) float64
		gram bool
	}{
		{"plain", (*mat.Dense).At, true},
		{"ones first", func(x *mat.Dense, i, j int) float64 { return []float64{1, x.At(i, j)}[min(j, 1)] }, true},
		{"offsets", func(x *mat.Dense, i, j int) float64 { return 40 + x.At(i, j) }, true},
		{"small columns", func(x *mat.Dense, i, j int) float64 { return math.Ldexp(x.At(i, j), -8*(j%8/7)) }, true},
		{"a large column", func(x *mat.Dense, i, j int) float64 { return x.At(i, j) * []float64{1, 512}[int(only(j, 40))] }, true},
		{"twin columns", func(x *mat.Dense, i, j int) float64 { return x.At(i, max(j, 1)) }, false},
		{"twin rows", func(x *mat.Dense, i, j int) float64 { return x.At(max(i, 1), j) }, false},
		{"huge", func(x *mat.Dense, i, j int) float64 { return math.Ldexp(x.At(i, j), 200) }, false},
	} {
		taken, trials := 0, testkit.Trials(24)
		for seed := range trials {
			random := testkit.Random(seed)
			rows := 32 + random.IntN(40)
			cols := 2*rows + random.IntN(100)
			whole := func(_, _ int) float64 { return float64(random.IntN(41) - 20) }
			source := testkit.Build(rows, cols, whole)
			x := testkit.Guarded(testkit.Build(rows, cols, func(i, j int) float64 { return c.at(source, i, j) }), seed%2 == 0)
			want := mat.MulVec(x.T(), testkit.Build(rows, 1, whole).Col(0))
			y := mat.MulVec(x, want)

			name, got, plain := fmt.Sprint(c.name, ", seed ", seed), testkit.Must(lsq.Solve(x, y, lsq.MinNorm())), testkit.Must(lsq.Solve(x, y))
			if got.Rank != plain.Rank || !slices.Equal(got.AliasedColumns, plain.AliasedColumns) {
				t.Errorf("%s: aliased %v, but %v without MinNorm", name, got.AliasedColumns, plain.AliasedColumns)
			}
			for j, coef := range want {
				if !(math.Abs(got.Coef[j]-coef) <= 1e-12*max(slices.Max(want), -slices.Min(want))) {
					t.Errorf("%s: coefficient %d = %.17g, want %.17g", name, j, got.Coef[j], coef)
				}
			}
			p := solver.Problem{X: *x, Y: *mat.NewDense(rows, 1, y)}
			if coef, residual := p.Underdetermined(); coef != nil {
				taken++
				testkit.Close(t, name+", residual", residual, testkit.ResidualNorm(x, y, nil, coef), 1e-9)
			}
		}
		if c.gram && 2*taken < trials || !c.gram && taken > 0 {
			t.Errorf("%s: %d of %d took the Gram route", c.name, taken, trials)
		}
	}
}

// The first columns are nearly collinear, so a later one is kept in place of one of them.
func TestWideProblemWithAnExchange(t *testing.T) {
	x, y := testkit.Build(32, 64, func(i, j int) float64 { return only(j%32, i) }), slices.Repeat([]float64{1}, 32)
	for _, link := range [][2]int{{0, 1}, {1, 2}, {1, 6}} {
		x.Set(link[0], link[1], 1)
		x.Set(link[1], link[1], 1e-3)
	}
	got, want := testkit.Must(lsq.Solve(x, y, lsq.MinNorm())).AliasedColumns, testkit.Must(lsq.Solve(x, y)).AliasedColumns
	if !slices.Equal(got, want) || want[0] >= 32 {
		t.Errorf("aliased %v, and %v without MinNorm", got, want)
	}
}
