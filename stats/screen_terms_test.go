package stats_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func categories(columns ...int) stats.Option {
	return stats.Option(settings.Hint(func(h *settings.Hints) { h.Categories = columns }))
}

// levelCodes has a gap in one row of twenty.
func levelCodes(random *rand.Rand, rows, levels int) []float64 {
	codes := make([]float64, rows)
	for i := range codes {
		if codes[i] = float64(random.IntN(levels)); random.IntN(20) == 0 {
			codes[i] = math.NaN()
		}
	}
	return codes
}

// dummyColumns returns those of the levels from first to end−1.
func dummyColumns(codes []float64, first, end int) (columns [][]float64) {
	for level := first; level < end; level++ {
		column := make([]float64, len(codes))
		for i, code := range codes {
			if column[i] = 0 * code; code == float64(level) {
				column[i] = 1
			}
		}
		columns = append(columns, column)
	}
	return columns
}

// screenCheckTerm compares an entry with the exact fits with and without its columns.
func screenCheckTerm(t *testing.T, what string, got stats.ScreenedColumn, given, term [][]float64, y, weights []float64) {
	t.Helper()
	y = slices.Clone(y)
	for _, column := range term {
		for i, v := range column {
			y[i] += 0 * v
		}
	}
	exact := func(columns [][]float64) (testkit.ExactFit, int) {
		fit := testkit.Exact(testkit.WithOnes(testkit.Build(len(y), len(columns), func(i, j int) float64 { return columns[j][i] })), y, weights)
		return fit, 1 + len(columns) - len(fit.Aliased)
	}
	full, rank := exact(slices.Concat(given, term))
	without, lesser := exact(given)
	if untested := rank == lesser || rank == full.N; got.N != int64(full.N) || untested != (got.Reason != "") || !untested && got.DF != rank-lesser {
		t.Errorf("%s = %+v, want %d rows and ranks %d and %d", what, got, full.N, lesser, rank)
	}
	if got.Reason != "" {
		return
	}
	left, df := math.Pow(full.ResidualNorm/without.ResidualNorm, 2), float64(full.N-rank)
	testkit.Close(t, what+": 1 + R²", 1+got.R2, 2-left, 1e-12)
	if p := dist.FTail((1-left)/left*df/float64(got.DF), float64(got.DF), df); p > 1e-300 {
		testkit.Close(t, what+": p", got.P, p, 1e-10*(1-math.Log(p)))
	}
	if last := len(full.Coef) - 1; len(term) == 1 {
		ends := testkit.ExactFit{N: full.N, Coef: []float64{full.Coef[0], full.Coef[last]}, StdErr: []float64{full.StdErr[0], full.StdErr[last]}}
		testkit.CheckCoef(t, what, []float64{got.Intercept, got.Slope}, ends, 1e-11)
	} else if !math.IsNaN(got.Slope) || !math.IsNaN(got.Intercept) {
		t.Errorf("%s has a slope: %+v", what, got)
	}
}

