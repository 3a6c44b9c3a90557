package solver_test

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
)

func TestContinueTakesWeightsThatAreNotTooHeavy(t *testing.T) {
	random := testkit.Random(1)
	x, y, w, logs := testkit.Matrix(random, 1200, 3), testkit.Normals(random, 1200), make([]float64, 1200), 0.0
	for i := range w {
		if w[i] = 1; i%7 == 0 {
			w[i] = 0
		} else if i >= 1000 {
			w[i] = 0.1 + 5*random.Float64()
			logs += math.Log(w[i])
		}
	}
	all, r := solver.Problem{Weights: w}, new(solver.Reduction)
	if err := all.Set(x, y); err != nil {
		t.Fatal(err)
	}
	head, tail := all.Rows(0, 1000), all.Rows(1000, 1200)
	if err := r.Reduce(&head); err != nil {
		t.Fatal(err)
	}
	for _, refused := range []float64{1e9, -1, math.NaN(), math.Inf(1)} {
		if w[1001] = refused; r.Continue(&tail) || r.Weighted {
			t.Errorf("took a weight of %v", refused)
		}
	}
	w[1001] = 0
	want := testkit.Exact(x, y, w)
	if !r.Continue(&tail) || !r.Weighted || r.N != int64(want.N) {
		t.Fatalf("weighted is %v with %d observations, want true with %d", r.Weighted, r.N, want.N)
	}
	e := solver.FromReduction(r, &solver.Problem{Threads: 1}).Estimate(0, solver.Coefficients)
	testkit.CheckCoef(t, "continued", []float64{e.Coef(0), e.Coef(1), e.Coef(2)}, want, 1e-13)
	testkit.Close(t, "Σ ln w", r.LogWeights, logs, 1e-13)
}
