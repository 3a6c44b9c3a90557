package solver_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A route says which of lsq.Solve and stats.OLS use the Gram matrix.
type route string

const (
	both      route = "both"
	solveOnly route = "Solve only"
	neither   route = "neither"
)

func takesGram(p solver.Problem, x *mat.Dense, y []float64) bool {
	if err := p.Set(x, y); err != nil {
		panic(err)
	}
	m := testkit.Must(solver.New(&p))
	defer m.Release()
	return m.FromGram()
}

// check holds both calls to 13 digits, and returns their route.
func check(t *testing.T, name string, x *mat.Dense, y, weights []float64) route {
	t.Helper()
	design := testkit.WithOnes(x)
	want := testkit.Exact(design, y, weights)
	solution, fit := testkit.Must(lsq.Solve(design, y, lsq.Weights(weights))), testkit.Must(stats.OLS(x, y, stats.Weights(weights)))
	if !slices.Equal(solution.AliasedColumns, want.Aliased) || fit.Rank != solution.Rank {
		t.Fatalf("%s: aliased %v and rank %d, want %v", name, solution.AliasedColumns, fit.Rank, want.Aliased)
	}
	testkit.CheckCoef(t, name+", Solve", solution.Coef, want, 1e-13)
	testkit.CheckCoef(t, name+", OLS", fit.Coef, want, 1e-13)
	if want.ResidualNorm > 1e-14*math.Sqrt(mat.MulVec(mat.NewDense(1, len(y), y), y)[0]) {
		testkit.AllClose(t, name+", standard errors", fit.StdErr, want.StdErr, 1e-13)
	} else if fit.Sigma != 0 {
		t.Errorf("%s: a perfect fit has σ = %g", name, fit.Sigma)
	}
	switch {
	case takesGram(solver.Problem{Intercept: true, SkipMissing: true, Weights: weights}, x, y):
		return both
	case takesGram(solver.Problem{CoefficientsOnly: true, Weights: weights}, design, y):
		return solveOnly
	}
	return neither
}

func expect(t *testing.T, name string, x *mat.Dense, y, weights []float64, want route) {
	t.Helper()
	if got := check(t, name, x, y, weights); got != want {
		t.Errorf("%s: the Gram matrix is used by %s, want %s", name, got, want)
	}
}

func response(x *mat.Dense, noise float64) []float64 {
	_, cols := x.Dims()
	random := testkit.Random(cols)
	y := mat.MulVec(x, testkit.Normals(random, cols))
	for i := range y {
		y[i] += noise * random.NormFloat64()
	}
	return y
}

func TestDigitsAcrossTheSwitch(t *testing.T) {
	for seed, c := range []struct {
		condition float64
		want      route // if it is not too close to call
	}{
		{1, both}, {3, both}, {6, ""}, {9, ""}, {12, ""}, {15, ""}, {30, ""}, {100, solveOnly}, {2000, solveOnly},
		{6000, ""}, {1e4, ""}, {1e5, neither}, {1e8, neither}, {1e12, neither},
	} {
		for k, noise := range []float64{100, 1, 0.1, 1e-2, 1e-5, 1e-10, 0} {
			if testing.Short() && (seed+k)%4 != 0 {
				continue
			}
			random := testkit.Random(100*seed + k)
			n, p := 950+random.IntN(300), 14+random.IntN(4)
			common := testkit.Normals(random, n)
			x := testkit.Guarded(testkit.Build(n, p, func(i, _ int) float64 { return common[i] + random.NormFloat64()/c.condition }), k%2 == 0)
			var weights []float64
			for i := 0; k%3 == 1 && i < n; i++ {
				weights = append(weights, float64(i%7)/3)
			}
			name := fmt.Sprintf("%d × %d, condition %g, noise %g", n, p, c.condition, noise)
			if got := check(t, name, x, response(x, noise), weights); c.want != "" && got != c.want {
				t.Errorf("%s: the Gram matrix is used by %s, want %s", name, got, c.want)
			}
		}
	}
}

