package mat_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

func TestNewDenseStridedReversesRaw(t *testing.T) {
	random := testkit.Random(1)
	for rows := range 5 {
		for cols := range 5 {
			view := testkit.Matrix(random, rows, cols)
			for _, a := range []*mat.Dense{view, view.T(), view.Clone(), view.Clone().T()} {
				m, n := a.Dims()
				data, rowStride, colStride := a.Raw()
				back := mat.NewDenseStrided(m, n, data, rowStride, colStride)
				if m*n > 0 {
					back.Set(m-1, n-1, 7) // in a too
				}
				testkit.AllClose(t, "elements", testkit.Elements(back), testkit.Elements(a), 0)
			}
		}
	}
}

func TestNewDenseStridedRefusesWhatDoesNotFit(t *testing.T) {
	for _, c := range [][4]int{{2, 2, 4, 2}, {2, 3, 2, 1}, {3, 2, 1, 2}, {3, 3, 5, 1}, {2, 2, -2, 1}, {2, 2, 0, 1}, {-1, 2, 2, 1}, {3, 1, math.MaxInt, 1}} {
		func() {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Errorf("shape and strides %v were not refused", c)
				}
			}()
			mat.NewDenseStrided(c[0], c[1], make([]float64, 12), c[2], c[3])
		}()
	}
}

func ExampleNewDenseStrided() {
	table := []float64{ // an id, then two measurements
		101, 1, 2,
		102, 3, 4,
	}
	fmt.Println(mat.NewDenseStrided(2, 2, table[1:], 3, 1))
	// Output:
	// [1  2]
	// [3  4]
}
