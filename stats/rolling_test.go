package stats_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func TestRollingAgainstStatsmodels(t *testing.T) {
	var cases []struct {
		Name                            string
		X                               []testkit.Floats
		Y, Weights, Coef, StdErr, R2, N testkit.Floats
		Window                          int
		Intercept                       bool
	}
	testkit.ReadJSON(t, "../testdata/streams-rolling.json", &cases)
	for i, c := range cases {
		x := testkit.Guarded(testkit.FromRows(c.X), i%2 == 0)
		got := testkit.Must(stats.Rolling(x, c.Y, c.Window, stats.Weights(c.Weights), interceptIf(c.Intercept)))
		testkit.AllClose(t, c.Name+": Coef", testkit.Elements(got.Coef), c.Coef, 1e-10)
		testkit.AllClose(t, c.Name+": StdErr", testkit.Elements(got.StdErr), c.StdErr, 1e-10)
		testkit.AllClose(t, c.Name+": R2", got.R2, c.R2, 1e-10)
		if !slices.EqualFunc(got.N, c.N, func(a int, b float64) bool { return float64(a) == b }) {
			t.Errorf("%s: N = %v, want %v", c.Name, got.N, c.N)
		}
	}
}

// A rollingSeries is the arguments of a call to Rolling.
type rollingSeries struct {
	x          *mat.Dense
	y, weights []float64
	window     int
	intercept  bool
}

func (s rollingSeries) roll(opts ...stats.Option) *stats.RollingFit {
	return testkit.Must(stats.Rolling(s.x, s.y, s.window, append(opts, stats.Weights(s.weights), interceptIf(s.intercept))...))
}

func windowFigures(f *stats.RollingFit, last int) []float64 {
	return slices.Concat(f.Coef.Row(last), f.StdErr.Row(last), []float64{f.R2[last], float64(f.N[last])})
}

// checkWindows compares every step-th window with OLS on its rows. A coefficient
// is measured against its standard error too, and R² against 1.
func (s rollingSeries) checkWindows(t *testing.T, name string, step int, tolerance float64) *stats.RollingFit {
	t.Helper()
	got := s.roll()
	rows, cols := s.x.Dims()
	for hi := rows; hi >= s.window; hi -= step {
		lo, p := hi-s.window, len(got.Names)
		want, sizes := slices.Repeat([]float64{math.NaN()}, 2*p+2), make([]float64, 2*p+2)
		fit, err := stats.OLS(s.x.Slice(lo, hi, 0, cols), s.y[lo:hi], stats.Weights(weightsOfRows(s.weights, lo, hi)), interceptIf(s.intercept))
		if want[2*p+1] = 0; !errors.Is(err, mat.ErrTooFewRows) {
			want, sizes = slices.Concat(fit.Coef, fit.StdErr, []float64{fit.R2, float64(fit.N)}), slices.Concat(fit.StdErr, fit.StdErr, []float64{1, 0})
		}
		for k, v := range windowFigures(got, hi-1) {
			if miss := math.Abs(v - want[k]); math.IsNaN(v) != math.IsNaN(want[k]) || miss > tolerance*math.Abs(want[k]) && !(miss <= tolerance*sizes[k]) {
				t.Fatalf("%s, rows %d to %d, figure %d:\ngot  %v\nwant %v", name, lo, hi-1, k, windowFigures(got, hi-1), want)
			}
		}
	}
	return got
}

