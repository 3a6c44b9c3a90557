package lsq_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func TestAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(600) {
		p := testkit.HardProblem(seed)
		if seed%2 == 0 {
			p.X = testkit.WithOnes(p.X)
		}
		before := slices.Concat(testkit.Elements(p.X), p.Y, p.Weights)
		got, want := testkit.Must(lsq.Solve(p.X, p.Y, lsq.Weights(p.Weights))), testkit.Exact(p.X, p.Y, p.Weights)
		if !slices.Equal(got.AliasedColumns, want.Aliased) || got.Rank != len(want.Coef)-len(want.Aliased) {
			t.Errorf("%s: aliased %v, want %v", p.Name, got.AliasedColumns, want.Aliased)
			continue
		}
		testkit.CheckCoef(t, p.Name, got.Coef, want, 1e-13)
		for _, j := range got.AliasedColumns {
			testkit.Close(t, "aliased coefficient", got.Coef[j], 0, 0)
		}
		if !slices.Equal(before, slices.Concat(testkit.Elements(p.X), p.Y, p.Weights)) {
			t.Fatal("the input changed")
		}
	}
}

func TestEveryWidth(t *testing.T) {
	random := testkit.Random(1)
	widths := []int{95, 97, 203}
	for p := 1; p <= 40; p++ {
		widths = append(widths, p)
	}
	for _, p := range widths {
		for _, n := range []int{p, p + 1, 2*p + 255} {
			x := testkit.Build(n, p, func(_, _ int) float64 { return float64(random.IntN(2001) - 1000) })
			want := testkit.Build(1, p, func(_, j int) float64 { return float64(j%7 + 1) }).Row(0)
			got := testkit.Must(lsq.Solve(testkit.Guarded(x, n%2 == 0), mat.MulVec(x, want)))
			testkit.AllClose(t, "coefficients", got.Coef, want, 1e-13)
		}
	}
}

func TestSolveMany(t *testing.T) {
	p := testkit.HardProblem(26)
	random := testkit.Random(2)
	y := testkit.Build(len(p.Y), 3, func(i, j int) float64 { return []float64{p.Y[i], random.NormFloat64(), 1e100 * p.X.At(i, 0)}[j] })
	for k, got := range testkit.Must(lsq.SolveMany(p.X, y)) {
		want := testkit.Exact(p.X, y.Col(k), nil)
		testkit.CheckCoef(t, p.Name, got.Coef, want, 1e-13)
		if k == 1 {
			testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm, 1e-12)
		}
	}
}

// With X = B·C of full-rank factors, the shortest solution is Cᵀ(CCᵀ)⁻¹·B⁺y.
func TestMinNorm(t *testing.T) {
	for seed := range testkit.Trials(80) {
		random := testkit.Random(seed)
		rank := 1 + random.IntN(6)
		n, p := rank+random.IntN(2)*random.IntN(300), rank+1+random.IntN(20)
		whole := func(_, _ int) float64 { return float64(random.IntN(41) - 20) }
		b, c, y := testkit.Build(n, rank, whole), testkit.Build(rank, p, whole), testkit.Normals(random, n)
		for i := range n * (seed % 2) { // an anchor
			b.Set(i, 0, 1)
			for k := range rank {
				c.Set(k, 0, float64(1-min(k, 1)))
			}
		}
		want := mat.MulVec(c.T(), testkit.Exact(mat.Mul(c, c.T()), testkit.Exact(b, y, nil).Coef, nil).Coef)
		got := testkit.Must(lsq.Solve(mat.Mul(b, c), y, lsq.MinNorm()))
		size := max(slices.Max(want), -slices.Min(want))
		for j := range want {
			if got.Rank != rank || !(math.Abs(got.Coef[j]-want[j]) <= 1e-11*size) {
				t.Fatalf("seed %d: rank %d and %v, want %d and %v", seed, got.Rank, got.Coef, rank, want)
			}
		}
	}
}