// Each term is screened from its codes and from its columns, given each other term or none.
func TestScreenMatchesExactArithmeticForTerms(t *testing.T) {
	for seed := range testkit.Trials(8) {
		const rows, many = 90, 35
		random := testkit.Random(seed)
		few, lots, two, nested := levelCodes(random, rows, 4), levelCodes(random, rows, many), levelCodes(random, rows, 2), make([]float64, rows)
		y, u, v, stamp, trait := testkit.Normals(random, rows), testkit.Normals(random, rows), testkit.Normals(random, rows), make([]float64, rows), make([]float64, rows)
		var weights []float64
		scale := []float64{1, 1, 1e170, 1e-170}[seed/2%4]
		for i := range y {
			if few[i] == 0 {
				y[i] += 2
			}
			y[i] = scale * (1e9*float64(seed%3) + y[i] + u[i])
			nested[i], trait[i], stamp[i] = math.Floor(lots[i]/10), scale*math.Sin(lots[i]), scale*(1.7e9+u[i]+v[i]*v[i])
			if seed%2 == 1 {
				weights = append(weights, math.Exp(random.NormFloat64()))
			}
		}
		if y[3], v[4] = math.NaN(), math.NaN(); weights != nil {
			weights[5], weights[6], weights[7+seed] = 0, math.NaN(), math.Pow(10, float64(13+seed))
		}
		terms := []struct {
			codes   []float64
			columns [][]float64
		}{
			{few, dummyColumns(few, 1, 4)}, {lots, dummyColumns(lots, 1, many)}, {two, dummyColumns(two, 1, 2)}, {nested, dummyColumns(nested, 1, 4)},
			{nil, dummyColumns(few, 0, 4)}, {nil, [][]float64{u, v, u}}, {nil, [][]float64{stamp}}, {nil, [][]float64{trait}},
		}
		screens := make([]func(given int) *stats.Screening, 2)
		for form := range screens {
			var columns [][]float64
			var firsts, lasts, coded []int
			opts := []stats.Option{stats.Weights(weights)}
			for k, term := range terms {
				var members []int
				if form == 1 && term.codes != nil {
					term.columns, coded = [][]float64{term.codes}, append(coded, len(columns))
				}
				for _, column := range term.columns {
					members, columns = append(members, len(columns)), append(columns, column)
				}
				firsts, lasts, opts = append(firsts, members[0]), append(lasts, len(columns)-1), append(opts, stats.Group(fmt.Sprint(k), members...))
			}
			x := testkit.Guarded(testkit.Must(mat.FromColumns(columns...)), seed%4 < 2)
			screens[form] = func(given int) *stats.Screening {
				s := testkit.Must(stats.Screen(x, y, append(opts, categories(coded...), stats.Given(lasts[max(given, 0):given+1]...))...))
				for k, c := range s.Columns {
					if len(s.Columns) != len(terms) || c.Index != firsts[k] || c.Name != fmt.Sprint(k) || (k == given) != (c.Reason == "given") {
						t.Fatalf("entry %d of %d is %+v", k, len(s.Columns), c)
					}
				}
				return s
			}
		}
		for given := -1; given < len(terms); given++ {
			var held [][]float64
			if given >= 0 {
				held = terms[given].columns
			}
			plain, coded := screens[0](given), screens[1](given)
			for k, term := range terms {
				if k != given {
					screenCheckTerm(t, fmt.Sprintf("seed %d, term %d given %d", seed, k, given), coded.Columns[k], held, term.columns, y, weights)
				}
			}
			for name, want := range screenFigures(coded) {
				testkit.AllClose(t, name+" from dummies", screenFigures(plain)[name], want, 1e-9)
			}
		}
	}
}

func TestScreenExplainsDegenerateCategories(t *testing.T) {
	const rows = 3000
	random := testkit.Random(9)
	big, u, y := levelCodes(random, rows, 50), testkit.Normals(random, rows), make([]float64, rows)
	columns := []struct {
		value        func(i int) float64
		alone, given string
	}{
		{func(i int) float64 { return big[i] }, "", "given"},
		{func(i int) float64 { return 7 }, "constant", "constant"},
		{func(i int) float64 { return float64(i) }, "too few rows", "too few rows"},
		{func(i int) float64 { return math.NaN() }, "too few rows", "too few rows"},
		{func(i int) float64 { return math.Mod(big[i], 5) }, "", "collinear with the given columns"},
		{func(i int) float64 { return math.Nextafter(0.3, float64(i%2)) }, "constant", "constant"},
		{func(i int) float64 { return (1e9 + big[i] + u[i]/3) - u[i]/3 }, "", "collinear with the given columns"},
		{func(i int) float64 { return u[i] }, "", "perfect fit"},
	}
	for i := range y {
		y[i] = 1e6*math.Sin(big[i]) + u[i]/3
	}
	x := testkit.Build(rows, len(columns), func(i, j int) float64 { return columns[j].value(i) })
	alone, given := testkit.Must(stats.Screen(x, y, categories(0, 1, 2, 3, 4))), testkit.Must(stats.Screen(x, y, categories(0, 1, 2, 3, 4), stats.Given(0)))
	for j, want := range columns {
		if alone.Columns[j].Reason != want.alone || given.Columns[j].Reason != want.given {
			t.Errorf("%+v and %+v, want the reasons %q and %q", alone.Columns[j], given.Columns[j], want.alone, want.given)
		}
	}
	for i := range y {
		y[i] = 0.1 * big[i]
	}
	if c := testkit.Must(stats.Screen(x, y, categories(0))).Columns[0]; c.Reason != "perfect fit" || c.R2 != 1 || c.P != 0 || c.Q != 0 || c.DF != 49 {
		t.Errorf("%+v, want a perfect fit", c)
	}
	screenCheckReason(t, testkit.Must(stats.Screen(x, y, categories(0), stats.Given(0))), 7, "response has no variation to explain")
}

