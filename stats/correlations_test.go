package stats_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// exactCorrelation works in so many bits that no sum is rounded.
func exactCorrelation(x, y []float64) (r, n float64) {
	number := func(v float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(v) }
	comoment := func(u, v []float64) *big.Float {
		su, sv, suv, term := number(0), number(0), number(0), number(0)
		n = 0
		for i := range x {
			if !math.IsNaN(x[i]) && !math.IsNaN(y[i]) {
				a, b := big.NewFloat(u[i]), big.NewFloat(v[i])
				su, sv, suv, n = su.Add(su, a), sv.Add(sv, b), suv.Add(suv, term.Mul(a, b)), n+1
			}
		}
		return suv.Sub(suv.Mul(suv, number(n)), su.Mul(su, sv))
	}
	xx, xy := comoment(x, x), comoment(x, y)
	if xx.Mul(xx, comoment(y, y)).Sign() == 0 {
		return math.NaN(), n
	}
	r, _ = xy.Quo(xy, new(big.Float).SetPrec(80).Sqrt(xx)).Float64()
	return r, n
}

// checkCorrelations compares the given columns, or all, with exact arithmetic.
func checkCorrelations(t *testing.T, name string, x *mat.Dense, columns ...int) {
	t.Helper()
	results := []*stats.CorrelationMatrix{testkit.Must(stats.Correlations(testkit.Guarded(x, false))), testkit.Must(stats.Correlations(testkit.Guarded(x, true)))}
	for _, cols := x.Dims(); len(columns) < min(cols, 5) || cols < 20 && len(columns) < cols; {
		columns = append(columns, len(columns))
	}
	for k, i := range columns {
		for _, j := range columns[k:] {
			want, n := exactCorrelation(x.Col(i), x.Col(j))
			for _, m := range results {
				what := fmt.Sprintf("%s: 2 + r of %d and %d", name, i, j)
				testkit.AllClose(t, what, []float64{2 + m.R.At(i, j), 2 + m.R.At(j, i)}, []float64{2 + want, 2 + want}, 5e-14)
				if m.N.At(i, j) != n || m.N.At(j, i) != n || math.Abs(m.R.At(i, j)) > 1 {
					t.Errorf("%s: r = %v on %v rows, want %v rows", what, m.R.At(i, j), m.N.At(i, j), n)
				}
			}
		}
	}
}

// gappyColumns share a factor, and lack the given share of their cells.
func gappyColumns(seed, rows, cols int, gaps float64) *mat.Dense {
	random := testkit.Random(seed)
	factor := testkit.Normals(random, rows)
	return testkit.Build(rows, cols, func(i, _ int) float64 {
		if random.Float64() < gaps {
			return math.NaN()
		}
		return factor[i] + random.NormFloat64()
	})
}

func TestCorrelationsMatchR(t *testing.T) {
	var cases []struct{ X, R, N []testkit.Floats }
	testkit.ReadJSON(t, "../testdata/correlations.json", &cases)
	for _, c := range cases {
		m := testkit.Must(stats.Correlations(testkit.FromRows(c.X)))
		want := testkit.FromRows(c.R)
		testkit.AllClose(t, "r", testkit.Elements(m.R), testkit.Elements(want), 1e-12)
		testkit.AllClose(t, "n", testkit.Elements(m.N), testkit.Elements(testkit.FromRows(c.N)), 0)
	}
}

func TestCorrelationsKeepDigits(t *testing.T) {
	kinds := []func(v, first float64, i int) float64{
		func(v, _ float64, _ int) float64 { return v },
		func(v, _ float64, _ int) float64 { return 1e13 + 10*v },
		func(v, _ float64, i int) float64 { return 1.7e9 + float64(i) + v },
		func(v, _ float64, _ int) float64 { return 1e-310 * v },
		func(v, _ float64, _ int) float64 { return 1e-160 * v },
		func(v, _ float64, _ int) float64 { return 1e153 * v },
		func(v, _ float64, _ int) float64 { return 1.7e308 * math.Tanh(v) },
		func(v, _ float64, _ int) float64 { return 0.7 + 0*v },
		func(v, _ float64, _ int) float64 { return math.Floor(max(v-1.5, 0)) },
		func(v, _ float64, _ int) float64 { return math.Exp(8 * v) },
		func(_, first float64, _ int) float64 { return 0.1 - 3*first },
		// These vary far more in the gaps of the first column than on its rows.
		func(v, first float64, _ int) float64 {
			return map[bool]float64{true: 1e200 * v, false: v}[math.IsNaN(first)]
		},
		func(v, first float64, _ int) float64 {
			return map[bool]float64{true: v, false: 5 + 1e-7*v}[math.IsNaN(first)]
		},
		func(v, first float64, _ int) float64 {
			return map[bool]float64{true: v, false: 0.1}[math.IsNaN(first)]
		},
	}
	for seed := range testkit.Trials(25) {
		rows, gaps := []int{300, 2, 40, 9, 531, 100}[seed%6], []float64{0.05, 0, 0.5, 0.95, 0.3}[seed%5]
		z := gappyColumns(seed, rows, len(kinds), gaps)
		checkCorrelations(t, fmt.Sprint("seed ", seed), testkit.Build(rows, len(kinds), func(i, j int) float64 { return kinds[j](z.At(i, j), z.At(i, 0), i) }))
	}
}

