package mat_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

func TestViewsShareMemory(t *testing.T) {
	data := []float64{1, 2, 3, 4, 5, 6}
	view := mat.NewDense(2, 3, data).T().Slice(1, 3, 1, 2)
	view.Set(1, 0, 60)
	if got := view.Col(0); !slices.Equal(got, []float64{5, 60}) || data[5] != 60 {
		t.Errorf("view holds %v over %v", got, data)
	}
	if got := mat.NewDenseColMajor(2, 3, data).Row(1); !slices.Equal(got, []float64{2, 4, 60}) {
		t.Errorf("row 1 is %v", got)
	}
}

func TestRaggedRowsAreAnError(t *testing.T) {
	_, err := mat.FromColumns([]float64{1, 2}, []float64{3})
	if !errors.Is(err, mat.ErrShape) || err.Error() != "sizes do not match: column 1 has 1 values, but column 0 has 2" {
		t.Errorf("got %v", err)
	}
}

func TestSlipsPanic(t *testing.T) {
	a := mat.NewDense(3, 4, nil).Slice(0, 2, 0, 3)
	for name, slip := range map[string]func(){
		"At":       func() { a.At(0, 3) },
		"Set":      func() { a.Set(-1, 0, 1) },
		"Slice":    func() { a.Slice(0, 3, 0, 1) },
		"Mul":      func() { mat.Mul(a, a) },
		"MulVec":   func() { mat.MulVec(a, nil) },
		"Copy":     func() { a.Copy(a.T()) },
		"NewDense": func() { mat.NewDense(2, 2, []float64{1}) },
		"overflow": func() { mat.NewDense(math.MaxInt/2+1, 4, []float64{}) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s did not panic", name)
				}
			}()
			slip()
		}()
	}
}

// Small integers make every order of summation exact.
func integers(seed, rows, cols int) *mat.Dense {
	random := testkit.Random(seed)
	a := testkit.Build(rows, cols, func(_, _ int) float64 { return float64(random.IntN(19) - 9) })
	return testkit.Guarded(a, random.IntN(2) == 0)
}

func TestProductsAreExactOnIntegers(t *testing.T) {
	shapes := [][3]int{{0, 3, 2}, {3, 2, 0}, {1, 1, 5000}, {9, 7, 4500}, {300, 1, 70}, {1, 300, 70}, {2100, 2, 3}, {41, 270, 300}, {260, 260, 61}}
	random := testkit.Random(1)
	for range 150 {
		shapes = append(shapes, [3]int{1 + random.IntN(45), 1 + random.IntN(15), 1 + random.IntN(40)})
	}
	for seed, s := range slices.Concat(shapes, shapes[:7], shapes[:7]) {
		a, b, c := integers(3*seed, s[0], s[2]), integers(3*seed+1, s[2], s[1]), integers(3*seed+2, s[0], s[1])
		product := testkit.Build(s[0], s[1], func(i, j int) (sum float64) {
			for k := range s[2] {
				sum += a.At(i, k) * b.At(k, j)
			}
			return sum
		})
		updated := testkit.Build(s[0], s[1], func(i, j int) float64 { return c.At(i, j) - 2*product.At(i, j) })
		c.AddMul(-2, a, b)
		if !slices.Equal(testkit.Elements(mat.Mul(a, b)), testkit.Elements(product)) ||
			!slices.Equal(testkit.Elements(c), testkit.Elements(updated)) ||
			!slices.Equal(mat.MulVec(a, b.Col(0)), product.Col(0)) {
			t.Errorf("wrong product for shape %v, seed %d", s, seed)
		}
	}
}

func TestProductIgnoresThreads(t *testing.T) {
	random := testkit.Random(2)
	for _, s := range [][3]int{{257, 301, 130}, {23, 17, 20000}, {30001, 1, 33}} {
		a, b := testkit.Matrix(random, s[0], s[2]), testkit.Matrix(random, s[2], s[1])
		testkit.SameForAnyThreads(t, func(n int) []float64 { return testkit.Elements(mat.Mul(a, b, mat.Threads(n))) })
	}
}

func TestGramIgnoresThreads(t *testing.T) {
	for _, s := range [][2]int{{20001, 21}, {300, 389}} {
		x := testkit.Matrix(testkit.Random(3), s[0], s[1])
		testkit.SameForAnyThreads(t, func(n int) []float64 { return testkit.Elements(mat.Mul(x.T(), x, mat.Threads(n))) })
	}
}

func TestTriangularSolves(t *testing.T) {
	for seed, n := range []int{1, 2, 16, 17, 33, 70} {
		full, x := integers(seed, n, n), integers(seed+10, n, 1+seed)
		triangle := func(below float64) *mat.Dense {
			return testkit.Build(n, n, func(i, j int) float64 {
				switch {
				case i > j:
					return below
				case i == j:
					return 4
				}
				return full.At(i, j)
			})
		}
		u, stored := triangle(0), triangle(math.NaN())
		upper, err1 := mat.SolveUpper(stored, mat.Mul(u, x))
		lower, err2 := mat.SolveLower(stored.T(), mat.Mul(u.T(), x))
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		testkit.AllClose(t, "upper", testkit.Elements(upper), testkit.Elements(x), 0)
		testkit.AllClose(t, "lower", testkit.Elements(lower), testkit.Elements(x), 0)
	}
	if _, err := mat.SolveUpper(mat.NewDense(2, 2, []float64{1, 1, 1, 0}), mat.NewDense(2, 1, nil)); !errors.Is(err, mat.ErrSingular) {
		t.Errorf("zero diagonal gave %v", err)
	}
}

func TestGramMatchesThePlainProduct(t *testing.T) {
	for seed, s := range [][2]int{{1, 1}, {9, 1}, {1, 9}, {70, 13}, {70, 13}, {5000, 43}, {4200, 8}, {90, 300}, {300, 270}, {40, 403}, {9001, 3}} {
		x := integers(seed, s[0], s[1])
		testkit.AllClose(t, "XᵀX", testkit.Elements(mat.Mul(x.T(), x)), testkit.Elements(mat.Mul(x.T(), x.Clone())), 0)
	}
}