// randomSeries has columns of several kinds and scales, gaps and weights.
func randomSeries(seed int) rollingSeries {
	random := testkit.Random(seed)
	cols, window := random.IntN(6), 1+random.IntN([]int{9, 40, 200}[seed%3])
	rows := window + random.IntN(150)
	s := rollingSeries{testkit.Matrix(random, rows, cols), testkit.Normals(random, rows), nil, window, seed%4 != 0}
	for j := range cols {
		kind, scale, period := random.IntN(5), []float64{1, 1, 1, 1e170, 1e-170}[random.IntN(5)], 1+random.IntN(50)
		for i := range rows {
			v := s.x.At(i, j)
			switch {
			case kind == 0:
				v = float64(i / period % 2) // constant in some windows
			case kind == 1 && j == 0 && s.intercept && scale == 1:
				v = 1.79e9 + float64(60*i)
			case kind == 2 && random.IntN(12) == 0:
				v = math.NaN()
			}
			s.x.Set(i, j, v*scale)
		}
	}
	if unit := []float64{0, 0, 1, 1e200, 1e-200}[seed%5]; unit != 0 {
		s.weights = testkit.Normals(random, rows)
		for i, v := range s.weights {
			s.weights[i] = unit * []float64{0, math.NaN(), math.Exp(v)}[min(random.IntN(20), 2)]
		}
	}
	return s
}

func TestRollingAgainstOLS(t *testing.T) {
	for seed := range testkit.Trials(400) {
		randomSeries(seed).checkWindows(t, fmt.Sprint("seed ", seed), 1, 1e-10)
	}
}

func TestRollingLongAndWideWindows(t *testing.T) {
	random := testkit.Random(1)
	for _, c := range []struct{ rows, cols, window, step int }{{13000, 2, 9001, 97}, {4200, 1, 2048, 211}, {170, 30, 128, 5}, {150, 37, 90, 7}, {30, 45, 8, 1}, {303, 260, 300, 3}} {
		s := rollingSeries{testkit.Matrix(random, c.rows, c.cols), testkit.Normals(random, c.rows), nil, c.window, true}
		for i := range c.rows {
			s.x.Set(i, 0, 1.79e12+1000*float64(i))
		}
		s.y[c.rows/2] = math.NaN()
		s.checkWindows(t, fmt.Sprint(c), c.step, 1e-11)
	}
}

func TestRollingSpikeLeavesNoTrace(t *testing.T) {
	for _, c := range []struct{ rows, window, at int }{{200, 32, 77}, {200, 7, 0}, {700, 250, 255}, {4400, 2100, 1024}} {
		for _, spike := range []float64{1e15, -1e200} {
			for column := range 3 {
				random := testkit.Random(column)
				s := rollingSeries{testkit.Matrix(random, c.rows, 2), testkit.Normals(random, c.rows), nil, c.window, true}
				calm := s.roll()
				if column < 2 {
					s.x.Set(c.at, column, spike)
				} else {
					s.y[c.at] = spike
				}
				got := s.checkWindows(t, fmt.Sprint(c, spike, column), 1+c.window/20, 1e-11)
				for last := c.window - 1; last < c.rows; last++ {
					holds := c.at <= last && last < c.at+c.window
					if slices.Equal(windowFigures(got, last), windowFigures(calm, last)) == holds {
						t.Fatalf("%v, spike %g in column %d: the window that ends at %d is wrongly alike or unlike", c, spike, column, last)
					}
				}
			}
		}
	}
}