// Pairs of rows lie 1 either side of their level's mean, which is ±2.
func TestScreenTakesThousandsOfLevels(t *testing.T) {
	const levels = 20_000
	y := make([]float64, 2*levels)
	x := testkit.Build(len(y), 2, func(i, j int) float64 {
		y[i] = float64(i/2%2*4 + i%2*2)
		return float64((i + j) / 2)
	})
	s := testkit.Must(stats.Screen(x, y, categories(0, 1)))
	testkit.Close(t, "R²", s.Columns[0].R2, 0.8, 1e-13)
	if text := s.String(); !strings.Contains(text, "  df  ") || !strings.Contains(text, " 19999 ") || !strings.Contains(text, "Chance alone") {
		t.Errorf("want the degrees of freedom and a note:\n%s", text)
	}
	screenCheckReason(t, testkit.Must(stats.Screen(x, y, categories(0, 1), stats.Given(0))), 1, "too many levels")
}

func TestScreenRefusesBadTerms(t *testing.T) {
	y := []float64{1, 3, 2, math.NaN()}
	for value, want := range map[float64]error{-1: mat.ErrOption, 0.5: mat.ErrOption, 1e12: mat.ErrOption, math.Inf(1): mat.ErrNotFinite} {
		x := mat.NewDense(4, 2, []float64{0, 1, 1, 0, 0, 0, math.NaN(), value})
		for _, given := range []stats.Option{{}, stats.Given(0), stats.Given(1)} {
			if _, err := stats.Screen(x, y, categories(1), given); !errors.Is(err, want) {
				t.Errorf("code %v: error is %v, want %v", value, err, want)
			}
			if _, err := stats.Screen(x, y, stats.Group("g", 0, 1), given); (err != nil) != math.IsInf(value, 0) {
				t.Errorf("%v in a group: error is %v", value, err)
			}
		}
	}
	for _, bad := range []stats.Option{stats.Group("g"), stats.Group("g", 1), stats.Group("g", 0, 0), categories(1)} {
		if _, err := stats.Screen(mat.NewDense(4, 1, nil), y, bad); !errors.Is(err, mat.ErrOption) {
			t.Errorf("error is %v", err)
		}
	}
}

func BenchmarkScreenCategories(b *testing.B) {
	for _, levels := range []int{5, 300, 5000} {
		const rows, cols = 100_000, 10
		random := testkit.Random(8)
		x, y := screenData(random, rows, cols)
		codes := levelCodes(random, rows, levels)
		column := mat.NewDense(rows, 1, codes)
		x.Slice(0, rows, 0, 1).Copy(column)
		run := func(name string, x *mat.Dense, opts ...stats.Option) {
			b.Run(fmt.Sprintf("%dx%d/%s", rows, levels, name), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(stats.Screen(x, y, opts...))
				}
			})
		}
		run("codes", column, categories(0))
		run("given", x, categories(0), stats.Given(0))
		if levels < 1000 {
			dummies := testkit.Must(mat.FromColumns(dummyColumns(codes, 1, levels)...))
			run("dummies", dummies.Clone(), stats.Group("g", random.Perm(levels-1)...))
		}
	}
}
