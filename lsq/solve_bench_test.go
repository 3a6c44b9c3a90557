package lsq_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func BenchmarkSolve(b *testing.B) {
	for _, shape := range [][2]int{{300, 3}, {1000, 10}, {10000, 20}, {1000000, 10}, {100000, 50}, {100000, 200}, {10000, 500}, {2000, 2000}} {
		n, p := shape[0], shape[1]
		for order, view := range map[string]func(int, int, []float64) *mat.Dense{"rows": mat.NewDense, "columns": mat.NewDenseColMajor} {
			b.Run(fmt.Sprintf("%dx%d/%s", n, p, order), func(b *testing.B) {
				random := testkit.Random(1)
				x, y := view(n, p, testkit.Normals(random, n*p)), testkit.Normals(random, n)
				for b.Loop() {
					testkit.Must(lsq.Solve(x, y))
				}
			})
		}
	}
}

// BenchmarkMinNorm has wide problems, and tall ones with three aliased columns. Columns
// of mixed scales call for pivoting.
func BenchmarkMinNorm(b *testing.B) {
	for _, shape := range [][2]int{{1000, 2000}, {100, 1000}, {10, 10000}, {100000, 50}, {10000, 500}} {
		for _, decades := range []float64{0, 12} {
			n, p := shape[0], shape[1]
			b.Run(fmt.Sprintf("%dx%d/decades=%v", n, p, decades), func(b *testing.B) {
				random := testkit.Random(1)
				data, y := testkit.Normals(random, n*p), testkit.Normals(random, n)
				copy(data[n*(p-3):], data)
				for j := range p {
					scale := math.Pow(10, decades*random.Float64())
					for i := range n {
						data[j*n+i] *= scale
					}
				}
				for b.Loop() {
					testkit.Must(lsq.Solve(mat.NewDenseColMajor(n, p, data), y, lsq.MinNorm(), lsq.Threads(1)))
				}
			})
		}
	}
}
