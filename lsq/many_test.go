package lsq_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// The noise runs from more than the signal to none, through every choice of passes.
func TestSharedTriangleAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(96) {
		random := testkit.Random(seed)
		n, p, responses := 20+random.IntN([]int{200, 200, 2500}[random.IntN(3)]), 1+random.IntN(9), 129+random.IntN(10)
		x, kind := testkit.Matrix(random, n, p), seed%6
		var w []float64
		for i := range n {
			for j := range p {
				switch v := x.At(i, j); {
				case j == 0 && (kind == 1 || kind == 2 || kind == 3), j == p-1 && kind == 4:
					x.Set(i, j, 1)
				case kind == 2:
					x.Set(i, j, 1.8e9+v)
				case kind == 3: // few values, whose rounding errors do not average out
					x.Set(i, j, 0.1*math.Round(v))
				case kind == 5 && j > 0:
					x.Set(i, j, x.At(i, j-1)+0.05*v)
				}
			}
			if seed/6%2 == 1 {
				w = append(w, float64(random.IntN(8))/3)
			}
		}
		y := mat.Mul(x, testkit.Matrix(random, p, responses))
		for k := range responses {
			noise := math.Pow(10, []float64{1, -1, -1, -9}[k%4]*random.Float64())
			for i := range n {
				y.Set(i, k, y.At(i, k)+noise*math.Round(random.NormFloat64()))
			}
		}
		solutions := testkit.Must(lsq.SolveMany(x, testkit.Guarded(y, seed/12%2 == 0), lsq.Weights(w)))
		for k := seed % 23; k < responses; k += 23 {
			name, got, want := fmt.Sprintf("seed %d, response %d", seed, k), solutions[k], testkit.Exact(x, y.Col(k), w)
			testkit.CheckCoef(t, name, got.Coef, want, 1e-13)
			if k%4 < 3 && kind != 2 { // or else rounding the coefficients adds to it
				testkit.Close(t, name+": residual norm", got.ResidualNorm, want.ResidualNorm, 1e-13)
			}
		}
	}
}

func TestSolveManyIsSolveForEachResponse(t *testing.T) {
	for seed := range testkit.Trials(64) {
		random := testkit.Random(seed)
		n, p, responses := 1+random.IntN(60), 2+random.IntN(10), []int{40, 530}[seed%2]
		x := testkit.Matrix(random, n, p)
		for i := 0; i < n && seed%4 < 2; i++ {
			x.Set(i, 1, 3*x.At(i, 0))
		}
		y := testkit.Build(n, responses, func(_, k int) float64 { return random.NormFloat64() * []float64{1, 1, 0, 1e-200, 1e200}[k%5] })
		option := []lsq.Option{nil, lsq.MinNorm()}[seed/4%2]
		for k, got := range testkit.Must(lsq.SolveMany(x, y, option)) {
			name, want := fmt.Sprintf("seed %d, response %d", seed, k), testkit.Must(lsq.Solve(x, y.Col(k), option))
			if got.Rank != want.Rank || fmt.Sprint(got.AliasedColumns) != fmt.Sprint(want.AliasedColumns) {
				t.Fatalf("%s: got %+v, want %+v", name, got, want)
			}
			size := math.Abs(y.At(0, k))
			for _, c := range want.Coef {
				size = max(size, math.Abs(c))
			}
			for j, c := range want.Coef {
				if !(math.Abs(got.Coef[j]-c) <= 1e-12*size) || !(math.Abs(got.ResidualNorm-want.ResidualNorm) <= 1e-12*max(size, want.ResidualNorm)) {
					t.Fatalf("%s: got %+v, want %+v", name, got, want)
				}
			}
		}
	}
}

func TestAWeightOfZeroHidesNoBadResponse(t *testing.T) {
	for trial := range 4 {
		random := testkit.Random(trial)
		x, y, w := testkit.Matrix(random, 50, 3+9*(trial%2)), testkit.Matrix(random, 50, 80), make([]float64, 50)
		for i := range w {
			w[i] = float64(i % 5)
		}
		y.Set(10, 70, math.NaN())
		if _, err := lsq.SolveMany(x, testkit.Guarded(y, trial < 2), lsq.Weights(w)); err == nil || err.Error() != "y, row 10, column 70: value is not finite: NaN" {
			t.Errorf("got %v", err)
		}
	}
}

func TestSharedTriangleUnderLesserKernels(t *testing.T) {
	testkit.UnderLesserKernels(t, "TestSharedTriangleAgainst|TestAWeightOfZeroHides")
}

func TestSolveManyDoesNotDependOnThreads(t *testing.T) {
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 3000, 50), testkit.Matrix(random, 3000, 150)
	y.Slice(0, 3000, 20, 90).AddMul(30, x, testkit.Matrix(random, 50, 70))
	testkit.SameForAnyThreads(t, func(threads int) (all []float64) {
		for _, s := range testkit.Must(lsq.SolveMany(x, y, lsq.Threads(threads))) {
			all = append(append(all, s.Coef...), s.ResidualNorm)
		}
		return all
	})
}

func TestSolveManyWithNothingToKeep(t *testing.T) {
	y := testkit.Matrix(testkit.Random(1), 20, 200)
	for cols := range 3 {
		for k, s := range testkit.Must(lsq.SolveMany(mat.NewDense(20, cols, nil), y)) {
			if testkit.Close(t, "residual norm", s.ResidualNorm, testkit.Exact(mat.NewDense(20, 0, nil), y.Col(k), nil).ResidualNorm, 1e-14); s.Rank != 0 || len(s.Coef) != cols {
				t.Fatalf("%d columns of zeros: %+v", cols, s)
			}
		}
	}
}
