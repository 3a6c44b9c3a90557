package householder_test

import (
	"fmt"
	"testing"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

// BenchmarkQR times each method on one thread, with 1 and 50 right sides.
func BenchmarkQR(b *testing.B) {
	for _, shape := range [][2]int{{200_000, 20}, {10_000, 200}, {1000, 1000}, {300, 2000}, {100, 10}} {
		m, n, random := shape[0], shape[1], testkit.Random(1)
		normals := func(cols int) *mat.Dense { return mat.NewDenseColMajor(m, cols, testkit.Normals(random, m*cols)) }
		f := testkit.Must(householder.Factor(normals(n), mat.Threads(1)))
		run := func(name string, method func() (*mat.Dense, error)) {
			b.Run(fmt.Sprintf("%dx%d/%s", m, n, name), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(method())
				}
			})
		}
		run("Q", func() (*mat.Dense, error) { return f.Q(), nil })
		if m >= n {
			run("Inverse", f.Inverse)
		}
		for _, cols := range []int{1, 50} {
			right := normals(cols)
			run(fmt.Sprint("MulQ/", cols), func() (*mat.Dense, error) { return f.MulQ(right) })
			run(fmt.Sprint("MulQT/", cols), func() (*mat.Dense, error) { return f.MulQT(right) })
			if m >= n {
				run(fmt.Sprint("Solve/", cols), func() (*mat.Dense, error) { return f.Solve(right) })
			}
		}
	}
}