// The series passes through each state that OLS has a convention for.
func TestRollingConventions(t *testing.T) {
	const rows = 200
	random := testkit.Random(2)
	x := testkit.Build(rows, 3, func(i, j int) float64 {
		return []float64{float64(i % 2), float64(1-i%2) * float64(1+i/170*i), random.NormFloat64()}[j]
	})
	y := testkit.Normals(random, rows)
	for i := range 30 {
		y[20+i] = 0.3*x.At(20+i, 0) + 0.7*x.At(20+i, 1) + 3*x.At(20+i, 2)
		y[70+i], y[120+i] = 0.1, math.NaN()
	}
	for _, intercept := range []bool{true, false} {
		s := rollingSeries{x, y, nil, 12, intercept}
		got := s.roll()
		testkit.AllClose(t, "a perfect window", windowFigures(got, 45)[2*len(got.Names)-1:], []float64{0, 1, 12}, 0)
		testkit.AllClose(t, "a constant window", windowFigures(got, 95)[2*len(got.Names)-1:], []float64{0, math.NaN(), 12}, 0)
		for _, text := range []string{"In 19 windows, first at row 131, there are no observations", "aliased", "degrees of freedom", "perfect", "response is constant"} {
			wantNote(t, got.Notes, text)
		}
		for last := 11; last < rows; last++ {
			if fit, err := stats.OLS(x.Slice(last-11, last+1, 0, 3), y[last-11:last+1], interceptIf(intercept)); err == nil {
				testkit.Close(t, fmt.Sprint("R2 at row ", last), got.R2[last], fit.R2, 1e-12)
				testkit.AllClose(t, fmt.Sprint("StdErr at row ", last), got.StdErr.Row(last), fit.StdErr, 1e-12)
			}
		}
		if !intercept {
			wantNote(t, got.Notes, "uncentered")
		}
	}
}

func TestRollingNamesAndErrors(t *testing.T) {
	x, y := mat.NewDense(4, 1, []float64{1, 2, 4, 3}), []float64{1, 3, 4, 1}
	fit := testkit.Must(stats.Rolling(x, y, 3, stats.Names("a"), stats.Response("b")))
	if !slices.Equal(fit.Names, []string{"const", "a"}) || fit.Response != "b" || fit.Window != 3 || fit.Notes != nil {
		t.Errorf("got %+v", fit)
	}
	failure := func(_ *stats.RollingFit, err error) error { return err }
	tiny := mat.NewDense(4, 1, []float64{1, 2, 1e-300, 2e-300})
	for name, c := range map[string][2]error{
		"no window":       {failure(stats.Rolling(x, y, 0)), mat.ErrOption},
		"long window":     {failure(stats.Rolling(x, y, 5)), mat.ErrTooFewRows},
		"short y":         {failure(stats.Rolling(x, y[:3], 2)), mat.ErrShape},
		"no observations": {failure(stats.Rolling(x, y, 2, stats.Weights(make([]float64, 4)))), mat.ErrTooFewRows},
		"negative weight": {failure(stats.Rolling(x, y, 2, stats.Weights([]float64{1, 1, 1, -1}))), mat.ErrNegativeWeight},
		"overflow":        {failure(stats.Rolling(tiny, []float64{1, 3, 0, 1e300}, 2)), mat.ErrNotFinite},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
	x.Set(3, 0, math.Inf(1))
	var bad *mat.ValueError
	if err := failure(stats.Rolling(x, y, 2, stats.Names("a"))); !errors.As(err, &bad) || bad.Row != 3 || bad.Name != "a" {
		t.Errorf("got %v, want an error at row 3 of a", err)
	}
}

func TestRollingIgnoresThreads(t *testing.T) {
	random := testkit.Random(3)
	for _, window := range []int{50, 2500} {
		s := rollingSeries{testkit.Matrix(random, 6000, 3), testkit.Normals(random, 6000), nil, window, true}
		s.y[3000] = 1e200
		testkit.SameForAnyThreads(t, func(threads int) []float64 {
			fit := s.roll(stats.Threads(threads))
			return slices.Concat(testkit.Elements(fit.Coef), testkit.Elements(fit.StdErr), fit.R2)
		})
	}
}

func TestRollingFindsADummyTrapInLongWindows(t *testing.T) {
	const window, rows = 60_000, 62_000
	x := testkit.Build(rows, 4, func(i, j int) float64 {
		if j == 3 {
			return 1.79e12 + float64(i)
		}
		return float64(1 - min((i/7000+j)%3, 1))
	})
	got := rollingSeries{x, testkit.Normals(testkit.Random(4), rows), nil, window, true}.checkWindows(t, "dummy trap", 999, 1e-11)
	wantNote(t, got.Notes, "In 2001 windows, first at row 59999, columns are aliased")
}
