package lsq_test

import (
	"fmt"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// BenchmarkAccumulator sets streams beside Solve, on the same rows and one thread.
func BenchmarkAccumulator(b *testing.B) {
	for _, shape := range [][2]int{{100_000, 2}, {100_000, 3}, {1_000_000, 10}, {100_000, 10}, {100_000, 50}, {30_000, 200}} {
		rows, cols := shape[0], shape[1]
		random, one := testkit.Random(1), lsq.Threads(1)
		data, y := testkit.Normals(random, rows*cols), testkit.Normals(random, rows)
		x := mat.NewDense(rows, cols, data)
		run := func(name string, solve func() (*lsq.Solution, error)) {
			b.Run(fmt.Sprintf("%dx%d/%s", rows, cols, name), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(solve())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
			})
		}
		run("Solve", func() (*lsq.Solution, error) { return lsq.Solve(x, y, one) })
		for _, batch := range []int{1000, 100, 10} {
			run(fmt.Sprint("Add", batch), func() (*lsq.Solution, error) {
				acc := lsq.NewAccumulator(cols)
				for i := 0; i < rows; i += batch {
					if err := acc.Add(x.Slice(i, i+batch, 0, cols), y[i:i+batch], one); err != nil {
						return nil, err
					}
				}
				return acc.Solve(one)
			})
		}
		for name, weight := range map[string]float64{"AddRow": 1, "AddWeightedRow": 2} {
			run(name, func() (*lsq.Solution, error) {
				acc := lsq.NewAccumulator(cols)
				for i, response := range y {
					if err := acc.AddRow(data[i*cols:][:cols], response, weight); err != nil {
						return nil, err
					}
				}
				return acc.Solve(one)
			})
		}
	}
}