// only is the dummy of one row.
func only(i, row int) float64 { return float64(1 - min(1, (i-row)*(i-row))) }

func TestRoutesOfAwkwardColumns(t *testing.T) {
	const n, hidden = 4500, 1234 // the sample does not hold that row
	for _, c := range []struct {
		name string
		at   func(i, j int, z float64) float64
		want route
	}{
		{"timestamps", func(i, j int, z float64) float64 { return []float64{1.79e12 + 1000*float64(i), 1e6 + z, z}[j] }, both},
		{"a common drift", func(i, _ int, z float64) float64 { return float64(i)/10 + z }, neither},
		{"sorted dummies", func(i, j int, _ float64) float64 { return 0.1 * float64(1-min(1, (i/1200-j)*(i/1200-j))) }, both},
		{"the dummy trap", func(i, j int, _ float64) float64 { return float64(1 - min(1, (i/1500-j)*(i/1500-j))) }, neither},
		{"a dummy for one row", func(i, j int, z float64) float64 {
			return []float64{z, z, only(i, hidden)}[j]
		}, both},
		{"a column of zeros", func(_, j int, z float64) float64 { return z * float64(j%2) }, both},
		{"a second constant", func(_, j int, z float64) float64 { return []float64{z, 0.3, z}[j] }, both},
		{"one far row", func(i, _ int, z float64) float64 { return z + 1e4*only(i, hidden) }, both},
		{"one very far row", func(i, _ int, z float64) float64 { return z + 1e9*only(i, hidden) }, both},
		{"a far row beside a larger column", func(i, j int, z float64) float64 { return []float64{1, 1, 1e6}[j]*z + 1e4*only(i, hidden) }, solveOnly},
		{"a very far row beside a larger column", func(i, j int, z float64) float64 { return []float64{1, 1, 1e12}[j]*z + 1e9*only(i, hidden) }, neither},
		{"a huge column", func(_, j int, z float64) float64 { return math.Ldexp(z, 200*(j%2)) }, neither},
	} {
		random := testkit.Random(1)
		x := testkit.Build(n, 3, func(i, j int) float64 { return c.at(i, j, random.NormFloat64()) })
		expect(t, c.name, x, testkit.Normals(random, n), nil, c.want)
	}
}

func TestOutliersAreFoldedIn(t *testing.T) {
	for seed := range testkit.Trials(48) {
		random := testkit.Random(seed)
		n, p, far := 1000+random.IntN(5000), 2+random.IntN(9), math.Pow(10, float64(4+seed%6))
		x := testkit.Build(n, p, func(_, j int) float64 { return float64(seed%3*j) + random.NormFloat64() })
		for k := range 1 + seed%3 {
			row := n - 1 - 70*k*k // the sample is from the start of each stretch
			for j := range p {
				x.Set(row, j, far*float64(random.IntN(4)+1-min(j, 1)))
			}
		}
		name, y := fmt.Sprint("seed ", seed), response(x, []float64{1, 1e-2, 1e-3, 0}[seed/2%4])
		for i := range y {
			y[i] += 3
		}
		if got := check(t, name, x, y, nil); got != both && far > 1e4 {
			t.Errorf("%s: the Gram matrix is used by %s", name, got)
		}
		responses := testkit.Must(mat.FromColumns(testkit.Normals(random, n), y))
		for k, got := range testkit.Must(lsq.SolveMany(x, responses)) {
			testkit.CheckCoef(t, name+", SolveMany", got.Coef, testkit.Exact(x, responses.Col(k), nil), 1e-13)
		}
	}
}

// Noise makes the coefficients of collinear columns large, and a Gram matrix's errors with them.
func TestNoiseHidesNoErrorsOfTheGramMatrix(t *testing.T) {
	for seed := range testkit.Trials(16) {
		random := testkit.Random(seed)
		n, p := 20000, []int{3, 17}[seed%2]
		common, closeness := testkit.Normals(random, n), []float64{0.1, 0.03}[seed/2%2]
		x := testkit.Build(n, p, func(i, _ int) float64 {
			if seed%8 < 4 {
				return common[i] + closeness*random.NormFloat64()
			}
			return random.NormFloat64() + 300/closeness*only(i, n-1)
		})
		y := response(x, 100)
		want := testkit.Exact(x, y, nil)
		want.N = 1 // so that errors count against the standard error itself
		testkit.CheckCoef(t, fmt.Sprint("seed ", seed), testkit.Must(lsq.Solve(x, y)).Coef, want, 1e-13)
	}
}

