package stats_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// screenData returns normal columns with 5% gaps, and a response that follows the first.
func screenData(random *rand.Rand, rows, cols int) (*mat.Dense, []float64) {
	y := testkit.Normals(random, rows)
	return testkit.Build(rows, cols, func(i, j int) float64 {
		v := random.NormFloat64()
		if j == 0 {
			y[i] += v / 2
		}
		if random.IntN(20) == 0 {
			return math.NaN()
		}
		return v
	}), y
}

// screenCheckExact compares every column with its own fit in high precision.
func screenCheckExact(t *testing.T, name string, x *mat.Dense, y, weights []float64, given ...int) {
	t.Helper()
	const tolerance = 1e-11
	for j, got := range testkit.Must(stats.Screen(x, y, stats.Weights(weights), stats.Given(given...))).Columns {
		if slices.Contains(given, j) {
			continue
		}
		columns, last := append(slices.Clone(given), j), len(given)+1
		want := testkit.Exact(testkit.WithOnes(testkit.Build(len(y), last, func(i, k int) float64 { return x.At(i, columns[k]) })), y, weights)
		what, df := fmt.Sprintf("%s, column %d", name, j), float64(want.N-last-1+len(want.Aliased))
		undefined := df < 1 || slices.Contains(want.Aliased, last)
		if got.N != int64(want.N) || undefined != (got.Reason != "") || undefined != math.IsNaN(got.R2) {
			t.Errorf("%s = %+v, want %+v", what, got, want)
		}
		if got.Reason != "" {
			continue
		}
		ends := testkit.ExactFit{N: want.N, Coef: []float64{want.Coef[0], want.Coef[last]}, StdErr: []float64{want.StdErr[0], want.StdErr[last]}}
		testkit.CheckCoef(t, what, []float64{got.Intercept, got.Slope}, ends, tolerance)
		ratio := math.Abs(want.Coef[last] / want.StdErr[last])
		testkit.Close(t, what+": 1 + |r|", 1+math.Sqrt(got.R2), 1+ratio/math.Sqrt(ratio*ratio+df), tolerance)
		if p := 2 * dist.TTail(ratio, df); p > 1e-300 {
			testkit.Close(t, what+": p", got.P, p, tolerance*(1-math.Log(p)))
		}
	}
}

func TestScreenMatchesExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(200) {
		p, random := testkit.HardProblem(seed), testkit.Random(seed)
		rows, cols := p.X.Dims()
		if rows > 1500 {
			continue
		}
		for j := range cols {
			share := []float64{0, 0.05, 0.05, 0.5, 0.95}[random.IntN(5)]
			for i := range rows {
				if random.Float64() < share {
					p.X.Set(i, j, math.NaN())
				}
			}
		}
		p.Y[random.IntN(rows)] = math.NaN()
		screenCheckExact(t, p.Name, p.X, p.Y, p.Weights)
		given := slices.Sorted(slices.Values(random.Perm(cols)[:min(cols, 1+seed%3)]))
		screenCheckExact(t, fmt.Sprint(p.Name, ", given ", given), p.X, p.Y, p.Weights, given...)
	}
}

func TestScreenKeepsTheInterceptBesideCollinearGivenColumns(t *testing.T) {
	for seed := range testkit.Trials(40) {
		x, y := screenData(testkit.Random(seed), 20, 3)
		for i := range y {
			x.Set(i, 2, x.At(i, 1)+1e-9*x.At(i, 2))
		}
		screenCheckExact(t, fmt.Sprint("seed ", seed), x, y, nil, 1, 2)
	}
}

// Shapes that end within a vector, a band, a tile, a leaf and a strip.
func TestScreenMatchesAtEveryEdge(t *testing.T) {
	shapes := [][2]int{{1, 2}, {3, 9}, {17, 8}, {67, 35}, {9, 531}, {1100, 10}, {8300, 2}}
	if testing.Short() {
		shapes = shapes[:4]
	}
	for k, shape := range shapes {
		x, y := screenData(testkit.Random(k), shape[0], shape[1])
		for _, colMajor := range []bool{false, true} {
			screenCheckExact(t, fmt.Sprint(shape), testkit.Guarded(x, colMajor), y, nil)
		}
		screenCheckExact(t, fmt.Sprint(shape, " given"), testkit.Guarded(x, k%2 == 0), y, nil, 1)
	}
}

