package stats_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func wantNote(t *testing.T, notes []string, word string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, " "), word) {
		t.Errorf("no note holds %q: %q", word, notes)
	}
}

func wantUndefined(t *testing.T, f *stats.Fit, names ...string) {
	t.Helper()
	for _, name := range names {
		for _, v := range figure(f, name) {
			testkit.Close(t, name, v, math.NaN(), 0)
		}
	}
}

func TestAgainstExactArithmetic(t *testing.T) {
	for seed := 1000; seed < 1000+testkit.Trials(600); seed++ {
		p := testkit.HardProblem(seed)
		rows, cols := p.X.Dims()
		for i := cols + 4; i < rows && seed%5 < 2; i += 7 {
			p.X.Set(i, i%cols, math.NaN())
		}
		design, intercept := testkit.WithOnes(p.X), stats.Option{}
		if seed%4 == 3 {
			design, intercept = p.X, stats.NoIntercept()
		}
		got, want := testkit.Must(stats.OLS(p.X, p.Y, stats.Weights(p.Weights), intercept)), testkit.Exact(design, p.Y, p.Weights)
		testkit.CheckCoef(t, p.Name, got.Coef, want, 1e-13)
		testkit.AllClose(t, p.Name+": StdErr", got.StdErr, want.StdErr, 1e-13)
		testkit.Close(t, p.Name+": N", float64(got.N), float64(want.N), 0)
	}
}

// Dummies and a residual of two values leave few distinct rows, whose rounding does not average out.
func TestRepeatedRowsAgainstExactArithmetic(t *testing.T) {
	for seed := 920; seed < 920+testkit.Trials(160); seed++ {
		random := testkit.Random(seed)
		n, cut, share := 400+random.IntN(700), random.Float64(), 0.1+0.8*random.Float64()
		x := testkit.Build(n, 2, func(i, j int) float64 {
			if j == 0 && float64(i) > (0.1+0.8*cut)*float64(n) || j == 1 && random.IntN(2) == 0 {
				return 1
			}
			return 0
		})
		y, level := mat.MulVec(x, []float64{random.NormFloat64(), 0.001}), random.NormFloat64()
		step := math.Pow(10, -1.5-random.Float64())
		for i := range y {
			if y[i] += level; random.Float64() < share {
				y[i] += step
			}
		}
		name, got, want := fmt.Sprint("seed ", seed), testkit.Must(stats.OLS(x, y)), testkit.Exact(testkit.WithOnes(x), y, nil)
		testkit.CheckCoef(t, name, got.Coef, want, 1e-13)
		testkit.AllClose(t, name+": StdErr", got.StdErr, want.StdErr, 1e-13)
	}
}

func TestScaleChangesNothing(t *testing.T) {
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 57, 3), testkit.Normals(random, 57)
	want := testkit.Must(stats.OLS(x, y))
	for _, scale := range []float64{1e-170, 1e-155, 1e-77, 3e-46, 3e44, 1e77, 1e155, 1e170} {
		for which := range 3 { // a column, y, or both
			scaled := testkit.Build(57, 4, func(i, j int) float64 {
				v := append(x.Row(i), y[i])[j]
				if j == 1 && which != 1 || j == 3 && which != 0 {
					return v * scale
				}
				return v
			})
			got := testkit.Must(stats.OLS(scaled.Slice(0, 57, 0, 3), scaled.Col(3)))
			for _, name := range []string{"R2", "AdjR2", "T", "P", "F", "Omnibus", "DurbinWatson", "Kurtosis"} {
				testkit.AllClose(t, fmt.Sprint(name, scale, which), figure(got, name), figure(want, name), 1e-12)
			}
			if which == 1 {
				testkit.Close(t, "LogLik", got.LogLik, want.LogLik-57*math.Log(scale), 1e-13)
			}
		}
	}
}