// Shapes that end within a vector, a tile, a leaf and a strip.
func TestCorrelationsMatchAtEveryEdge(t *testing.T) {
	checkCorrelations(t, "one row", gappyColumns(1, 1, 3, 0))
	checkCorrelations(t, "one column", gappyColumns(1, 257, 1, 0.1))
	checkCorrelations(t, "wide", gappyColumns(2, 261, 139, 0.1), 0, 15, 16, 71, 72, 138)
	checkCorrelations(t, "tall", gappyColumns(3, 8300, 3, 0.1))
}

func TestCorrelationsUnderLesserKernels(t *testing.T) {
	testkit.UnderLesserKernels(t, "Correlations(Match|Keep)")
}

func TestCorrelationsAreTheSameForAnyThreads(t *testing.T) {
	for _, shape := range [][2]int{{300, 300}, {30_000, 20}} {
		x := gappyColumns(4, shape[0], shape[1], 0.1)
		x.Set(7, 3, 1e9)
		testkit.SameForAnyThreads(t, func(threads int) []float64 {
			return testkit.Elements(testkit.Must(stats.Correlations(x, stats.Threads(threads))).R)
		})
	}
}

func TestCorrelationsRefuseBadInput(t *testing.T) {
	x := gappyColumns(5, 20, 3, 0.5)
	failure := func(_ *stats.CorrelationMatrix, err error) error { return err }
	for want, err := range map[error]error{
		mat.ErrOption:     failure(stats.Correlations(x, stats.Weights(x.Col(0)))),
		mat.ErrShape:      failure(stats.Correlations(x, stats.Names("a"))),
		mat.ErrTooFewRows: failure(stats.Correlations(nil)),
		mat.ErrTooLarge:   failure(stats.Correlations(mat.NewDense(1, 25_001, nil))),
	} {
		if !errors.Is(err, want) {
			t.Errorf("error is %v, want %v", err, want)
		}
	}
	for k := range 60 {
		bad, want := x.Clone(), mat.ValueError{Input: "x", Row: k / 3, Column: k % 3, Name: fmt.Sprint("x", k%3+1), Value: math.Inf(k%2 - 1)}
		bad.Set(want.Row, want.Column, want.Value)
		if got := new(mat.ValueError); !errors.As(failure(stats.Correlations(bad)), &got) || *got != want {
			t.Errorf("error is %v, want %v", got, &want)
		}
	}
	if m := testkit.Must(stats.Correlations(mat.NewDense(4, 0, nil))); !strings.Contains(m.String(), "0 columns") {
		t.Errorf("no columns gave\n%v", m)
	}
}

func TestStrongestCorrelations(t *testing.T) {
	m := testkit.Must(stats.Correlations(gappyColumns(6, 20, 30, 0.6)))
	all, want := m.Strongest(-1), 0
	for k, n := range testkit.Elements(m.N) {
		if k/30 < k%30 && n > 2 {
			want++
		}
	}
	if len(all) != want || !slices.IsSortedFunc(all, func(a, b stats.Correlation) int { return int(math.Copysign(1, math.Abs(b.R)-math.Abs(a.R))) }) {
		t.Errorf("%d pairs, want %d by falling size: %v", len(all), want, all)
	}
	for _, n := range []int{0, 1, 7, 1000} {
		if got := m.Strongest(n); !slices.Equal(got, all[:min(n, want)]) {
			t.Errorf("the first %d are %v", n, got)
		}
	}
	if text := m.String(); text != m.Table(30) || !strings.Contains(text, "Too few rows in common") {
		t.Errorf("want the strongest pairs and a note:\n%s", text)
	}
}

func ExampleCorrelations() {
	x, _ := mat.FromColumns(
		[]float64{3, 1, 4, 1, 5, 9, 2, 6},
		[]float64{12, 15, math.NaN(), 19, 24, 25, 29, 30},
		[]float64{2.1, 2.9, 3.4, 4.2, 4.8, 5.5, 5.9, 6.6},
	)
	m, err := stats.Correlations(x, stats.Names("wind", "heat", "ozone"))
	if err != nil {
		fmt.Println(err)
		return
	}
	best := m.Strongest(1)[0]
	fmt.Printf("%s and %s: r = %.3f on %d rows\n", m.Names[best.I], m.Names[best.J], best.R, best.N)
	// Output:
	// heat and ozone: r = 0.989 on 7 rows
}

func BenchmarkCorrelations(b *testing.B) {
	for _, c := range []struct {
		rows, cols int
		gaps       float64
	}{{10_000, 400, 0.05}, {10_000, 400, 0}, {10_000, 400, 0.5}, {10_000, 400, 0.95}, {1_000_003, 5, 0.05}, {101, 3001, 0.05}, {150, 4, 0.05}} {
		b.Run(fmt.Sprintf("%dx%d/gaps=%g", c.rows, c.cols, c.gaps), func(b *testing.B) {
			byRows := gappyColumns(7, c.rows, c.cols, c.gaps)
			for order, x := range []*mat.Dense{byRows, byRows.T().Clone().T()} {
				b.Run([]string{"rows", "columns"}[order], func(b *testing.B) {
					for b.Loop() {
						testkit.Must(stats.Correlations(x))
					}
				})
			}
		})
	}
}