func TestScreenKeepsDigits(t *testing.T) {
	const rows = 24
	nan, random := math.NaN(), testkit.Random(1)
	z, u, noise := testkit.Normals(random, rows), testkit.Normals(random, rows), testkit.Normals(random, rows)
	type row func(i int) (x, y float64)
	cases := map[string]row{
		"R² near 1": func(i int) (x, y float64) { return u[i], 3*u[i] + 1e-11*noise[i] },
		"R² near 0": func(i int) (x, y float64) { return float64(i%2) + 1e-9*u[i], noise[i/2] },
		"far y":     func(i int) (x, y float64) { return u[i], 1e12 + 0.1*(u[i]+noise[i]) },
		"near z":    func(i int) (x, y float64) { return z[i] + 1e-9*u[i], u[i] + noise[i] },
		"tiny, with sums of 0": func(i int) (x, y float64) {
			return 0x1p-600 * float64(i%3-1), float64(i%3%2 + i/3)
		},
	}
	for _, size := range []float64{1e-170, 1e-160, 1e-80, 1e9, 1e15, 1e80, 1e155, 1e170} {
		cases[fmt.Sprint("x times ", size)] = func(i int) (x, y float64) { return size * u[i], u[i] + noise[i] }
		cases[fmt.Sprint("y times ", size)] = func(i int) (x, y float64) { return u[i], size * (u[i] + noise[i]) }
		cases[fmt.Sprint("x plus ", size)] = func(i int) (x, y float64) { return min(size, 1e11) + u[i], u[i] + noise[i] }
		for _, odd := range []int{0, rows / 2} {
			cases[fmt.Sprint("y of ", size, " in gap ", odd)] = func(i int) (x, y float64) {
				if i == odd {
					return nan, size
				}
				return u[i], u[i] + noise[i]
			}
			cases[fmt.Sprint("x of ", size, " without y in row ", odd)] = func(i int) (x, y float64) {
				if i == odd {
					return size, nan
				}
				return u[i], u[i] + noise[i]
			}
		}
	}
	for name, row := range cases {
		y := make([]float64, rows)
		x := testkit.Build(rows, 9, func(i, j int) (x float64) {
			if x, y[i] = row(i); j == 1 {
				return z[i]
			}
			return x
		})
		screenCheckExact(t, name, x, y, nil)
		screenCheckExact(t, name+", given", testkit.Guarded(x.Slice(0, rows, 0, 2), true), y, nil, 1)
	}
}

func TestScreenExplainsDegenerateColumns(t *testing.T) {
	const flat = "response has no variation to explain"
	for _, rows := range []int{12, 24, 1300} {
		random := testkit.Random(rows)
		y, z, u := testkit.Normals(random, rows), testkit.Normals(random, rows), testkit.Normals(random, rows)
		y[3], y[5], y[6], y[7], y[8] = math.NaN(), 4.1, 4.1, 4.1, 4.1
		within := func(lo, hi int) func(int) float64 {
			return func(i int) float64 { return map[bool]float64{true: u[i], false: math.NaN()}[lo <= i && i < hi] }
		}
		columns := []struct {
			value        func(i int) float64
			alone, given string
		}{
			{func(i int) float64 { return z[i] }, "", "given"},
			{func(i int) float64 { return u[i] }, "", ""},
			{func(i int) float64 { return 0.7 }, "constant", "constant"},
			{func(i int) float64 { return 0 }, "constant", "constant"},
			{func(i int) float64 { return 7e-200 }, "constant", "constant"},
			{func(i int) float64 { return map[bool]float64{true: 5, false: 0.7}[i == 3] }, "constant", "constant"},
			{func(i int) float64 { return math.Nextafter(0.3, float64(i%2)) }, "constant", "constant"},
			{within(0, 0), "too few rows", "too few rows"},
			{within(1, 4), "too few rows", "too few rows"},
			{within(0, 3), "", "too few rows"},
			{within(5, 9), flat, flat},
			{func(i int) float64 { return 0.3*z[i] + 0.1 }, "", "collinear with the given columns"},
			{func(i int) float64 { return z[i] + 1e9 }, "", "collinear with the given columns"},
			{func(i int) float64 { return y[i]/3 + 0.7 }, "perfect fit", "perfect fit"},
		}
		x := testkit.Build(rows, len(columns), func(i, j int) float64 { return columns[j].value(i) })
		for _, x := range []*mat.Dense{x, testkit.Guarded(x, true)} {
			alone, given := testkit.Must(stats.Screen(x, y)), testkit.Must(stats.Screen(x, y, stats.Given(0, 0)))
			for j, want := range columns {
				screenCheckReason(t, alone, j, want.alone)
				screenCheckReason(t, given, j, want.given)
			}
			for _, s := range []*stats.Screening{alone, given} {
				if best := s.Ranked()[0]; best.Index != len(columns)-1 || best.R2 != 1 || math.Abs(best.Slope-3) > 1e-14 {
					t.Errorf("first is %+v, want the perfect fit", best)
				}
			}
			testkit.Close(t, "R² among the others", alone.Columns[1].R2, testkit.Must(stats.OLS(x.Slice(0, rows, 1, 2), y)).R2, 1e-11)
		}
	}
}