// Timestamps in x and a large level in y, with the constant in any guise.
func TestLargeOffsets(t *testing.T) {
	for seed, n := range []int{11, 333, 5003} {
		random := testkit.Random(seed)
		x := testkit.Build(n, 3, func(i, j int) float64 {
			return []float64{1.8e12 + float64(9000*i+random.IntN(99)), float64(i % 2), float64(1 - i%2)}[j]
		})
		y := testkit.Build(1, n, func(_, i int) float64 { return 1e12 + 0.3*float64(i) + 0.1*random.NormFloat64() }).Row(0)
		want := testkit.Exact(x, y, nil)
		with, without := testkit.Must(stats.OLS(x.Slice(0, n, 0, 2), y)), testkit.Must(stats.OLS(x, y, stats.NoIntercept()))
		testkit.AllClose(t, "slope", []float64{with.Coef[1], without.Coef[0]}, []float64{want.Coef[0], want.Coef[0]}, 1e-13)
		testkit.AllClose(t, "its error", []float64{with.StdErr[1], without.StdErr[0]}, []float64{want.StdErr[0], want.StdErr[0]}, 1e-12)
		for _, name := range []string{"HasConstant", "R2", "F", "DurbinWatson", "AIC"} {
			testkit.AllClose(t, name, figure(without, name), figure(with, name), 1e-11)
		}
	}
}

func TestPerfectAndConstant(t *testing.T) {
	for seed := range testkit.Trials(80) {
		random := testkit.Random(seed)
		p := 2 + seed%5
		n, unit := p+2+random.IntN(700), math.Pow10(random.IntN(41)-20)
		x, coef := testkit.Matrix(random, n, p), testkit.Normals(random, p)
		coef[1] = 0
		y := mat.MulVec(x, coef)
		for i := range y {
			y[i] = (y[i] + float64(seed)) * unit
		}
		perfect := testkit.Must(stats.OLS(x, y))
		constant := testkit.Must(stats.OLS(x, slices.Repeat([]float64{7.3 * unit}, n)))
		for _, f := range []*stats.Fit{perfect, constant} {
			testkit.AllClose(t, "StdErr", f.StdErr, make([]float64, p+1), 0)
			wantUndefined(t, f, "LogLik", "AIC", "BIC", "DurbinWatson", "Omnibus", "JarqueBera")
		}
		for j, c := range append([]float64{float64(seed)}, coef...) { // 0·Inf is NaN, as are the tests of no effect
			testkit.AllClose(t, "t and p", []float64{perfect.T[j], perfect.P[j]}, []float64{c * math.Inf(1), 0 / c}, 0)
		}
		testkit.AllClose(t, "F and its p", []float64{perfect.F, perfect.FP}, []float64{math.Inf(1), 0}, 0)
		wantUndefined(t, constant, "T", "P", "F", "FP")
		testkit.AllClose(t, "R²", []float64{perfect.R2, perfect.AdjR2}, []float64{1, 1}, 0)
		testkit.AllClose(t, "Coef", constant.Coef, append([]float64{7.3 * unit}, make([]float64, p)...), 0)
		wantUndefined(t, constant, "R2", "AdjR2")
		wantNote(t, perfect.Notes, "perfect")
		wantNote(t, constant.Notes, "constant")
	}
}

func TestSaturatedAndWide(t *testing.T) {
	random := testkit.Random(2)
	for _, shape := range [][2]int{{2, 1}, {6, 5}, {5, 40}, {19, 3000}} {
		n := shape[0]
		x, y := testkit.Matrix(random, n, shape[1]), testkit.Normals(random, n)
		f := testkit.Must(stats.OLS(x, y))
		want := testkit.Exact(testkit.WithOnes(x.Slice(0, n, 0, n-1)), y, nil)
		testkit.AllClose(t, "Coef", f.Coef[:n], want.Coef, 1e-13)
		if f.R2 != 1 || f.Rank != n || slices.Contains(f.Aliased[n:], false) {
			t.Errorf("%v: R² %g, rank %d", shape, f.R2, f.Rank)
		}
		wantUndefined(t, f, "StdErr", "T", "P", "AdjR2", "F", "AIC", "Sigma", "Skew", "Cov", "Lower90")
		wantNote(t, f.Notes, "degrees of freedom")
	}
}

