package stats_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// checkBatch holds each row of a batch, in both orders, to what it gets alone. Other tests
// hold that to exact arithmetic.
func checkBatch(t *testing.T, name string, f *stats.Fit, x *mat.Dense, weight float64) {
	t.Helper()
	rows, _ := x.Dims()
	weights := testkit.Build(rows, 1, func(i, _ int) float64 { return weight * float64(1+i%3) }).Col(0)
	for _, x := range []*mat.Dense{testkit.Guarded(x, true), testkit.Guarded(x, false)} {
		values, all := testkit.Must(f.PredictRows(x)), testkit.Must(f.PredictIntervals(x, 0.9, stats.Weights(weights)))
		for i, got := range all {
			want := testkit.Must(f.PredictInterval(x.Row(i), 0.9, weights[i]))
			figures := append(predictionFigures(got), values[i])
			for k, figure := range append(predictionFigures(want), want.Value) {
				size := math.Abs(want.Value)
				if k == 1 {
					size = want.StdErr
				} else if width := want.Upper - want.Lower; width > size {
					size = width
				}
				if !(math.Abs(figures[k]-figure) <= 1e-13*size) && fmt.Sprint(figures[k]) != fmt.Sprint(figure) {
					t.Fatalf("%s, row %d: got %v and %v, and alone %v", name, i, got, values[i], want)
				}
			}
		}
	}
}

// withStrangers returns 75 rows of x, of which every so many is far out, broken, zero or a gap.
func withStrangers(x *mat.Dense, every int) *mat.Dense {
	rows, cols := x.Dims()
	return testkit.Build(75, cols, func(i, j int) float64 {
		factor := 1.0
		if i%every == 0 {
			factor = []float64{1e9, 1 + 1e-3*indicatorOf(j == 1), 0, math.Sqrt(1 - 2*indicatorOf(j == i%cols)), -1}[i/every%5]
		}
		return factor * x.At(i%rows, j)
	})
}

func TestBatchAgreesWithItsRows(t *testing.T) {
	for seed := range testkit.Trials(240) {
		p := testkit.HardProblem(seed)
		rows, _ := p.X.Dims()
		opts, weight := []stats.Option{stats.Weights(p.Weights)}, 1.0
		if p.Weights != nil {
			weight = p.Weights[0]
		}
		if seed%5 == 0 {
			opts = append(opts, stats.NoIntercept())
		}
		if seed%7 < 2 && rows > 40 {
			opts = append(opts, stats.Covariance([]stats.CovarianceType{stats.HC3, stats.Cluster(idsModulo(rows, 31))}[seed%7]))
		}
		f := testkit.Must(stats.OLS(p.X, p.Y, opts...))
		for _, every := range []int{1, 3, 18} {
			checkBatch(t, p.Name, f, withStrangers(p.X, every), weight)
		}
	}
	for i, c := range fitsToStore() {
		checkBatch(t, fmt.Sprint("stored case ", i), c.fit, withStrangers(c.rows, 7), 1)
	}
}

func TestBatchOfEachKind(t *testing.T) {
	for _, kind := range designsToPredict {
		for _, cols := range []int{1, 13, 8 + testkit.Trials(64)} {
			x, f := designToPredict(kind, 333, cols)
			checkBatch(t, fmt.Sprint(kind, ", columns: ", cols), f, x, 1)
			checkBatch(t, fmt.Sprint(kind, " with strangers, columns: ", cols), f, withStrangers(x, 5), 0)
		}
	}
}

// A row that breaks a relation needs its coordinates, in a block that may be tall.
func TestBatchOfManyRowsWithRelations(t *testing.T) {
	for _, aliased := range []int{1, 3, 5} {
		for _, offset := range []float64{0, 1.8e12} {
			random := testkit.Random(aliased)
			x := testkit.Build(testkit.Trials(9000)+500, 2+aliased, func(_, _ int) float64 { return float64(random.IntN(99)) })
			rows, cols := x.Dims()
			for i := range rows {
				x.Set(i, cols-1, offset+x.At(i, cols-1))
				for j := 1; j <= aliased; j++ {
					x.Set(i, j, 7+float64(j)*x.At(i, 0))
				}
			}
			f := testkit.Must(stats.OLS(x, testkit.Normals(random, rows), stats.Covariance(stats.HC1)))
			for i := 0; i < rows; i += 11 {
				x.Set(i, i%cols, []float64{math.NaN(), 0.5}[i%2])
			}
			checkBatch(t, fmt.Sprint("aliased: ", aliased, ", offset ", offset), f, x, 1)
		}
	}
}

func TestBatchOfAPolynomial(t *testing.T) {
	for degree := range 19 {
		random := testkit.Random(degree)
		x, y := testkit.Normals(random, 90), testkit.Normals(random, 90)
		for i, v := range x {
			x[i], y[i] = []float64{v, 1.8e12 + 1e6*v, 1e-12 * v, math.Round(v)}[degree%4], math.Sin(v)+y[i]/1e6
		}
		f := testkit.Must(stats.Polynomial(x, y, degree))
		checkBatch(t, fmt.Sprint("degree ", degree), f, columnOf(x), 1)
		checkBatch(t, fmt.Sprint("degree ", degree, " with strangers"), f, withStrangers(columnOf(x), 6), 1)
	}
}

func TestBatchKeepsItsBits(t *testing.T) {
	for _, kind := range []string{"precise", "robust", "timestamps", "collinear", "trap"} {
		x, f := designToPredict(kind, testkit.Trials(60_001), 21)
		predict := func(f *stats.Fit, threads int) []float64 {
			return append(predictionFigures(testkit.Must(f.PredictIntervals(x, 0.9, stats.Threads(threads)))...), testkit.Must(f.PredictRows(x, stats.Threads(threads)))...)
		}
		testkit.SameForAnyThreads(t, func(threads int) []float64 { return predict(f, threads) })
		var loaded stats.Fit
		if err := json.Unmarshal(testkit.Must(json.Marshal(f)), &loaded); err != nil || !slices.Equal(predict(&loaded, 0), predict(f, 0)) {
			t.Errorf("%s: the loaded fit differs: %v", kind, err)
		}
	}
}

func TestBatchFindsTheFirstInfinity(t *testing.T) {
	for _, kind := range designsToPredict {
		for _, row := range []int{0, 301, 332} {
			x, f := designToPredict(kind, 333, 5)
			for i := 0; i < row; i += 3 { // so many that they are not looked at one by one
				x.Set(i, i%5, math.NaN())
			}
			x.Set(332, 4, math.Inf(1))
			x.Set(row, 0, math.NaN())
			x.Set(row, 4, math.Inf(-1))
			_, ofRows := f.PredictRows(x)
			_, ofIntervals := f.PredictIntervals(x.T().Clone().T(), 0.9)
			_, ofColumns := f.PredictRows(testkit.Guarded(x, true))
			for _, err := range []error{ofRows, ofIntervals, ofColumns} {
				if bad := new(mat.ValueError); !errors.As(err, &bad) || bad.Row != row || bad.Column != 4 {
					t.Errorf("%s, row %d: got %v", kind, row, err)
				}
			}
		}
	}
}