// Its squares underflow, and it is at right angles to the ones.
func TestTinyColumnIsNoColumnOfZeros(t *testing.T) {
	random := testkit.Random(1)
	x := testkit.Build(1000, 2, func(_, j int) float64 { return float64(j) * random.NormFloat64() })
	x.Set(101, 0, 1e-200)
	x.Set(102, 0, -1e-200)
	expect(t, "tiny", x, testkit.Normals(random, 1000), nil, neither)
}

func TestHeavyRowGoesToTheFold(t *testing.T) {
	for _, row := range []int{3, 333} { // in the sample, and not
		x, weights := testkit.Matrix(testkit.Random(1), 900, 4), slices.Repeat([]float64{1}, 900)
		weights[row] = 1e12
		expect(t, "heavy row", x, response(x, 1), weights, neither)
	}
}

// Without ones, the mean of y takes coefficients whose terms nearly cancel.
func TestLargeMeansDoNotHideACloseFit(t *testing.T) {
	for seed := range testkit.Trials(16) {
		random := testkit.Random(seed)
		common := testkit.Normals(random, 950)
		x := testkit.Build(950, 15, func(i, j int) float64 { return 1e6*float64(1+j%2) + common[i] + 0.1*random.NormFloat64() })
		y := testkit.Build(950, 1, func(i, _ int) float64 { return 1e3*(2*x.At(i, 0)-x.At(i, 1)) + random.NormFloat64() }).Col(0)
		got, want := testkit.Must(lsq.Solve(x, y)), testkit.Exact(x, y, nil)
		testkit.CheckCoef(t, "large means", got.Coef, want, 1e-13)
		testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm, 1e-13)
	}
}

func TestWideAndWithoutOnes(t *testing.T) {
	for seed, mean := range []float64{0, 3, 1e3, 1e7, 1e2, 1e4, 1e10, 1e5} {
		random := testkit.Random(seed)
		n, p := 1400, []int{9, 27, 60, 5}[seed%4]
		if testing.Short() && p > 10 {
			continue
		}
		x := testkit.Build(n, p, func(_, j int) float64 { return mean*float64((j+seed)%3) + random.NormFloat64() })
		y := response(x, 1/float64(1+10*(seed%3)))
		got, want := testkit.Must(lsq.Solve(x, y)), testkit.Exact(x, y, nil)
		testkit.CheckCoef(t, fmt.Sprint("mean ", mean), got.Coef, want, 1e-13)
		if mean < 1e7 { // or the rounding of the coefficients adds to it
			testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm, 1e-13)
		}
		testkit.AllClose(t, "standard errors", testkit.Must(stats.OLS(x, y, stats.NoIntercept())).StdErr, want.StdErr, 1e-13)
		if !takesGram(solver.Problem{}, x, y) {
			t.Errorf("mean %g went to the fold", mean)
		}
	}
}

func TestGapsAndBadValues(t *testing.T) {
	random := testkit.Random(1)
	x := testkit.Matrix(random, 1500, 5)
	y := response(x, 0.05)
	for range 200 {
		x.Set(random.IntN(1500), random.IntN(5), math.NaN())
	}
	got, want := testkit.Must(stats.OLS(x, y)), testkit.Exact(testkit.WithOnes(x), y, nil)
	testkit.CheckCoef(t, "gaps", got.Coef, want, 1e-13)
	testkit.AllClose(t, "standard errors", got.StdErr, want.StdErr, 1e-13)
	if got.N != int64(want.N) || !takesGram(solver.Problem{Intercept: true, SkipMissing: true}, x, y) {
		t.Errorf("%d observations of %d, or by the fold", got.N, want.N)
	}
	x.Set(1400, 2, math.Inf(1))
	var bad *mat.ValueError
	if _, err := stats.OLS(x, y); !errors.As(err, &bad) || bad.Row != 1400 || bad.Column != 2 {
		t.Errorf("Inf gave %v", err)
	}
}