func TestModelsWithoutTerms(t *testing.T) {
	y := []float64{1, 2, 6}
	mean := testkit.Must(stats.OLS(mat.NewDense(3, 0, nil), y))
	testkit.AllClose(t, "mean", []float64{mean.Coef[0], mean.StdErr[0], mean.R2}, []float64{3, math.Sqrt(7.0 / 3), 0}, 1e-15)
	empty := testkit.Must(stats.OLS(mat.NewDense(3, 2, nil), y, stats.NoIntercept()))
	testkit.AllClose(t, "residuals", empty.Residuals, y, 1e-15)
	wantUndefined(t, empty, "Coef", "F", "Cov")
	wantNote(t, empty.Notes, "uncentered")
}

// A total that matches its parts only to rounding is aliased too.
func TestAliasedColumnsChangeNothing(t *testing.T) {
	for seed, n := range []int{20, 999, 300_007} {
		random := testkit.Random(seed)
		parts := testkit.Matrix(random, n, 3)
		x := testkit.Build(n, 8, func(i, j int) float64 {
			u, v, early := 1e3*parts.At(i, 0), parts.At(i, 1), float64(1-2*i/n)
			return []float64{early, 1 - early, u, 0, v, 0.1*u + v/3, 4.2, parts.At(i, 2)}[j]
		})
		y := testkit.Normals(random, n)
		got := testkit.Must(stats.OLS(x, y))
		want := testkit.Must(stats.OLS(testkit.Must(mat.FromColumns(x.Col(0), x.Col(2), x.Col(4), x.Col(7))), y))
		if !slices.Equal(got.Aliased, []bool{false, false, true, false, true, false, true, true, false}) {
			t.Fatalf("%d rows: aliased %v", n, got.Aliased)
		}
		for _, name := range []string{"Coef", "StdErr", "DFModel", "R2", "F", "BIC", "ConditionNumber"} {
			testkit.AllClose(t, name, slices.DeleteFunc(figure(got, name), math.IsNaN), figure(want, name), 1e-10)
		}
		wantNote(t, got.Notes, `"x2", "x4", "x6", "x7"`)
	}
}

func TestUnusedRowsChangeNothing(t *testing.T) {
	for seed := range testkit.Trials(40) {
		random := testkit.Random(seed)
		n := 40 + random.IntN(3000)
		table, used := testkit.Matrix(random, n, 4), []testkit.Floats{}
		for i := range n {
			table.Set(i, 3, math.Exp(table.At(i, 3)))
			switch kind := random.IntN(8); {
			case kind == 0 || i < n/3 && seed%2 == 0:
				table.Set(i, random.IntN(3), 1e200)
				table.Set(i, 3, 0)
			case kind == 1:
				table.Set(i, random.IntN(4), math.NaN())
			default:
				used = append(used, table.Row(i))
			}
		}
		fit := func(table *mat.Dense) *stats.Fit {
			rows, _ := table.Dims()
			return testkit.Must(stats.OLS(table.Slice(0, rows, 0, 2), table.Col(2), stats.Weights(table.Col(3))))
		}
		got, want := fit(table), fit(testkit.FromRows(used))
		for _, name := range []string{"N", "Coef", "StdErr", "R2", "LogLik", "DurbinWatson", "Omnibus"} {
			testkit.AllClose(t, name, figure(got, name), figure(want, name), 1e-10)
		}
	}
}

