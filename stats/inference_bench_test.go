package stats_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// Each time includes the fit, except those of prediction.
func BenchmarkInference(b *testing.B) {
	for _, shape := range [][2]int{{301, 3}, {1_000_000, 10}, {20_011, 97}} {
		rows, cols := shape[0], shape[1]
		random := testkit.Random(1)
		x, y := mat.NewDense(rows, cols, testkit.Normals(random, rows*cols)), testkit.Normals(random, rows)
		run := func(name string, job func()) {
			b.Run(fmt.Sprintf("%dx%d/%s", rows, cols, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					job()
				}
			})
		}
		covariances := everyCovariance(50, idsModulo(rows, 211))
		for _, name := range slices.Sorted(maps.Keys(covariances)) {
			run(name, func() { testkit.Must(stats.OLS(x, y, stats.Covariance(covariances[name]))) })
		}
		run("Diagnose", func() { testkit.Must(stats.Diagnose(x, y)) })
		f, row := testkit.Must(stats.OLS(x, y)), x.Row(0)
		run("Predict", func() { testkit.Must(f.Predict(row)) })
		run("PredictInterval", func() { testkit.Must(f.PredictInterval(row, 0.95, 1)) })
		run("PredictRows", func() { testkit.Must(f.PredictRows(x)) })
		run("PredictIntervals", func() { testkit.Must(f.PredictIntervals(x, 0.95)) })
	}
}
