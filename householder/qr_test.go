package householder_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
)

func identity(n int) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, i, 1)
	}
	return a
}

// ratio is LAPACK's test ratio ‖got − want‖₁ / (m·‖want‖₁·ε), taken column by
// column so that small columns count too. It must stay under 30.
func ratio(t *testing.T, what string, m int, got, want *mat.Dense) {
	t.Helper()
	rows, cols := want.Dims()
	for j := range cols {
		var miss, size float64
		for i := range rows {
			miss += math.Abs(got.At(i, j) - want.At(i, j))
			size += math.Abs(want.At(i, j))
		}
		if r := miss / size / float64(m) / 0x1p-53; miss != 0 && !(r < 30) {
			t.Fatalf("%s: ratio %g in column %d", what, r, j)
		}
	}
}

// kinds turn a normal matrix into harder ones.
var kinds = map[string]func(a *mat.Dense, i, j int) float64{
	"normal":     func(a *mat.Dense, i, j int) float64 { return a.At(i, j) },
	"hilbert":    func(_ *mat.Dense, i, j int) float64 { return 1 / float64(i+j+1) },
	"rank three": func(a *mat.Dense, i, j int) float64 { return a.At(i, j%3) },
	"ones":       func(_ *mat.Dense, _, _ int) float64 { return 1 },
	"zeros":      func(_ *mat.Dense, _, _ int) float64 { return 0 },
	"sparse":     func(a *mat.Dense, i, j int) float64 { return math.Trunc(a.At(i, j) / 2.5) },
	"graded":     func(a *mat.Dense, i, j int) float64 { return math.Ldexp(a.At(i, j), -i%700) },
	"extreme":    func(a *mat.Dense, i, j int) float64 { return math.Ldexp(a.At(i, j), []int{-900, 0, 900}[j%3]) },
	"tiny":       func(a *mat.Dense, i, j int) float64 { return a.At(i, j) * 1e-170 },
}

func TestFactorRatios(t *testing.T) {
	shapes := [][2]int{{1, 1}, {1, 6}, {6, 1}, {3, 3}, {5, 4}, {17, 17}, {16, 33}, {67, 13}, {801, 7}, {530, 101}}
	if !testing.Short() {
		shapes = append(shapes, [2]int{301, 301}, [2]int{270, 410}, [2]int{700, 290})
	}
	random := testkit.Random(1)
	for _, shape := range shapes {
		for name, kind := range kinds {
			m, n := shape[0], shape[1]
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				normal := testkit.Matrix(testkit.Random(m+n), m, n)
				a := testkit.Guarded(testkit.Build(m, n, func(i, j int) float64 { return kind(normal, i, j) }), n%2 == 0)
				before := testkit.Elements(a)
				f := testkit.Must(householder.Factor(a))
				q, r, k := f.Q(), f.R(), min(m, n)
				for i := range k {
					if slices.ContainsFunc(r.Row(i)[:i], func(v float64) bool { return v != 0 }) {
						t.Fatalf("row %d of R is not triangular", i)
					}
				}
				ratio(t, "QR = A", m, mat.Mul(q, r), a)
				ratio(t, "QᵀQ = I", m, mat.Mul(q.T(), q), identity(k))
				padded := mat.NewDense(m, n, nil)
				padded.Slice(0, k, 0, n).Copy(r)
				ratio(t, "QᵀA = R", m*m, testkit.Must(f.MulQT(a)), padded)
				b := testkit.Matrix(random, m, 5)
				ratio(t, "QQᵀB = B", m, testkit.Must(f.MulQ(testkit.Must(f.MulQT(b)))), b)
				testkit.AllClose(t, "input", testkit.Elements(a), before, 0)
			})
		}
	}
}

func TestSolveAndInverse(t *testing.T) {
	random := testkit.Random(2)
	for _, shape := range [][2]int{{1, 1}, {9, 9}, {400, 37}} {
		m, n := shape[0], shape[1]
		a, x := testkit.Matrix(random, m, n), testkit.Matrix(random, n, 3)
		f := testkit.Must(householder.Factor(a))
		ratio(t, "Ax = b", m, mat.Mul(a, testkit.Must(f.Solve(mat.Mul(a, x)))), mat.Mul(a, x))
		ratio(t, "A·A⁺·A = A", m*n, mat.Mul(a, mat.Mul(testkit.Must(f.Inverse()), a)), a)
	}
}

