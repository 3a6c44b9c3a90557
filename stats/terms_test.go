package stats_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// Districts lie within regions, a total repeats two columns, and the powers of a year
// are all but parallel.
func TestTermsAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(24) {
		random := testkit.Random(seed)
		n := 60 + random.IntN(100)
		district, year := random.Perm(n), random.Perm(n)
		terms := map[string]func(i int) []float64{
			"region": func(i int) []float64 {
				return []float64{indicatorOf(district[i]%6 < 2), indicatorOf(district[i]%6 > 3)}
			},
			"district": func(i int) (dummies []float64) {
				for level := range 5 + seed%2 {
					dummies = append(dummies, 0x1p-600*indicatorOf(district[i]%6 == level))
				}
				return dummies
			},
			"trend": func(i int) []float64 { y := float64(1990 + year[i]%30); return []float64{y, y * y, y * y * y} },
			"parts": func(i int) []float64 { return []float64{float64(i * i % 11), float64(i * i * i % 7)} },
			"total": func(i int) []float64 { return []float64{float64(i*i%11 + i*i*i%7)} },
		}
		names := []string{"region", "district", "trend", "parts", "total"}
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		design := func(without string) *mat.Dense {
			rows := make([][]float64, n)
			for i := range rows {
				for _, name := range names {
					if name != without {
						rows[i] = append(rows[i], terms[name](i)...)
					}
				}
			}
			return testkit.Must(mat.FromRows(rows...))
		}
		y, opts, column := testkit.Normals(random, n), []stats.Option{}, 0
		for _, name := range names {
			var columns []int
			for range terms[name](0) {
				columns, column = append(columns, column), column+1
			}
			opts = append(opts, stats.Group(name, columns...))
		}
		fit, full := testkit.Must(stats.OLS(design(""), y, opts...)), testkit.Exact(testkit.WithOnes(design("")), y, nil)
		rank := len(full.Coef) - len(full.Aliased)
		for k, name := range names {
			small := testkit.Exact(testkit.WithOnes(design(name)), y, nil)
			df := rank - len(small.Coef) + len(small.Aliased)
			want := (math.Pow(small.ResidualNorm/full.ResidualNorm, 2) - 1) * float64(n-rank) / float64(df)
			if got := fit.Terms[k]; got.Name != name || got.DF != df || df == 0 && !math.IsNaN(got.F+got.P) || df > 0 && !(math.Abs(got.F-want) < 1e-10*(1+want)) {
				t.Errorf("seed %d: got %+v, want F = %g for %s on %d", seed, got, want, name, df)
			}
		}
		wantNote(t, fit.Notes, "no test of their own")
	}
}

func TestTermsFollowTheCovariance(t *testing.T) {
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 300, 4), testkit.Normals(random, 300)
	for name, covariance := range everyCovariance(2, idsModulo(300, 17)) {
		fit := testkit.Must(stats.OLS(x, y, stats.Covariance(covariance), stats.Group("pair", 3, 1)))
		cov, a, b := fit.Cov(), fit.Coef[2], fit.Coef[4]
		aa, ab, bb := cov.At(2, 2), cov.At(2, 4), cov.At(4, 4)
		want := []float64{fit.T[1] * fit.T[1], (a*a*bb - 2*a*b*ab + b*b*aa) / (aa*bb - ab*ab) / 2, fit.P[3]}
		testkit.AllClose(t, name, []float64{fit.Terms[0].F, fit.Terms[1].F, fit.Terms[2].P}, want, 1e-12)
		if summary := fit.Summary(); !strings.Contains(summary, "\npair ") {
			t.Errorf("no table of terms in\n%s", summary)
		}
	}
	if fit := testkit.Must(stats.OLS(x, y, stats.Group("one", 2))); len(fit.Terms) != 4 || strings.Contains(fit.Summary(), "variance:") {
		t.Errorf("single columns give %v and\n%s", fit.Terms, fit)
	}
}

func ExampleGroup() {
	// The yield of three varieties, of which the first is the baseline.
	b, c := slices.Repeat([]float64{0, 1, 0}, 4), slices.Repeat([]float64{0, 0, 1}, 4)
	x, _ := mat.FromColumns(b, c)
	yield := []float64{4.1, 5.2, 6.9, 4.6, 5.0, 6.1, 3.8, 5.9, 6.4, 4.4, 5.5, 7.0}
	fit, _ := stats.OLS(x, yield, stats.Group("variety", 0, 1))
	term := fit.Terms[0]
	fmt.Printf("%s: F(%d, %d) = %.2f, p = %.1e\n", term.Name, term.DF, fit.DFResid, term.F, term.P)
	// Output: variety: F(2, 9) = 37.12, p = 4.5e-05
}

// Another term spans part of the group, whose columns differ by more than the range of a float64.
func TestTermsDoNotDependOnUnits(t *testing.T) {
	y := testkit.Normals(testkit.Random(1), 60)
	design := func(exp int) *mat.Dense {
		return testkit.Build(len(y), 4, func(i, j int) float64 {
			if level := i % 5; level == j+1 && j < 3 || j == 3 && (level == 1 || level == 2) {
				return math.Ldexp(1, exp*[]int{1, -1, 0, 1}[j])
			}
			return 0
		})
	}
	rss := func(x *mat.Dense) float64 {
		return math.Pow(testkit.Exact(testkit.WithOnes(x), y, nil).ResidualNorm, 2)
	}
	want := (rss(design(0).Slice(0, len(y), 3, 4))/rss(design(0)) - 1) * 56 / 2
	for _, exp := range []int{0, 30, -520, 700} {
		got := testkit.Must(stats.OLS(design(exp), y, stats.Group("g", 0, 1, 2))).Terms[0]
		testkit.Close(t, fmt.Sprint("F, at 2^", exp), got.F, want, 1e-11)
	}
}
