package dist

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

// A family gives the four distributions one signature; spare df are ignored.
type family struct {
	name           string
	dfs            int
	lowest         float64
	tail, quantile func(v, df1, df2 float64) float64
}

var (
	inf, nan = math.Inf(1), math.NaN()
	families = []family{
		{"normal", 0, -inf,
			func(z, _, _ float64) float64 { return NormalTail(z) },
			func(p, _, _ float64) float64 { return NormalQuantile(p) }},
		{"t", 1, -inf,
			func(t, df, _ float64) float64 { return TTail(t, df) },
			func(p, df, _ float64) float64 { return TQuantile(p, df) }},
		{"chisquare", 1, 0,
			func(x, df, _ float64) float64 { return ChiSquareTail(x, df) },
			func(p, df, _ float64) float64 { return ChiSquareQuantile(p, df) }},
		{"f", 2, 0, FTail, FQuantile},
	}
)

func relativeError(got, want float64) float64 {
	if got == want || math.IsNaN(got) && math.IsNaN(want) {
		return 0
	}
	return math.Abs(got/want - 1)
}

// check compares one value with what it should be, and returns the error.
func check(t *testing.T, got, want float64, what ...any) float64 {
	t.Helper()
	err := relativeError(got, want)
	if !(err <= 1e-12) {
		t.Errorf("%v = %v, want %v", what, got, want)
	}
	return err
}

func TestAgainstMpmath(t *testing.T) {
	text, err := os.ReadFile("../../testdata/dist.json")
	if err != nil {
		t.Fatal(err)
	}
	var tables map[string][][5]float64
	if err := json.Unmarshal(text, &tables); err != nil {
		t.Fatal(err)
	}
	for _, d := range families {
		rows := tables[d.name]
		if len(rows) == 0 {
			t.Errorf("no reference values for %s", d.name)
		}
		var worstTail, worstQuantile float64
		for _, row := range rows {
			p, x, tail, df1, df2 := row[0], row[1], row[2], row[3], row[4]
			worstTail = max(worstTail, check(t, d.tail(x, df1, df2), tail, d.name, "tail", x, df1, df2))
			worstQuantile = max(worstQuantile, check(t, d.quantile(p, df1, df2), x, d.name, "quantile", p, df1, df2))
		}
		t.Logf("%s, %d points: tails within %.1e, quantiles %.1e", d.name, len(rows), worstTail, worstQuantile)
	}
}

func TestClosedForms(t *testing.T) {
	for x := 1e-9; x < 1e300; x *= 1.9 {
		check(t, TTail(x, 1), math.Atan(1/x)/math.Pi, "Cauchy", x)
		check(t, FTail(x, 2, 2), 1/(1+x), "F(2, 2)", x)
		check(t, FTail(x, inf, 2), -math.Expm1(-1/x), "F(∞, 2)", x)
		if x < 37 {
			check(t, ChiSquareTail(x, 2), math.Exp(-x/2), "χ²(2)", x)
			check(t, TTail(x, inf), NormalTail(x), "t(∞)", x)
		}
		if x > 1 {
			check(t, FTail(1, x, x), 0.5, "F(df, df) at 1", x)
		}
	}
	check(t, ChiSquareQuantile(0x1p-1074, 2), 2*1074*math.Ln2, "χ²(2) at the smallest p")
	check(t, ChiSquareQuantile(0.5, 0.001), 0, "a quantile near 1e-602")
	check(t, FQuantile(1e-300, 1, 1), inf, "a quantile near 1e600")
	check(t, FTail(math.MaxFloat64, 1, 1), 2/math.Pi/math.Sqrt(math.MaxFloat64), "F(1, 1) at the largest float")
}

func TestLimitsAndBadArguments(t *testing.T) {
	for _, d := range families {
		for _, df := range []float64{0.3, 1, 30, 1e9, 1e200, inf} {
			for x, want := range map[float64]float64{inf: 0, -inf: 1, d.lowest: 1, nan: nan} {
				check(t, d.tail(x, df, df), want, d.name, "tail", x, df)
			}
			for p, want := range map[float64]float64{0: inf, 1: d.lowest, -0.1: nan, 1.1: nan, nan: nan} {
				check(t, d.quantile(p, df, df), want, d.name, "quantile", p, df)
			}
		}
		for i := range d.dfs {
			for _, bad := range []float64{0, -1, -inf, nan} {
				df := [2]float64{5, 5}
				df[i] = bad
				for _, v := range []float64{0, 0.5, 1, inf} {
					check(t, d.tail(v, df[0], df[1]), nan, d.name, "tail", v, df)
					check(t, d.quantile(v, df[0], df[1]), nan, d.name, "quantile", v, df)
				}
			}
		}
	}
}

// The true quantile must lie within 1e-12 of the computed one, for any df ≥ 1.
func TestQuantileInvertsTail(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	decades := func(n float64) float64 { return math.Pow(10, n*math.Pow(rng.Float64(), 4)) }
	for range 3000 {
		p, df1, df2 := 0.9/decades(300), decades(120), decades(120)
		for _, d := range families {
			x := min(d.quantile(p, df1, df2), math.MaxFloat64)
			margin := 1e-12 * math.Abs(x)
			below, above := d.tail(x-margin, df1, df2), d.tail(x+margin, df1, df2)
			if !(below >= p*(1-1e-14) && above <= p*(1+1e-14)) {
				t.Errorf("%s quantile(%v, %v, %v) = %v, between tails %v and %v", d.name, p, df1, df2, x, below, above)
			}
		}
	}
}

func TestExtremeArgumentsGiveProbabilities(t *testing.T) {
	extremes := []float64{5e-324, 1e-300, 1e-20, 0.01, 1, 25, 1e20, 1e150, math.MaxFloat64, inf}
	for _, d := range families {
		for _, df1 := range extremes[2:] {
			for _, df2 := range extremes[2:] {
				for _, x := range extremes {
					if p := d.tail(x, df1, df2); !(p >= 0 && p <= 1) {
						t.Errorf("%s tail(%v, %v, %v) = %v", d.name, x, df1, df2, p)
					}
				}
			}
		}
	}
}

func TestNoAllocations(t *testing.T) {
	for _, d := range families {
		if n := testing.AllocsPerRun(5, func() { d.tail(d.quantile(0.025, 30, 7), 30, 7) }); n != 0 {
			t.Errorf("%s allocates %v times", d.name, n)
		}
	}
}

func BenchmarkTTail(b *testing.B) {
	for _, df := range []float64{5, 20, 100, 1e4, 1e6} {
		b.Run(fmt.Sprint(df), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				TTail(float64(i*97%256)/64, df)
			}
		})
	}
}

func BenchmarkTQuantile(b *testing.B) {
	for _, df := range []float64{5, 20, 100, 1e6} {
		b.Run(fmt.Sprint(df), func(b *testing.B) {
			for b.Loop() {
				TQuantile(0.025, df)
			}
		})
	}
}

func BenchmarkFTail(b *testing.B) {
	for _, df := range [][2]float64{{1, 1e3}, {3, 20}, {11, 1e6}, {501, 1e4}, {1e9, 1e9}} {
		b.Run(fmt.Sprint(df), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				FTail(1+float64(i*97%256-64)/64/math.Sqrt(df[0]), df[0], df[1])
			}
		})
	}
}

func Example() {
	fmt.Printf("two-sided p = %.4f\n", 2*TTail(2.5, 10))
	fmt.Printf("95%% interval: ±%.3f standard errors\n", TQuantile(0.025, 10))
	// Output:
	// two-sided p = 0.0314
	// 95% interval: ±2.228 standard errors
}
