package stats_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// Setting the first coefficients to 0 is leaving their columns out.
func TestRestrictionsAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(160) {
		p := testkit.HardProblem(seed)
		design := testkit.WithOnes(p.X)
		rows, cols := design.Dims()
		f, q := testkit.Must(stats.OLS(p.X, p.Y, stats.Weights(p.Weights))), 1+seed%cols
		if f.Rank < cols {
			continue
		}
		ratio := testkit.Exact(design.Slice(0, rows, q, cols), p.Y, p.Weights).ResidualNorm / testkit.Exact(design, p.Y, p.Weights).ResidualNorm
		test := testkit.Must(f.Test(testkit.Build(q, cols, func(i, j int) float64 { return indicatorOf(i == j) }), nil))
		testkit.Close(t, p.Name, 1+test.F*float64(q)/float64(f.DFResid), ratio*ratio, 1e-12)
	}
}

func TestRedundantAndBadRestrictions(t *testing.T) {
	random := testkit.Random(1)
	x := testkit.Build(30, 3, func(_, j int) float64 { return []float64{1.8e12 + 1e5*random.Float64(), random.Float64(), 0}[j] })
	f := testkit.Must(stats.OLS(x, testkit.Normals(random, 30)))
	r := mat.NewDense(5, 4, []float64{1, 1.8e12, 0, 0, 0, 0, 0, 0, 1, 1.8e12 + 1e5, 0, 0, 0, 1, 0, 0, 0.1, 1.8e11, 0, 0})
	got := testkit.Must(f.Test(r, []float64{0.3, 0, 0.3, 0, 0.03}))
	want := testkit.Must(f.Test(mat.NewDense(2, 4, []float64{1, 0, 0, 0, 0, 1, 0, 0}), []float64{0.3, 0}))
	testkit.AllClose(t, "F and DF", []float64{got.F, float64(got.DF)}, []float64{want.F, 2}, 1e-12)
	wantNote(t, got.Notes, "3 restrictions")
	failure := func(_ stats.FTest, err error) error { return err }
	for i, c := range [][2]error{
		{failure(f.Test(r, []float64{0.3, 0, 0.3, 0, 0.04})), mat.ErrSingular},
		{failure(f.Test(mat.NewDense(1, 4, []float64{0, 0, 1, 1}), nil)), mat.ErrSingular},
		{failure(f.Test(mat.NewDense(1, 4, nil), nil)), mat.ErrSingular},
		{failure(f.Test(mat.NewDense(1, 4, []float64{math.NaN(), 0, 1, 0}), nil)), mat.ErrNotFinite},
		{failure(f.Test(r.Slice(0, 1, 0, 4), []float64{math.Inf(1)})), mat.ErrNotFinite},
		{failure(f.Test(r, []float64{1})), mat.ErrShape},
		{failure(f.Test(r.T(), nil)), mat.ErrShape},
		{failure(f.Test(nil, nil)), mat.ErrTooFewRows},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestCompareAcceptsNestedModels(t *testing.T) {
	for seed := range testkit.Trials(240) {
		p := testkit.HardProblem(seed)
		rows, cols := p.X.Dims()
		large := testkit.Must(stats.OLS(p.X, p.Y, stats.Weights(p.Weights)))
		if last := cols; !large.Aliased[last] {
			small := testkit.Must(stats.OLS(p.X.Slice(0, rows, 0, cols-1), p.Y, stats.Weights(p.Weights)))
			df := float64(large.DFResid)
			testkit.Close(t, p.Name, df+testkit.Must(stats.Compare(small, large)).F, df+large.T[last]*large.T[last], 1e-12)
		}
	}
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 700, 3), testkit.Normals(random, 700)
	small := testkit.Must(stats.OLS(x.Slice(0, 700, 0, 1), y))
	want := fTestFigures(stats.Compare(small, testkit.Must(stats.OLS(x, y))))
	streamed := testkit.Must(snapshotOfRows(x, y).OLS())
	testkit.AllClose(t, "a snapshot", fTestFigures(stats.Compare(small, streamed)), want, 1e-11)
	wantNote(t, testkit.Must(stats.Compare(small, streamed)).Notes, "cannot confirm")
	testkit.AllClose(t, "its test", fTestFigures(streamed.Test(mat.NewDense(2, 4, []float64{0, 0, 1, 0, 0, 0, 0, 1}), nil)), want, 1e-11)
}

func TestCompareRefusesOtherModels(t *testing.T) {
	const n = 50
	random := testkit.Random(2)
	x, y := testkit.Matrix(random, n, 4), testkit.Build(n, 1, func(i, _ int) float64 { return float64(i % 2) }).Col(0)
	fit := func(from, to int, y []float64, opts ...stats.Option) *stats.Fit {
		return testkit.Must(stats.OLS(x.Slice(0, n, from, to), y, opts...))
	}
	with := func(v []float64, i int, value float64) []float64 {
		return slices.Replace(slices.Clone(v), i, i+1, value)
	}
	ones := slices.Repeat([]float64{1}, n)
	for name, pair := range map[string][2]*stats.Fit{
		"fewer rows":            {fit(0, 1, y), fit(0, 3, with(y, 2, math.NaN()))},
		"other rows":            {fit(0, 1, with(y, 4, math.NaN())), fit(0, 3, with(y, 2, math.NaN()))},
		"permuted response":     {fit(0, 1, y), fit(0, 3, with(with(y, 0, 1), 1, 0))},
		"streamed response":     {fit(0, 1, y), testkit.Must(snapshotOfRows(x, with(y, 0, 0.001)).OLS())},
		"weights":               {fit(0, 1, y), fit(0, 3, y, stats.Weights(with(ones, 0, 2)))},
		"permuted weights":      {fit(0, 1, y, stats.Weights(with(ones, 1, 2))), fit(0, 3, y, stats.Weights(with(ones, 0, 2)))},
		"other weightless rows": {fit(0, 1, y, stats.Weights(with(ones, 1, 0))), fit(0, 3, y, stats.Weights(with(ones, 3, 0)))},
		"wrong order":           {fit(0, 3, y), fit(0, 1, y)},
		"other columns":         {fit(0, 1, y), fit(1, 4, y)},
		"lost constant":         {fit(0, 1, y), fit(0, 4, y, stats.NoIntercept())},
	} {
		if _, err := stats.Compare(pair[0], pair[1]); !errors.Is(err, stats.ErrNotNested) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := stats.Compare(fit(0, 1, y), fit(0, 3, y, stats.Covariance(stats.HC1))); !errors.Is(err, mat.ErrOption) {
		t.Errorf("a robust fit gave %v", err)
	}
}
