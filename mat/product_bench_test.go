package mat_test

import (
	"fmt"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

func BenchmarkMulVec(b *testing.B) {
	for _, shape := range [][2]int{{13, 5}, {200_000, 20}, {1_000_000, 3}, {20_011, 97}, {10_000, 500}, {21, 100_000}} {
		rows, cols := shape[0], shape[1]
		data, x := testkit.Normals(testkit.Random(1), rows*cols), testkit.Normals(testkit.Random(2), cols)
		for order, a := range []*mat.Dense{mat.NewDense(rows, cols, data), mat.NewDenseColMajor(rows, cols, data)} {
			b.Run(fmt.Sprintf("%dx%d/%s", rows, cols, []string{"rows", "columns"}[order]), func(b *testing.B) {
				for b.Loop() {
					mat.MulVec(a, x)
				}
			})
		}
	}
}