// dummyTrap has ones, three dummies that run in long blocks, and timestamps.
func dummyTrap(first, rows, total int) (*mat.Dense, []float64) {
	x, y := mat.NewDenseColMajor(rows, 5, nil), make([]float64, rows)
	for k := range rows {
		i := first + k
		group := i / (total/3 + 1)
		x.Set(k, 0, 1)
		x.Set(k, 1+group, 1)
		x.Set(k, 4, 1.79e12+5000*float64(i))
		y[k] = float64(group) + 0.25*float64(i)
	}
	return x, y
}

func TestDummyTrapAtAnySize(t *testing.T) {
	for _, n := range []int{20, 70001, 10_000_000} {
		if testing.Short() && n > 1e6 {
			continue
		}
		x, y := dummyTrap(0, n, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := testkit.Must(lsq.Solve(x, y))
		runtime.ReadMemStats(&after)
		testkit.AllClose(t, "coefficients", got.Coef, []float64{2 - 1.79e12/20000, -2, -1, 0, 1.0 / 20000}, 1e-13)
		if bytes := after.TotalAlloc - before.TotalAlloc; !slices.Equal(got.AliasedColumns, []int{3}) || bytes > 5e6 && !testkit.Race {
			t.Errorf("%d rows: aliased %v, allocated %d bytes", n, got.AliasedColumns, bytes)
		}
	}
}

func TestBadInput(t *testing.T) {
	random := testkit.Random(3)
	for trial := range 90 {
		n, p := 1+random.IntN(3+trial*60), 1+random.IntN(6)
		x, y, w := testkit.Matrix(random, n, p), testkit.Normals(random, n), slices.Repeat([]float64{2}, n)
		want := mat.ValueError{Row: random.IntN(n), Column: -1, Value: []float64{math.Inf(1), math.Inf(-1), math.NaN()}[trial/3%3]}
		w[want.Row] = float64(trial % 2) // even a row that does not count
		switch want.Input = []string{"x", "y", "weights"}[trial%3]; want.Input {
		case "x":
			want.Column = random.IntN(p)
			x.Set(want.Row, want.Column, want.Value)
		case "y":
			y[want.Row] = want.Value
		default:
			w[want.Row] = want.Value
		}
		if trial%5 == 0 && want.Input != "weights" {
			w = nil
		}
		_, err := lsq.Solve(x, y, lsq.Weights(w))
		for _, err := range []error{err, lsq.NewAccumulator(p).Add(x, y, lsq.Weights(w))} {
			if !errors.Is(err, mat.ErrNotFinite) || err.Error() != want.Error() {
				t.Fatalf("got %v, want %v", err, &want)
			}
		}
	}
	x, y := mat.NewDense(2, 1, []float64{1e-200, 2e-200}), []float64{1, 2}
	failure := func(_ *lsq.Solution, err error) error { return err }
	for i, c := range [][2]error{
		{failure(lsq.Solve(x, nil)), mat.ErrShape},
		{failure(lsq.Solve(nil, nil)), mat.ErrTooFewRows},
		{failure(lsq.Solve(x, y, lsq.Weights(y[:1]))), mat.ErrShape},
		{failure(lsq.Solve(x, y, lsq.Weights([]float64{1, -1}))), mat.ErrNegativeWeight},
		{failure(lsq.Solve(x, y, lsq.Weights([]float64{0, 0}))), mat.ErrTooFewRows},
		{failure(lsq.Solve(x, []float64{1e200, 2e200})), mat.ErrNotFinite},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestEdgesOfTheRange(t *testing.T) {
	for _, size := range []float64{5e-324 * 1024, 1e-300, 1e300, 4e307} {
		x := mat.NewDense(3, 1, []float64{size, -2 * size, 4 * size})
		for _, w := range [][]float64{nil, {1e30, 2, 3e20}} {
			got := testkit.Must(lsq.Solve(x, []float64{size / 2, -size, 2 * size}, lsq.Weights(w)))
			testkit.Close(t, "slope", got.Coef[0], 0.5, 1e-14)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	random := testkit.Random(4)
	for _, shape := range [][2]int{{90001, 7}, {2500, 131}} {
		x := testkit.Matrix(random, shape[0], shape[1])
		coef := testkit.Normals(random, shape[1])
		coef[2] = 1e-9 // calls for refinement
		y := mat.MulVec(x, coef)
		testkit.SameForAnyThreads(t, func(n int) []float64 { return testkit.Must(lsq.Solve(x, y, lsq.Threads(n))).Coef })
	}
}

func TestConcurrentCalls(t *testing.T) {
	var group sync.WaitGroup
	for seed := range 16 {
		p := testkit.HardProblem(seed)
		want := testkit.Must(lsq.Solve(p.X, p.Y))
		for range 3 {
			group.Go(func() {
				testkit.AllClose(t, p.Name, testkit.Must(lsq.Solve(p.X, p.Y)).Coef, want.Coef, 0)
			})
		}
	}
	group.Wait()
}

func TestSmallFitsDoNotAllocate(t *testing.T) {
	if testkit.Race {
		t.Skip("the race detector empties pools")
	}
	random := testkit.Random(5)
	data, noisy, w := testkit.Normals(random, 70*4), testkit.Normals(random, 70), slices.Repeat([]float64{3}, 70)
	exact := mat.MulVec(mat.NewDense(70, 4, data), []float64{1, 1e-9, 2, 3})
	var s lsq.Solution
	allocations := testing.AllocsPerRun(50, func() {
		x := mat.NewDense(70, 4, data)
		if err := errors.Join(lsq.SolveInto(&s, x, noisy), lsq.SolveInto(&s, x, exact, lsq.Weights(w))); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestUnderLesserKernels(t *testing.T) { testkit.UnderLesserKernels(t, "Exact|Width") }

// The first columns of a smooth basis are nearly collinear, though the whole of
// it is well conditioned.
func TestMinNormOfSmoothBases(t *testing.T) {
	for _, shape := range [][2]int{{9, 45}, {26, 104}} {
		n, p := shape[0], shape[1]
		x := testkit.Build(n, p, func(i, j int) float64 { return math.Exp(-math.Pow(float64(i)-float64(j*n)/float64(p), 2) / 2) })
		y := testkit.Normals(testkit.Random(n), n)
		want := mat.MulVec(x.T(), testkit.Exact(mat.Mul(x, x.T()), y, nil).Coef)
		testkit.AllClose(t, "shortest", testkit.Must(lsq.Solve(x, y, lsq.MinNorm())).Coef, want, 1e-9)
	}
}

func TestMinNormSharesTheSlopeOfTimestamps(t *testing.T) {
	for seed, start := range []float64{1.8e9, 1.8e12} {
		noise := testkit.Normals(testkit.Random(seed), 150)
		x := testkit.Build(150, 3, func(i, j int) float64 { return []float64{1, start + 70*float64(i), 2*start + 140*float64(i)}[j] })
		y := testkit.Build(150, 1, func(i, _ int) float64 { return float64(i) + noise[i] }).Col(0)
		line := testkit.Exact(x, y, nil).Coef
		testkit.AllClose(t, "shortest", testkit.Must(lsq.Solve(x, y, lsq.MinNorm())).Coef, []float64{line[0], line[1] / 5, line[1] * 2 / 5}, 1e-13)
	}
}

// A column that is 1 in just the rows from which shifts are taken gets the worst shift.
func TestDependenceSurvivesAnUnluckyShift(t *testing.T) {
	const n = 400_000
	x, y := mat.NewDense(n, 2, nil), testkit.Normals(testkit.Random(6), n)
	for _, share := range []float64{0, 0.2917, 0.7071} {
		x.Set(int(share*n), 0, 1)
		x.Set(int(share*n), 1, 3)
	}
	if got := testkit.Must(lsq.Solve(x, y)); got.Rank != 1 {
		t.Errorf("rank %d, coefficients %v", got.Rank, got.Coef)
	}
}

func TestManyResponsesInBatches(t *testing.T) {
	random := testkit.Random(7)
	x, y := testkit.Matrix(random, 40, 3), testkit.Matrix(random, 40, 101)
	for k, got := range testkit.Must(lsq.SolveMany(x, y)) {
		testkit.CheckCoef(t, "response", got.Coef, testkit.Exact(x, y.Col(k), nil), 1e-13)
	}
	y.Set(5, 77, math.NaN())
	if _, err := lsq.SolveMany(x, y); err == nil || err.Error() != "y, row 5, column 77: value is not finite: NaN" {
		t.Errorf("got %v", err)
	}
}
