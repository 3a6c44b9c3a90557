package lsq_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func BenchmarkSolveMany(b *testing.B) {
	for _, shape := range [][3]int{{1000, 5, 3000}, {10000, 100, 1000}, {100, 3, 100000}, {10000, 20, 2}, {10000, 20, 10}, {10000, 20, 50}, {200000, 5, 50}} {
		for _, kind := range []string{"loose", "close", "ones", "correlated"} {
			for _, order := range []string{"rows", "columns"} {
				n, p, responses := shape[0], shape[1], shape[2]
				b.Run(fmt.Sprintf("%dx%dx%d/%s/%s", n, p, responses, kind, order), func(b *testing.B) {
					random := testkit.Random(1)
					x, y := testkit.Matrix(random, n, p), mat.NewDense(n, responses, testkit.Normals(random, n*responses))
					if order == "columns" {
						y = mat.NewDense(responses, n, testkit.Elements(y)).T()
					}
					for i := 0; i < n && kind == "ones"; i++ {
						x.Set(i, 0, 1)
					}
					for i := 0; i < n && kind == "correlated"; i++ {
						for j := 1; j < p; j++ {
							x.Set(i, j, 0.95*x.At(i, j-1)+0.31*x.At(i, j))
						}
					}
					explained := map[bool]float64{false: 1, true: 999}[kind == "close"] // for each part of noise
					y.AddMul(math.Sqrt(explained/float64(p)), x, testkit.Matrix(random, p, responses))
					for b.Loop() {
						testkit.Must(lsq.SolveMany(x, y, lsq.Threads(1)))
					}
				})
			}
		}
	}
}