// Powers of two change no digit, so each result is that of the unscaled problem.
func TestEdgesOfTheRange(t *testing.T) {
	scaled := func(a *mat.Dense, exp func(i, j int) int) *mat.Dense {
		rows, cols := a.Dims()
		return testkit.Build(rows, cols, func(i, j int) float64 { return math.Ldexp(a.At(i, j), exp(i, j)) })
	}
	check := func(what string, got *mat.Dense, err error, want *mat.Dense) {
		t.Helper()
		if slices.ContainsFunc(testkit.Elements(want), func(v float64) bool { return math.IsInf(v, 0) }) {
			if !errors.Is(err, mat.ErrNotFinite) {
				t.Fatalf("%s overflows, but the error is %v", what, err)
			}
			return
		}
		testkit.AllClose(t, what, testkit.Elements(testkit.Must(got, err)), testkit.Elements(want), 1e-11)
	}
	for seed := range testkit.Trials(400) {
		random := testkit.Random(seed)
		n := 1 + random.IntN(5)
		m, exps := n+5+random.IntN(20), make([]int, n+1)
		for j := range exps {
			exps[j] = []int{-1074, -1030, -500, 0, 500, 1014}[random.IntN(6)]
		}
		whole := func(_, _ int) float64 { return float64(random.IntN(2001) - 1000) }
		a, b := testkit.Build(m, n, whole), testkit.Build(m, 1, whole)
		ofA, ofB := func(_, j int) int { return exps[j] }, func(_, _ int) int { return exps[n] }
		plain, f := testkit.Must(householder.Factor(a)), testkit.Must(householder.Factor(scaled(a, ofA)))
		testkit.AllClose(t, "R", testkit.Elements(f.R()), testkit.Elements(scaled(plain.R(), ofA)), 1e-11)
		exact := mat.NewDense(n, 1, testkit.Exact(a, b.Col(0), nil).Coef)
		got, err := f.Solve(scaled(b, ofB))
		check("the solution", got, err, scaled(exact, func(i, _ int) int { return exps[n] - exps[i] }))
		got, err = f.Inverse()
		check("the inverse", got, err, scaled(testkit.Must(plain.Inverse()), func(i, _ int) int { return -exps[i] }))
		got, err = f.MulQ(scaled(b, ofB))
		check("Q·b", got, err, scaled(testkit.Must(plain.MulQ(b)), ofB))
		got, err = f.MulQT(scaled(b, ofB))
		check("Qᵀ·b", got, err, scaled(testkit.Must(plain.MulQT(b)), ofB))
	}
	f := testkit.Must(householder.Factor(mat.NewDense(2, 1, []float64{1.5e308, 1.5e308})))
	testkit.Close(t, "x", testkit.Must(f.Solve(mat.NewDense(2, 1, []float64{1e308, 1e308}))).At(0, 0), 2.0/3, 1e-15)
}

func TestSingularIsRefused(t *testing.T) {
	for _, a := range []*mat.Dense{
		mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}),
		mat.NewDense(2, 3, []float64{1, 0, 0, 0, 1, 0}),
	} {
		if _, err := testkit.Must(householder.Factor(a)).Inverse(); !errors.Is(err, mat.ErrSingular) {
			t.Errorf("inverse of\n%v\ngave %v", a, err)
		}
	}
}

func TestBadValuesAreLocated(t *testing.T) {
	random := testkit.Random(3)
	for trial := range 60 {
		m, n := 1+random.IntN(20*(1+trial%2*30)), 1+random.IntN(11)
		a, i, j := testkit.Matrix(random, m, n), random.IntN(m), random.IntN(n)
		good := testkit.Must(householder.Factor(a))
		a.Set(i, j, []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[trial%3])
		_, factorErr := householder.Factor(a)
		_, mulErr := good.MulQT(a)
		for _, err := range []error{factorErr, mulErr, householder.NewTriangle(n).Fold(a)} {
			var where *mat.ValueError
			if !errors.Is(err, mat.ErrNotFinite) || !errors.As(err, &where) || where.Row != i || where.Column != j {
				t.Fatalf("(%d, %d) of %d × %d: %v", i, j, m, n, err)
			}
		}
	}
}

func TestTriangleMatchesGram(t *testing.T) {
	random := testkit.Random(4)
	for _, shape := range [][2]int{{3, 5}, {40, 9}, {9001, 6}, {700, 300}, {4500, 35}} {
		for _, exponent := range []int{0, 600, -600} {
			m, n := shape[0], shape[1]
			if testing.Short() && n > 100 && exponent != 0 {
				continue
			}
			plain := testkit.Matrix(random, m, n)
			scale := func(a *mat.Dense, sign int) *mat.Dense {
				rows, _ := a.Dims()
				return testkit.Build(rows, n, func(i, j int) float64 { return math.Ldexp(a.At(i, j), sign*exponent*(j%2)) })
			}
			a, triangle := scale(plain, 1), householder.NewTriangle(n)
			for lo := 0; lo < m; {
				hi := min(m, lo+1+random.IntN(2*m/3))
				if err := triangle.Fold(a.Slice(lo, hi, 0, n)); err != nil {
					t.Fatal(err)
				}
				lo = hi
			}
			r := scale(triangle.R(), -1)
			ratio(t, fmt.Sprint("RᵀR = AᵀA ", shape, exponent), n, mat.Mul(r.T(), r), mat.Mul(plain.T(), plain))
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	a := testkit.Matrix(testkit.Random(5), 2300, 105)
	b := a.Slice(0, 2300, 0, 30)
	testkit.SameForAnyThreads(t, func(threads int) []float64 {
		f, triangle := testkit.Must(householder.Factor(a, mat.Threads(threads))), householder.NewTriangle(105)
		if err := triangle.Fold(a, mat.Threads(threads)); err != nil {
			t.Fatal(err)
		}
		return slices.Concat(testkit.Elements(f.R()), testkit.Elements(f.Q()), testkit.Elements(testkit.Must(f.MulQT(b))),
			testkit.Elements(testkit.Must(f.MulQ(b))), testkit.Elements(triangle.R()))
	})
}

func TestUnderLesserKernels(t *testing.T) { testkit.UnderLesserKernels(t, "Ratios|Gram") }

func ExampleFactor() {
	a := mat.NewDense(3, 2, []float64{1, 1, 1, 2, 1, 3})
	qr, err := householder.Factor(a)
	if err != nil {
		panic(err)
	}
	line, err := qr.Solve(mat.NewDense(3, 1, []float64{1, 2, 2}))
	if err != nil {
		panic(err)
	}
	fmt.Println(mat.Mul(qr.Q(), qr.R()))
	fmt.Println(line.T())
	// Output:
	// [1  1]
	// [1  2]
	// [1  3]
	// [0.666667  0.5]
}
