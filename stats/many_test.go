package stats_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func ExampleOLSMany() {
	market := mat.NewDense(5, 1, []float64{-2, -1, 0, 1, 2})
	stocks := mat.NewDense(5, 2, []float64{
		-3.1, math.NaN(), // the second is not yet listed
		-1.4, -0.4,
		0.2, 0.1,
		1.4, 0.4,
		3.2, 1.1,
	})
	fits, err := stats.OLSMany(market, stocks)
	if err != nil {
		panic(err)
	}
	for k, n := range fits.N {
		fmt.Printf("beta %.2f ± %.2f, R² %.3f, %d days\n", fits.Coef.At(k, 1), fits.StdErr.At(k, 1), fits.R2[k], n)
	}
	// Output:
	// beta 1.54 ± 0.05, R² 0.997, 5 days
	// beta 0.48 ± 0.05, R² 0.976, 4 days
}

// mixedResponses returns loose, close and perfect fits, constants, offsets and extreme
// scales, with and without gaps. The last column of x has no part in them.
func mixedResponses(random *rand.Rand, x *mat.Dense, responses int) *mat.Dense {
	n, p := x.Dims()
	y := mat.NewDense(n, responses, nil)
	for k := range responses {
		noise, scale := []float64{30, 1, 0.03, 1e-6, 0}[random.IntN(5)], []float64{1, 1, 1, 1, 1e200, 1e-170, 0}[random.IntN(7)]
		offset, gaps := []float64{0, 0, 0.3, 1e6}[random.IntN(4)], random.IntN(6)
		if math.Abs(x.At(0, 0)) > 1e100 && scale != 0 {
			scale = 1
		}
		for i := range n {
			v := noise * random.NormFloat64()
			for j := range max(p-1, 1) {
				v += (x.At(i, j) - x.At(0, j)) / math.Abs(x.At(1, j)-x.At(0, j))
			}
			if v = v*scale + offset*min(scale+indicatorOf(scale == 0), 1); gaps == 0 && random.IntN(20) == 0 || gaps == 1 && (i < n/3 || i > n-5) {
				v = math.NaN()
			}
			y.Set(i, k, v)
		}
	}
	return y
}

func TestOLSManyIsOLSForEachResponse(t *testing.T) {
	designs := append(slices.Clone(traps),
		trap{name: "plain", row: func(_ int, z []float64) []float64 { return z[:3] }},
		trap{name: "wide", row: func(_ int, z []float64) []float64 { return z }})
	for seed := range testkit.Trials(16 * len(designs)) {
		random, design := testkit.Random(seed), designs[seed%len(designs)]
		n, responses := 40+random.IntN([]int{300, 1200}[random.IntN(2)]), []int{3, 45, 140}[random.IntN(3)]
		rows, w := make([][]float64, n), make([]float64, n)
		for i := range rows {
			rows[i], w[i] = design.row(i, testkit.Normals(random, 10)), math.Exp(random.NormFloat64())
		}
		x := testkit.Must(mat.FromRows(rows...))
		y := mixedResponses(random, x, responses)
		if random.IntN(2) == 0 {
			x.Set(7, 0, math.NaN())
			w[9], w[10] = 0, math.NaN()
			for k := range responses {
				y.Set(12, k, math.NaN())
			}
		}
		var opts []stats.Option
		if weighting := random.IntN(4); weighting > 1 {
			w[20] *= []float64{1, 1e20}[weighting-2]
			opts = append(opts, stats.Weights(w))
		}
		if random.IntN(4) == 0 {
			opts = append(opts, stats.NoIntercept())
		}
		got := testkit.Must(stats.OLSMany(x, testkit.Guarded(y, random.IntN(2) == 0), opts...))
		for k := range responses {
			name, want := fmt.Sprintf("seed %d, %s, response %d", seed, design.name, k), testkit.Must(stats.OLS(x, y.Col(k), opts...))
			if got.N[k] != int(want.N) || !slices.Equal(got.Names, want.Names) {
				t.Fatalf("%s: %d rows and %q, want %d and %q", name, got.N[k], got.Names, want.N, want.Names)
			}
			for j, coef := range want.Coef {
				size := max(math.Abs(coef), want.StdErr[j]*math.Sqrt(float64(n)))
				if c := got.Coef.At(k, j); math.IsNaN(c) != want.Aliased[j] || want.Sigma > 0 && math.Abs(c-coef) > 2e-13*size {
					t.Errorf("%s: coefficient %d is %v, want %v", name, j, c, coef)
				}
			}
			testkit.AllClose(t, name+": errors", got.StdErr.Row(k), want.StdErr, 1e-12)
			testkit.Close(t, name+": 1 + R²", 1+got.R2[k], 1+want.R2, 1e-13)
		}
	}
}

func TestOLSManyAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(16) {
		random := testkit.Random(seed)
		n, p, offset := 30+random.IntN(900), 1+random.IntN(8), []float64{0, 1.8e9}[seed%2]
		x := testkit.Build(n, p, func(_, _ int) float64 { return offset + random.NormFloat64() })
		y := mixedResponses(random, x, 36)
		got := testkit.Must(stats.OLSMany(x, y))
		for k := seed % 3; k < 36; k += 3 {
			name, want := fmt.Sprintf("seed %d, response %d", seed, k), testkit.Exact(testkit.WithOnes(x), y.Col(k), nil)
			if got.StdErr.At(k, 0) == 0 { // a perfect fit, which exact arithmetic does not know
				continue
			}
			testkit.CheckCoef(t, name, got.Coef.Row(k), want, 1e-13)
			testkit.AllClose(t, name, got.StdErr.Row(k), want.StdErr, 1e-13)
		}
	}
}

func TestOLSManyNotesAndErrors(t *testing.T) {
	for _, shape := range [][2]int{{2, 5}, {2, 40}, {9, 40}} {
		random, p, responses := testkit.Random(1), shape[0], shape[1]
		x, y := testkit.Matrix(random, 30, p), testkit.Matrix(random, 30, responses)
		for i := range 30 {
			x.Set(i, 1, 2*x.At(i, 0))
			y.Set(i, 1, math.NaN())
			y.Set(i, 2, 7)
			y.Set(i, 3, 1+x.At(i, 0))
		}
		x.Set(4, 0, math.NaN())
		f := testkit.Must(stats.OLSMany(x, y))
		wantNote(t, f.Notes, "For 1 response, first in column 1 of y, there are no observations")
		wantNote(t, f.Notes, `aliased with others, and so not estimated: "x2".`)
		wantNote(t, f.Notes, "For 2 responses, first in column 2 of y, the fit is perfect")
		wantNote(t, f.Notes, "For 1 response, first in column 2 of y, the response is constant")
		if nan := math.NaN(); !slices.Equal(f.N[:3], []int{29, 0, 29}) {
			t.Errorf("N is %v", f.N)
		} else {
			testkit.AllClose(t, "figures", []float64{f.Coef.At(1, 0), f.StdErr.At(1, 0), f.R2[1], f.Coef.At(2, 0), f.Coef.At(3, 1)}, []float64{nan, nan, nan, 7, 1}, 1e-14)
		}

		var loaded stats.ManyFit
		text := testkit.Must(json.Marshal(f))
		if err := json.Unmarshal(text, &loaded); err != nil || string(testkit.Must(json.Marshal(loaded))) != string(text) || loaded.R2[0] != f.R2[0] {
			t.Errorf("JSON gives back %+v, %v", loaded, err)
		}

		y.Set(4, 4, math.Inf(1)) // in a row that is dropped
		for _, colMajor := range []bool{false, true} {
			if _, err := stats.OLSMany(x, testkit.Guarded(y, colMajor)); err == nil || err.Error() != "y, row 4, column 4: value is not finite: +Inf" {
				t.Errorf("got %v", err)
			}
		}
		if _, err := stats.OLSMany(x, y.Slice(0, 30, 0, 3), stats.Weights(make([]float64, 30))); !errors.Is(err, mat.ErrTooFewRows) {
			t.Errorf("no weight: got %v", err)
		}
		for _, misshapen := range []*mat.Dense{y.Slice(0, 29, 0, 2), y.Slice(0, 30, 0, 0), nil} {
			if _, err := stats.OLSMany(x, misshapen); !errors.Is(err, mat.ErrShape) {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestOLSManyRefusesAnOverflow(t *testing.T) {
	x, y := mat.NewDense(3, 1, []float64{0, 1e-200, 3e-200}), mat.NewDense(3, 2, []float64{1, 0, 2, 1e200, 3, 2e200})
	if _, err := stats.OLSMany(x, y); !errors.Is(err, mat.ErrNotFinite) || !strings.Contains(err.Error(), `"x1" overflows for column 1 of y`) {
		t.Errorf("got %v", err)
	}
}

func TestOLSManyDoesNotDependOnThreads(t *testing.T) {
	random := testkit.Random(1)
	x := testkit.Matrix(random, 5000, 8)
	y := mixedResponses(random, x, 60)
	testkit.SameForAnyThreads(t, func(threads int) []float64 {
		f := testkit.Must(stats.OLSMany(x, y, stats.Threads(threads)))
		return slices.Concat(testkit.Elements(f.Coef), testkit.Elements(f.StdErr), f.R2)
	})
}