func TestBadData(t *testing.T) {
	random := testkit.Random(3)
	for trial := range 40 {
		n := 3 + random.IntN(900)
		table, i, j := testkit.Matrix(random, n, 3), random.IntN(n), trial%3
		table.Set(i, (j+1)%3, []float64{1, math.NaN()}[trial%2]) // Inf is an error even in a dropped row
		table.Set(i, j, math.Inf(trial%4-2))
		_, err := stats.OLS(table.Slice(0, n, 0, 2), table.Col(2), stats.Names("a", "b"), stats.Response("c"))
		var where *mat.ValueError
		if !errors.Is(err, mat.ErrNotFinite) || !errors.As(err, &where) || where.Row != i || where.Name != "abc"[j:j+1] {
			t.Fatalf("Inf at (%d, %d): %v", i, j, err)
		}
	}
	x, y := mat.NewDense(2, 2, []float64{1, math.NaN(), 2, math.NaN()}), []float64{1, 2}
	failure := func(_ *stats.Fit, err error) error { return err }
	for i, c := range [][2]error{
		{failure(stats.OLS(x, y[:1])), mat.ErrShape},
		{failure(stats.OLS(x, y, stats.Names("a"))), mat.ErrShape},
		{failure(stats.OLS(x, y, stats.Weights([]float64{1, -1}))), mat.ErrNegativeWeight},
		{failure(stats.OLS(nil, nil)), mat.ErrTooFewRows},
		{failure(stats.Polynomial(y, y, -1)), mat.ErrOption},
		{failure(stats.Polynomial([]float64{1, math.Inf(1)}, y, 1)), mat.ErrNotFinite},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if _, err := stats.OLS(x, y); !errors.Is(err, mat.ErrTooFewRows) || !strings.Contains(err.Error(), `"x2" (2)`) {
		t.Errorf("an empty column gave %v", err)
	}
}

// Whole numbers up to 2^53 give exact powers to compare with.
func TestPolynomialAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(64) {
		random := testkit.Random(seed)
		degree, n := seed%5, 12+random.IntN(400)
		start := []float64{-20, 0, 1990, 9000}[seed/5%4]
		x := testkit.Build(n, 1, func(i, _ int) float64 { return start + float64(i*7%40) }).Col(0)
		y, w := testkit.Normals(random, n), testkit.Build(n, 1, func(i, _ int) float64 { return float64(1 + i%3*(seed%2)) }).Col(0)
		y[3] = math.NaN()
		design := testkit.Build(n, degree+1, func(i, j int) float64 { return math.Pow(x[i], float64(j)) })
		got, want := testkit.Must(stats.Polynomial(x, y, degree, stats.Weights(w))), testkit.Exact(design, y, w)
		testkit.AllClose(t, "Coef", got.Coef, want.Coef, 1e-14)
		testkit.AllClose(t, "StdErr", got.StdErr, want.StdErr, 1e-13)
		if start <= 0 {
			plain := testkit.Must(stats.OLS(design, y, stats.Weights(w), stats.NoIntercept()))
			testkit.Close(t, "ConditionNumber", got.ConditionNumber, plain.ConditionNumber, 1e-11)
		}
	}
	few := testkit.Must(stats.Polynomial([]float64{5, 6, 7, 5, 6, 7}, []float64{24, 35, 48, 26, 37, 50}, 4))
	testkit.AllClose(t, "three values of x", few.Coef[2:], []float64{1, math.NaN(), math.NaN()}, 1e-14)
}

func TestSummaryStaysAligned(t *testing.T) {
	random := testkit.Random(4)
	x := testkit.Build(30, 4, func(_, j int) float64 { return random.NormFloat64() * []float64{-1e-140, 1e140, 3e3, 1e5}[j] })
	names := stats.Names("a name that is a good deal longer than usual", "温度", "line\nbreak\x1b[31m", "é")
	f := testkit.Must(stats.OLS(x, testkit.Normals(random, 30), names, stats.NoIntercept()))
	table, _, _ := strings.Cut(f.Summary(), "\n\nNotes:")
	lines := strings.Split(table, "\n")[1:]
	for _, line := range lines {
		if plain.Width(line) != len(lines[0]) || strings.Contains(line, "0.0000") || strings.Contains(line, "\x1b") {
			t.Fatalf("bad line %q in\n%s", line, table)
		}
	}
	for _, line := range lines[len(lines)-7 : len(lines)-6] {
		if len(strings.Fields(line)) != 7 {
			t.Errorf("cells run together in %q", line)
		}
	}
}

