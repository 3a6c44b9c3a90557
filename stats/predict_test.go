package stats_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// Add a row, and a dummy for it. With a response of 0 there, the dummy's
// coefficient is minus the prediction, and its error is that of the forecast.
func TestPredictionAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(160) {
		p := testkit.HardProblem(seed)
		rows, cols := p.X.Dims()
		design, intercept := testkit.WithOnes(p.X), stats.Option{}
		if seed%4 == 3 {
			design, intercept = p.X, stats.NoIntercept()
		}
		_, last := design.Dims()
		weight, weights := 1.0, p.Weights
		if weights != nil {
			weight, weights = weights[0], append(slices.Clone(weights), weights[0])
		}
		want := testkit.Exact(testkit.Build(rows+1, last+1, func(i, j int) float64 {
			if j == last {
				return indicatorOf(i == rows)
			}
			return design.At(i%rows, j)
		}), append(slices.Clone(p.Y), 0), weights)
		f := testkit.Must(stats.OLS(p.X, p.Y, stats.Weights(p.Weights), intercept))
		many := testkit.Guarded(testkit.Build(rows+40, cols, func(i, j int) float64 { return p.X.At(i%rows, j) }), seed%2 == 0)
		all, inBatch := testkit.Must(f.PredictRows(many)), testkit.Must(f.PredictIntervals(many, 0.9))[0]
		for _, got := range []stats.Prediction{testkit.Must(f.PredictInterval(p.X.Row(0), 0.9, weight)), inBatch, {Value: all[0], StdErr: inBatch.StdErr}} {
			if miss := math.Abs(got.Value + want.Coef[last]); !(miss <= 1e-13*max(math.Abs(got.Value), want.StdErr[last])) {
				t.Errorf("%s: predicted %.17g, want %.17g", p.Name, got.Value, -want.Coef[last])
			}
			testkit.Close(t, p.Name, math.Hypot(got.StdErr, f.Sigma/math.Sqrt(weight)), want.StdErr[last], 1e-12)
		}
		if slices.ContainsFunc(all, math.IsNaN) {
			t.Errorf("%s: %d columns gave %v", p.Name, cols, all)
		}
	}
}

func TestPredictionKeepsToTheAliasing(t *testing.T) {
	for seed, unit := range []float64{1, 1e-170, 1e170, 1e-9} {
		const n = 2003
		random := testkit.Random(seed)
		row := func(i int, reach float64) []float64 {
			u, v, start := reach*random.NormFloat64(), random.NormFloat64(), 1.8e12+float64(random.IntN(1e8))
			span := float64(random.IntN(1e6))
			return []float64{float64(i % 2), float64(1 - i%2), u * unit, v, (0.1*u + v/3) * unit, start, start + span, span, 0}
		}
		var rows []testkit.Floats
		w := make([]float64, n)
		for i := range n {
			rows, w[i] = append(rows, row(i, 1)), math.Pow(0.95, float64(i*(seed%2)))
		}
		x, y := testkit.FromRows(rows), testkit.Normals(random, n)
		for name, f := range map[string]*stats.Fit{
			"weighted": testkit.Must(stats.OLS(x, y, stats.Weights(w))), "snapshot": testkit.Must(snapshotOfRows(x, y).OLS()),
			"no intercept": testkit.Must(stats.OLS(x, y, stats.NoIntercept())),
		} {
			if slices.ContainsFunc(testkit.Must(f.PredictRows(x)), math.IsNaN) || math.IsNaN(testkit.Must(f.Predict(row(0, 1e9)))) {
				t.Errorf("%s, unit %g: an estimable row was refused", name, unit)
			}
			for j, change := range map[int]float64{1: 1, 4: 1e-6 * unit, 7: 1e5, 8: 1e-200} {
				broken := row(0, 1)
				broken[j] += change
				if got := testkit.Must(f.Predict(broken)); math.IsNaN(got) == (j == 1 && name == "no intercept") {
					t.Errorf("%s, unit %g: a change in column %d gave %g", name, unit, j, got)
				}
			}
		}
	}
}

