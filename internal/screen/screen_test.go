package screen

import (
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

func screen(x *mat.Dense, y, weights []float64, given ...int) []Result {
	data := &solver.Problem{Weights: weights, Intercept: true, SkipMissing: true}
	if err := data.Set(x, y); err != nil {
		panic(err)
	}
	return testkit.Must(Run(data, y, Terms{Given: given}))
}

func TestOrdinaryDataIsReadOnce(t *testing.T) {
	const rows = 2000
	random := testkit.Random(1)
	signal, weights := testkit.Normals(random, rows), testkit.Normals(random, rows)
	for i, v := range weights {
		weights[i] = math.Exp(v)
	}
	kinds := []func(i int) float64{
		func(int) float64 { return 100 + 10*random.NormFloat64() },
		func(int) float64 { return float64(random.IntN(2)) },
		func(int) float64 { return float64(random.IntN(100) / 99) },
		func(i int) float64 { return float64(i) },
		func(i int) float64 { return 1.7e9 + 60*float64(i%700) },
		func(int) float64 { return 1e9 + random.NormFloat64() },
		func(int) float64 { return math.Exp(3 * random.NormFloat64()) },
		func(i int) float64 { return signal[i] + 0.3*random.NormFloat64() },
		func(int) float64 { return 0.7 },
		func(int) float64 { return 0 },
		func(int) float64 { return math.NaN() },
	}
	x := testkit.Build(rows, 3*len(kinds), func(i, j int) float64 {
		if random.Float64() < 0.2*float64(j/len(kinds)) {
			return math.NaN()
		}
		return kinds[j%len(kinds)](i)
	})
	for _, offset := range []float64{0, 100, 1e12} {
		y := slices.Clone(signal)
		for i := range y {
			y[i] = offset + 0.1*y[i]
		}
		for _, weights := range [][]float64{nil, weights} {
			for _, given := range [][]int{nil, {0, 1, 5}} {
				for j, r := range screen(x, y, weights, given...) {
					zeros := given != nil && j%len(kinds) == 9 // these sums cannot tell them from underflow
					if r.Refitted && !zeros {
						t.Errorf("y near %g, weights %v, given %v: column %d was refitted", offset, weights != nil, given, j)
					}
				}
			}
		}
	}
}

func TestManyGivenColumns(t *testing.T) {
	for _, count := range []int{5, 6, 7, 20, 130} {
		random := testkit.Random(count)
		x, y, given := testkit.Matrix(random, 300, count+1), testkit.Normals(random, 300), make([]int, count)
		for j := range given {
			given[j] = j
		}
		x.Set(7, count, math.NaN())
		got := screen(x, y, nil, given...)[count]
		for i := range y { // a scale that calls for a fit of its own
			x.Set(i, count, 0x1p-400*x.At(i, count))
		}
		want := screen(x, y, nil, given...)[count]
		testkit.AllClose(t, "figures", []float64{got.R2, 0x1p400 * got.Slope, got.Intercept, got.P}, []float64{want.R2, want.Slope, want.Intercept, want.P}, 1e-11)
		if got.Refitted || !want.Refitted {
			t.Errorf("with %d given, refitted are %v and %v", count, got.Refitted, want.Refitted)
		}
	}
}

func TestQValuesFollowTheDefinition(t *testing.T) {
	random := testkit.Random(2)
	for n := range 60 {
		results, want := make([]Result, n), make([]float64, n)
		var tests []float64
		for j := range results {
			p := []float64{math.NaN(), 0, 1, 0.5, random.Float64(), math.Pow(random.Float64(), 9)}[random.IntN(6)]
			if results[j].P = p; p >= 0 {
				tests = append(tests, p)
			}
		}
		slices.Sort(tests)
		for j, r := range results {
			want[j] = 1 + 0*r.P
			for i, p := range tests {
				if p >= r.P {
					want[j] = min(want[j], p*float64(len(tests))/float64(i+1))
				}
			}
		}
		testkit.AllClose(t, "q", QValues(results), want, 1e-15)
	}
}