func screenCheckReason(t *testing.T, s *stats.Screening, j int, want string) {
	t.Helper()
	c := s.Columns[j]
	fitted := want == "" || want == "perfect fit"
	noted := strings.Contains(strings.Join(s.Notes, ""), `"`+c.Name+`"`)
	if c.Reason != want || math.IsNaN(c.R2+c.Slope+c.Intercept) == fitted || math.IsNaN(c.P+c.Q) == fitted || want == "perfect fit" && c.P+c.Q != 0 || noted != (want != "") {
		t.Errorf("%+v, want the reason %q and a note among %q", c, want, s.Notes)
	}
}

func TestScreenExplainsHopelessResponses(t *testing.T) {
	x := testkit.Matrix(testkit.Random(2), 30, 3)
	follows := mat.MulVec(x, []float64{0.1, 0, 0})
	screenCheckReason(t, testkit.Must(stats.Screen(x, follows, stats.Given(0))), 1, "response has no variation to explain")
	for _, given := range []stats.Option{{}, stats.Given(0)} {
		screenCheckReason(t, testkit.Must(stats.Screen(x, slices.Repeat([]float64{0.1}, 30), given)), 1, "response has no variation to explain")
		screenCheckReason(t, testkit.Must(stats.Screen(x, slices.Repeat([]float64{math.NaN()}, 30), given)), 1, "too few rows")
		screenCheckReason(t, testkit.Must(stats.Screen(x, follows, given, stats.Weights(make([]float64, 30)))), 1, "too few rows")
	}
}

func TestScreenExplainsOverflow(t *testing.T) {
	x, y := []float64{1, 2, 4, 7}, []float64{2, 1, 5, 6}
	want := testkit.Must(stats.Screen(mat.NewDense(4, 1, x), y)).Columns[0]
	for i := range x {
		x[i], y[i] = x[i]*1e-170, y[i]*1e170
	}
	got := testkit.Must(stats.Screen(mat.NewDense(4, 1, x), y)).Columns[0]
	testkit.AllClose(t, "figures", []float64{got.R2, got.P, got.Slope}, []float64{want.R2, want.P, math.NaN()}, 1e-13)
	if got.Reason != "coefficient overflows" {
		t.Errorf("reason is %q", got.Reason)
	}
}

func TestScreenRefusesBadValues(t *testing.T) {
	const rows, cols = 21, 10
	for k := range rows * (cols + 2) {
		i, j, inf := k%rows, k/rows, math.Inf(k%2-1)
		x, y := screenData(testkit.Random(3), rows, cols)
		weights := slices.Repeat([]float64{1}, rows)
		y[2], weights[4], weights[5] = math.NaN(), 0, math.NaN() // no hiding in rows that are dropped
		for i := range rows {
			x.Set(i, 3, math.NaN()) // nor in an empty column
		}
		want := mat.ValueError{Input: "x", Row: i, Column: j, Name: fmt.Sprint("x", j+1), Value: inf}
		switch j {
		case cols:
			y[i], want.Input, want.Column, want.Name = inf, "y", -1, ""
		case cols + 1:
			want = mat.ValueError{Input: "weights", Row: i, Column: -1, Value: max(inf, -1)}
			weights[i] = want.Value
		default:
			x.Set(i, j, inf)
		}
		for _, given := range []stats.Option{{}, stats.Given(1), stats.Given(3)} {
			_, err := stats.Screen(testkit.Guarded(x, k%3 == 0), y, stats.Weights(weights), given)
			if got := new(mat.ValueError); !errors.As(err, &got) || *got != want {
				t.Fatalf("error is %v, want %v", err, &want)
			}
		}
	}
}

func TestScreenRefusesBadArguments(t *testing.T) {
	x, y := screenData(testkit.Random(4), 9, 2)
	failure := func(_ *stats.Screening, err error) error { return err }
	for want, errs := range map[error][]error{
		mat.ErrOption: {
			failure(stats.Screen(x, y, stats.Given(2))), failure(stats.Screen(x, y, stats.Given(-1))), failure(stats.Screen(x, y, stats.NoIntercept())),
		},
		mat.ErrShape: {
			failure(stats.Screen(x, y[1:])), failure(stats.Screen(x, y, stats.Weights(y[1:]))), failure(stats.Screen(x, y, stats.Names("a"))),
		},
		mat.ErrTooFewRows: {failure(stats.Screen(nil, nil))},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("call %d: error is %v, want %v", i, err, want)
			}
		}
	}
	if s := testkit.Must(stats.Screen(mat.NewDense(9, 0, nil), y)); len(s.Ranked()) != 0 {
		t.Errorf("no columns gave\n%v", s)
	}
}

