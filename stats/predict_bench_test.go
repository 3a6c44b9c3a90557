package stats_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// designsToPredict are the kinds of columns that take different routes through a batch.
var designsToPredict = []string{"plain", "precise", "robust", "timestamps", "correlated", "collinear", "pair", "trap", "gaps"}

// designToPredict returns such columns, row-major, and a fit to the first of their rows.
func designToPredict(kind string, rows, cols int) (*mat.Dense, *stats.Fit) {
	random := testkit.Random(cols)
	common, noise, option := testkit.Normals(random, rows), 1.0, stats.Option{}
	x := testkit.Build(rows, cols, func(i, j int) float64 {
		switch v := random.NormFloat64(); {
		case kind == "timestamps" && j == 0:
			return 1.8e12 + float64(i)
		case kind == "correlated":
			return 3 + common[i] + v/10
		case kind == "collinear", kind == "pair" && j < 2:
			return common[i] + v/1e6
		case kind == "trap":
			return indicatorOf(i%cols == j)
		case kind == "gaps" && j == i%cols && v > 1.3:
			return math.NaN()
		default:
			return v
		}
	})
	switch kind {
	case "precise":
		noise = 1e-4
	case "robust":
		option = stats.Covariance(stats.HC1)
	}
	seen := x.Slice(0, min(rows, 2000+3*cols), 0, cols)
	y := mat.MulVec(seen, testkit.Normals(random, cols))
	for i := range y {
		y[i] += noise * random.NormFloat64()
	}
	return x, testkit.Must(stats.OLS(seen, y, option))
}

func benchmarkPrediction(b *testing.B, f *stats.Fit, x *mat.Dense) {
	for order, x := range []*mat.Dense{x, x.T().Clone().T()} {
		b.Run([]string{"rows", "columns"}[order]+"/PredictRows", func(b *testing.B) {
			for b.Loop() {
				testkit.Must(f.PredictRows(x))
			}
		})
		b.Run([]string{"rows", "columns"}[order]+"/PredictIntervals", func(b *testing.B) {
			for b.Loop() {
				testkit.Must(f.PredictIntervals(x, 0.95))
			}
		})
	}
}

func BenchmarkPrediction(b *testing.B) {
	for _, shape := range [][2]int{{200_000, 20}, {10_000, 500}, {20_011, 97}, {1_000_000, 3}, {41, 7}} {
		for _, kind := range designsToPredict {
			b.Run(fmt.Sprintf("%dx%d/%s", shape[0], shape[1], kind), func(b *testing.B) {
				x, f := designToPredict(kind, shape[0], shape[1])
				benchmarkPrediction(b, f, x)
			})
		}
	}
	for _, degree := range []int{3, 12} {
		b.Run(fmt.Sprint("200000x1/degree", degree), func(b *testing.B) {
			x, y := testkit.Normals(testkit.Random(1), 200_000), testkit.Normals(testkit.Random(2), 200_000)
			benchmarkPrediction(b, testkit.Must(stats.Polynomial(x, y, degree)), mat.NewDense(len(x), 1, x))
		})
	}
}
