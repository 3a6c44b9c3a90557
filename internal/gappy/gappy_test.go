package gappy

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

// On small integers every order of summation is exact, so plain loops give the same bits.
func TestSumsAreThoseOfPlainLoops(t *testing.T) {
	const rows, cols, k = 33*asm.SetRows + 37, 11, 9
	random := testkit.Random(1)
	table := Table{Data: make([]float64, Tiles(rows)*asm.SetRows*scratch.Padded(k)), Vectors: k, Stride: scratch.Padded(k)}
	vectors := mat.NewDenseStrided(rows, k, table.Data, table.Stride, 1)
	vectors.Copy(testkit.Build(rows, k, func(int, int) float64 { return float64(random.IntN(9) - 4) }))
	x := testkit.Build(rows, cols, func(_, j int) float64 {
		if random.IntN(cols) < j { // none in the first column
			return math.NaN()
		}
		return float64(random.IntN(50))
	})
	roots, shift := vectors.Col(0), vectors.Row(1)
	shift = append(shift, 3, 4)
	for _, colMajor := range []bool{false, true} {
		x, present, sums := testkit.Guarded(x, colMajor), NewMap(rows, cols), make([]float64, cols*Sums(k))
		SumStrips(parallel.Chunks(cols, asm.Lanes, asm.Lanes), parallel.Chunks(rows, 1024, asm.SetRows), 2, Sums(k),
			func(sums []float64, b Block) { Project(sums, present, x, vectors, roots, shift, b) },
			func(total []float64, left, right, _ int) { copy(sums[left*Sums(k):right*Sums(k)], total) })
		for j := range cols {
			var want [4]float64 // the squares, a product, and an element of the Gram matrix in the gaps and elsewhere
			for i, v := range x.Col(j) {
				if e, product := roots[i]*(v-shift[j]), vectors.At(i, 2)*vectors.At(i, k-1); math.IsNaN(v) {
					want[2] += product
				} else {
					want[0], want[1], want[3] = want[0]+e*e, want[1]+e*vectors.At(i, j%k), want[3]+product
				}
			}
			gram := func(in bool) float64 {
				g := make([]float64, table.Stride*table.Stride)
				table.AddGram(g, table.Stride, Rows{present[0], present[j], in}, new(asm.RowList))
				return g[2*table.Stride+k-1]
			}
			own := sums[j*Sums(k):]
			if got := [4]float64{own[0], Product(own, j%k), gram(false), gram(true)}; got != want {
				t.Errorf("column %d, column-major %v: got %v, want %v", j, colMajor, got, want)
			}
		}
	}
}