func TestOLSIgnoresThreads(t *testing.T) {
	random := testkit.Random(5)
	x, y := testkit.Matrix(random, 40009, 9), testkit.Normals(random, 40009)
	for i := range y {
		x.Set(i, 4, x.At(i, 3)+1e-6*x.At(i, 4))
	}
	y[77] = math.NaN()
	testkit.SameForAnyThreads(t, func(n int) []float64 {
		f := testkit.Must(stats.OLS(x, y, stats.Threads(n)))
		return slices.Concat(f.Coef, f.StdErr, f.Residuals, []float64{f.Omnibus, f.ConditionNumber})
	})
}

func TestFitOutlivesItsInputs(t *testing.T) {
	p, names := testkit.HardProblem(2), []string{"a"}
	rows, _ := p.X.Dims()
	f := testkit.Must(stats.OLS(p.X.Slice(0, rows, 0, 1), p.Y, stats.Names(names...)))
	want, fitted := f.Summary(), slices.Clone(f.Fitted)
	clear(p.Y)
	clear(names)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			testkit.Must(stats.OLS(p.X, p.Y))
			if f.Summary() != want || !slices.Equal(f.Fitted, fitted) {
				t.Error("the fit changed")
			}
		})
	}
	group.Wait()
}

func TestOLSKeepsTwoVectors(t *testing.T) {
	if testkit.Race || testing.Short() {
		t.Skip("needs a long run without the race detector")
	}
	const n = 700_001
	random := testkit.Random(6)
	x, y, w := testkit.Matrix(random, n, 4), testkit.Normals(random, n), slices.Repeat([]float64{2}, n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testkit.Must(stats.OLS(x, y, stats.Weights(w)))
	runtime.ReadMemStats(&after)
	if vectors := float64(after.TotalAlloc-before.TotalAlloc) / (8 * n); vectors > 2.1 {
		t.Errorf("allocated %.2f vectors", vectors)
	}
}

func TestOneHeavyRowMakesNoFitPerfect(t *testing.T) {
	noise, w := testkit.Normals(testkit.Random(7), 90), slices.Repeat([]float64{1}, 90)
	w[3] = 1e12
	x := testkit.Build(90, 1, func(i, _ int) float64 { return 1.8e9 + float64(i) })
	for _, size := range []float64{0.01, 0} {
		y := testkit.Build(90, 1, func(i, _ int) float64 { return float64(i)/3 + size*noise[i] }).Col(0)
		want := testkit.Exact(testkit.WithOnes(x), y, w).StdErr
		if size == 0 {
			clear(want)
		}
		testkit.AllClose(t, "StdErr", testkit.Must(stats.OLS(x, y, stats.Weights(w))).StdErr, want, 1e-9)
	}
}

func TestPolynomialIsPerfectToTheRoundingOfX(t *testing.T) {
	for degree, start := range []float64{1: 2000, 2: 10, 3: -300} {
		x, y := make([]float64, 30), make([]float64, 30)
		for i := range x {
			x[i], y[i] = start+float64(i)/10, math.Pow(float64(i)/10, float64(degree))
		}
		wantNote(t, testkit.Must(stats.Polynomial(x, y, degree)).Notes, "perfect")
	}
}

func TestTinyWeightsOnTinyData(t *testing.T) {
	random := testkit.Random(8)
	x, y := testkit.Matrix(random, 25, 1), testkit.Normals(random, 25)
	tiny := testkit.Build(25, 1, func(i, _ int) float64 { return 1e-290 * x.At(i, 0) })
	for _, w := range []float64{1e-15, 1e-30, 1e-44, 1e-60} {
		got := testkit.Must(stats.OLS(tiny, y, stats.Weights(slices.Repeat([]float64{w}, 25))))
		testkit.AllClose(t, "T", got.T, testkit.Must(stats.OLS(x, y)).T, 1e-12)
	}
}