func TestScreenIsTheSameForAnyThreads(t *testing.T) {
	shapes := [][2]int{{30000, 37}, {60, 6000}}
	if testing.Short() {
		shapes = shapes[1:]
	}
	for k, shape := range shapes {
		x, y := screenData(testkit.Random(k), shape[0], shape[1])
		for i := range y {
			x.Set(i, 5, y[i]+1e-6*x.At(i, 5))
			x.Set(i, 6, 1e170*x.At(i, 6))
		}
		for _, x := range []*mat.Dense{x, testkit.Guarded(x, true)} {
			for _, given := range []stats.Option{{}, stats.Given(1, 2)} {
				testkit.SameForAnyThreads(t, func(threads int) []float64 {
					f := screenFigures(testkit.Must(stats.Screen(x, y, given, stats.Threads(threads))))
					return slices.Concat(f["R2"], f["Slope"], f["Intercept"], f["P"], f["Q"])
				})
			}
		}
	}
}

func TestScreenMakesNoCopy(t *testing.T) {
	const rows, cols = 5000, 100
	x, y := screenData(testkit.Random(5), rows, cols)
	before := testkit.Elements(x)
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	testkit.Must(stats.Screen(x, y, stats.Threads(1)))
	runtime.ReadMemStats(&end)
	if used := end.TotalAlloc - start.TotalAlloc; used > 8*rows*cols/10 {
		t.Errorf("allocated %d bytes", used)
	}
	if !slices.EqualFunc(testkit.Elements(x), before, func(a, b float64) bool { return a == b || a != a && b != b }) {
		t.Error("x has changed")
	}
}

func TestScreenTable(t *testing.T) {
	x, y := screenData(testkit.Random(6), 200, 45)
	names := slices.Repeat([]string{"noise"}, 45)
	names[0] = "best\x1b[2J"
	s := testkit.Must(stats.Screen(x, y, stats.Names(names...)))
	if !slices.IsSortedFunc(s.Ranked(), func(a, b stats.ScreenedColumn) int { return int(math.Copysign(1, b.R2-a.R2)) }) {
		t.Error("not ranked by R²")
	}
	for text, want := range map[string]int{s.String(): 29, s.Table(3): 2, s.Table(-1): 44, s.Table(99): 44} {
		cut := strings.Contains(text, fmt.Sprintf("... and %d more", 44-want))
		if strings.Count(text, "noise") != want || cut != (want < 44) || !strings.Contains(text, "-\n"+`best\x1b[2J`) {
			t.Errorf("want the best column and %d others:\n%s", want, text)
		}
	}
}

func ExampleScreen() {
	nan := math.NaN()
	x, _ := mat.FromColumns(
		[]float64{3, 1, 4, 1, 5, 9, 2, 6},
		[]float64{12, 15, nan, 19, 24, 25, 29, 30},
		[]float64{1, 1, 1, 1, 1, 1, 1, 1},
	)
	y := []float64{2.1, 2.9, 3.4, 4.2, 4.8, 5.5, 5.9, 6.6}
	s, err := stats.Screen(x, y, stats.Names("wind", "heat", "site"))
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, c := range s.Ranked() {
		fmt.Printf("%s: n = %d, R² = %.3f %q\n", c.Name, c.N, c.R2, c.Reason)
	}
	// Output:
	// heat: n = 7, R² = 0.977 ""
	// wind: n = 8, R² = 0.241 ""
	// site: n = 8, R² = NaN "constant"
}

func BenchmarkScreen(b *testing.B) {
	for _, shape := range [][2]int{{1000, 300}, {100_000, 500}, {1_000_000, 3}, {50, 100_000}, {20_011, 13}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			byRows, y := screenData(testkit.Random(7), shape[0], shape[1])
			weights := make([]float64, len(y))
			for i := range weights {
				weights[i] = float64(1 + i%3)
			}
			for order, x := range []*mat.Dense{byRows, byRows.T().Clone().T()} {
				for kind, option := range []stats.Option{{}, stats.Weights(weights), stats.Given(1), stats.Given([]int{0, 1, 2, 3, 4}[:min(5, shape[1]-1)]...)} {
					b.Run([]string{"rows/", "columns/"}[order]+[]string{"plain", "weights", "given1", "given5"}[kind], func(b *testing.B) {
						b.SetBytes(int64(8 * shape[0] * shape[1]))
						for b.Loop() {
							testkit.Must(stats.Screen(x, y, option))
						}
					})
				}
			}
		})
	}
}