func TestPredictionAdmitsLightRows(t *testing.T) {
	x := mat.NewDense(5, 2, []float64{1, 1, 2, 2, 3, 3, 5, 5, 4, 4.001})
	f := testkit.Must(stats.OLS(x, []float64{1, 3, 2, 5, 4}, stats.Weights([]float64{1, 1, 1, 1, 1e-40})))
	if !f.Aliased[2] || math.IsNaN(testkit.Must(f.Predict(x.Row(4)))) || !math.IsNaN(testkit.Must(f.Predict([]float64{4, 5}))) {
		t.Errorf("aliased %v, predicted %v", f.Aliased, testkit.Must(f.PredictRows(x)))
	}
	few := testkit.Must(stats.Polynomial([]float64{5, 6, 7, 5, 6, 7}, []float64{24, 35, 48, 26, 37, 50}, 4))
	testkit.AllClose(t, "a polynomial on three values", testkit.Must(few.PredictRows(mat.NewDense(2, 1, []float64{7, 6.5}))), []float64{49, math.NaN()}, 1e-14)
}

func TestPredictionFromAWideFit(t *testing.T) {
	cols := testkit.Trials(100_000)
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 21, cols), testkit.Normals(random, 20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := testkit.Must(testkit.Must(stats.OLS(x.Slice(0, 20, 0, cols), y)).PredictRows(x))
	runtime.ReadMemStats(&after)
	testkit.AllClose(t, "predictions", got, append(y, math.NaN()), 1e-12)
	if copies := float64(after.TotalAlloc-before.TotalAlloc) / float64(8*20*cols); copies > 25 && !testkit.Race {
		t.Errorf("allocated %.0f times the size of x", copies)
	}
}

func TestPredictionOfOneRow(t *testing.T) {
	random := testkit.Random(2)
	x, y := testkit.Matrix(random, 200, 70), testkit.Normals(random, 200)
	f := testkit.Must(stats.OLS(x, y, stats.Covariance(stats.HC3)))
	want, row := make([]stats.Prediction, 200), x.Row(0)
	for i := range want {
		want[i] = testkit.Must(f.PredictInterval(x.Row(i), 0.8, 1))
	}
	if allocations := testing.AllocsPerRun(20, func() {
		testkit.Must(f.Predict(row))
		testkit.Must(f.PredictInterval(row, 0.8, 1))
	}); allocations > 0 && !testkit.Race {
		t.Errorf("%g allocations", allocations)
	}
	var group sync.WaitGroup
	for i := range want {
		group.Go(func() {
			if got := testkit.Must(f.PredictInterval(x.Row(i), 0.8, 1)); got != want[i] {
				t.Errorf("row %d, beside other calls, gave %v, not %v", i, got, want[i])
			}
		})
	}
	group.Wait()
}

func TestBadRowsToPredict(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{1, 0, 2, 1, 4, 0, 8, 1})
	f := testkit.Must(stats.OLS(x, []float64{3, 1, 4, 1}, stats.Names("a", "b")))
	testkit.AllClose(t, "a gap", predictionFigures(testkit.Must(f.PredictInterval([]float64{1, math.NaN()}, 0.9, 1))), slices.Repeat([]float64{math.NaN()}, 6), 0)
	failure := func(_ any, err error) error { return err }
	for i, c := range [][2]error{
		{failure(f.Predict([]float64{1})), mat.ErrShape},
		{failure(f.Predict([]float64{math.NaN(), math.Inf(1)})), mat.ErrNotFinite},
		{failure(f.PredictRows(x.T())), mat.ErrShape},
		{failure(f.PredictRows(nil)), mat.ErrShape},
		{failure(f.PredictInterval(x.Row(0), 95, 1)), mat.ErrOption},
		{failure(f.PredictInterval(x.Row(0), 0.95, -1)), mat.ErrNegativeWeight},
		{failure(f.PredictIntervals(x, 0.95, stats.Weights([]float64{1}))), mat.ErrShape},
		{failure(f.PredictIntervals(x, 0.95, stats.Weights([]float64{1, 1, 1, math.Inf(1)}))), mat.ErrNotFinite},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	x.Set(2, 1, math.Inf(-1))
	if _, err := f.PredictRows(x); fmt.Sprint(err) != `x, row 2, column 1 ("b"): value is not finite: -Inf` {
		t.Errorf("got %v", err)
	}
}