func TestResponsesShareAGramMatrix(t *testing.T) {
	random := testkit.Random(1)
	x := testkit.Matrix(random, 900, 6)
	loose, close := response(x, 3), response(x, 1e-2)
	for _, c := range []struct {
		responses [][]float64
		gram      bool
	}{
		{[][]float64{loose, loose, make([]float64, 900)}, true},
		{[][]float64{close, loose, close, make([]float64, 900)}, true},
	} {
		y := testkit.Must(mat.FromColumns(c.responses...))
		for k, got := range testkit.Must(lsq.SolveMany(x, y)) {
			want := testkit.Exact(x, y.Col(k), nil)
			testkit.CheckCoef(t, "SolveMany", got.Coef, want, 1e-13)
			testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm, 1e-13)
		}
		m := testkit.Must(solver.New(&solver.Problem{X: *x, Y: *y, CoefficientsOnly: true}))
		if m.FromGram() != c.gram {
			t.Errorf("%d responses: from the Gram matrix: %v", len(c.responses), m.FromGram())
		}
	}
}

func TestSearchesJudgeTheResponseTooAndStreamsFold(t *testing.T) {
	x := testkit.Matrix(testkit.Random(1), 900, 6)
	for noise, gram := range map[float64]bool{1: true, 1e-2: false} {
		var search, stream solver.Reduction
		p := solver.Problem{X: *x, Y: *mat.NewDense(900, 1, response(x, noise))}
		if err := errors.Join(search.ReduceForSearch(&p), stream.Reduce(&p)); err != nil {
			t.Fatal(err)
		}
		if search.FromGram() != gram || stream.FromGram() {
			t.Errorf("noise %g: from the Gram matrix: %v and %v", noise, search.FromGram(), stream.FromGram())
		}
		want := testkit.Exact(testkit.WithOnes(x), p.Y.Col(0), nil).ResidualNorm
		testkit.Close(t, "remainder", math.Abs(search.Row(7)[7]), want, 1e-13)
	}
}

func TestGramRouteIgnoresThreads(t *testing.T) {
	for _, shape := range [][2]int{{60001, 11}, {3300, 270}} {
		if testing.Short() && shape[1] > 100 {
			continue
		}
		x := testkit.Matrix(testkit.Random(1), shape[0], shape[1])
		for _, row := range []int{700, shape[0] / 2, shape[0] - 1} {
			x.Set(row-1, 1, 1e6)
		}
		y := response(x, 0.2)
		if !takesGram(solver.Problem{Intercept: true}, x, y) {
			t.Errorf("%v went to the fold", shape)
		}
		testkit.SameForAnyThreads(t, func(n int) []float64 {
			fit := testkit.Must(stats.OLS(x, y, stats.Threads(n)))
			return slices.Concat(fit.Coef, fit.StdErr, []float64{fit.DurbinWatson, fit.Kurtosis}, testkit.Must(lsq.Solve(x, y, lsq.Threads(n))).Coef)
		})
	}
}

func TestGramRouteDoesNotAllocate(t *testing.T) {
	if testkit.Race {
		t.Skip("pools drop what they are given")
	}
	for _, rows := range []int{1000, 30000} {
		random := testkit.Random(1)
		x := testkit.Build(rows, 10, func(_, _ int) float64 { return 1e3 + random.NormFloat64() })
		y, s, one := response(x, 0.01), new(lsq.Solution), lsq.Threads(1)
		if n := testing.AllocsPerRun(5, func() { _ = lsq.SolveInto(s, x, y, one) }); n > 0 || s.Rank != 10 || !takesGram(solver.Problem{}, x, y) {
			t.Errorf("%d rows: %g allocations and rank %d, or by the fold", rows, n, s.Rank)
		}
	}
}
