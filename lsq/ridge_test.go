package lsq_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// exactRidge gives each penalty as the weight of a row that has 1 in its column.
func exactRidge(x *mat.Dense, y, weights, penalties []float64) testkit.ExactFit {
	n, p := x.Dims()
	stacked := mat.NewDense(n+p, p, nil)
	stacked.Slice(0, n, 0, p).Copy(x)
	for j := range p {
		stacked.Set(n+j, j, 1)
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, n)
	}
	return testkit.Exact(stacked, slices.Concat(y, make([]float64, p)), slices.Concat(weights, penalties))
}

func TestRidgeAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(400) {
		p, random := testkit.HardProblem(seed), testkit.Random(seed)
		if seed%2 == 0 {
			p.X = testkit.WithOnes(p.X)
		}
		n, cols := p.X.Dims()
		if seed%7 == 0 { // fewer rows than columns
			n = 2 + random.IntN(cols)
			p.X, p.Y, p.Weights = p.X.Slice(0, n, 0, cols), p.Y[:n], nil
		}
		penalties := make([]float64, cols)
		for j := range penalties {
			size := testkit.Exact(mat.NewDense(n, 0, nil), p.X.Col(j), p.Weights).ResidualNorm
			penalties[j] = math.Pow(max(1e-150, min(size*math.Pow10(random.IntN(9)-6), 1e150)), 2)
		}
		if seed%4 == 0 {
			penalties[0] = 0
		}
		want := exactRidge(p.X, p.Y, p.Weights, penalties)
		if slices.ContainsFunc(penalties, func(v float64) bool { return v > 1e299 }) && (seed%7 == 0 || len(testkit.Exact(p.X, p.Y, p.Weights).Aliased) > 0) {
			continue // the penalty is far below the rounding of its column
		}
		got := testkit.Must(lsq.Solve(p.X, p.Y, lsq.Weights(p.Weights), lsq.Ridge(penalties)))
		testkit.CheckCoef(t, p.Name, got.Coef, want, 1e-13)
		residual, size := testkit.ResidualNorm(p.X, p.Y, p.Weights, got.Coef), testkit.ResidualNorm(p.X, p.Y, p.Weights, nil)
		if got.Rank != cols || math.Abs(got.ResidualNorm-residual) > 1e-10*residual+1e-15*size {
			t.Errorf("%s: rank %d, residual %g given as %g", p.Name, got.Rank, residual, got.ResidualNorm)
		}
	}
}

// Levenberg and Marquardt's damping runs over many powers of ten, and each step needs its digits.
func TestRidgeByEveryRoute(t *testing.T) {
	for seed, shape := range [][2]int{{40, 4}, {6, 20}, {3000, 7}} {
		random, n, p := testkit.Random(seed), shape[0], shape[1]
		x, y := testkit.Matrix(random, n, p), testkit.Matrix(random, n, 2)
		acc := lsq.NewAccumulator(p)
		accepted(t, acc.Add(x, y.Col(1)))
		for damping := 1e-8; damping < 1e60; damping *= 1e4 {
			ridge, want := lsq.Ridge(slices.Repeat([]float64{damping}, p)), exactRidge(x, y.Col(1), nil, slices.Repeat([]float64{damping}, p)).Coef
			for name, got := range map[string]*lsq.Solution{
				"Solve":       testkit.Must(lsq.Solve(x, y.Col(1), ridge)),
				"MinNorm":     testkit.Must(lsq.Solve(x, y.Col(1), ridge, lsq.MinNorm())),
				"SolveMany":   testkit.Must(lsq.SolveMany(x, y, ridge))[1],
				"accumulator": testkit.Must(acc.Solve(ridge)),
			} {
				name = fmt.Sprint(name, shape, damping)
				testkit.AllClose(t, name, got.Coef, want, 1e-10)
				if residual := testkit.ResidualNorm(x, y.Col(1), nil, got.Coef); !(math.Abs(got.ResidualNorm-residual) < 1e-12*(1+residual)) {
					t.Errorf("%s: residual %g given as %g", name, residual, got.ResidualNorm)
				}
			}
		}
	}
}

func TestRidgeSharesTheSlopeOfTimestamps(t *testing.T) {
	noise := testkit.Normals(testkit.Random(1), 200)
	x := testkit.Build(200, 3, func(i, j int) float64 { return []float64{1, 1.8e12 + float64(50*i)}[min(j, 1)] })
	y, penalties := testkit.Build(200, 1, func(i, _ int) float64 { return float64(i) + noise[i] }).Col(0), []float64{0, 0.5, 0.5}
	testkit.AllClose(t, "coefficients", testkit.Must(lsq.Solve(x, y, lsq.Ridge(penalties))).Coef, exactRidge(x, y, nil, penalties).Coef, 1e-13)
}

func TestBadPenalties(t *testing.T) {
	x, y, acc := mat.NewDense(2, 1, []float64{1, 2}), []float64{1, 3}, lsq.NewAccumulator(1)
	accepted(t, acc.Add(x, y))
	for want, penalties := range map[error][][]float64{mat.ErrShape: {{}, {1, 1}}, mat.ErrOption: {{-1}, {math.NaN()}, {math.Inf(1)}}} {
		for _, p := range penalties {
			_, whole := lsq.Solve(x, y, lsq.Ridge(p))
			if _, streamed := acc.Solve(lsq.Ridge(p)); !errors.Is(whole, want) || !errors.Is(streamed, want) {
				t.Errorf("%v: got %v and %v", p, whole, streamed)
			}
		}
	}
	if err := acc.Add(x, y, lsq.Ridge([]float64{1})); !errors.Is(err, mat.ErrOption) {
		t.Errorf("Add gave %v", err)
	}
}

// The output is that of scikit-learn's Ridge(alpha=2), whose intercept is free too.
func ExampleRidge() {
	x := mat.NewDense(5, 3, []float64{1, 1, 1.1, 1, 2, 1.9, 1, 3, 3.2, 1, 4, 3.9, 1, 5, 5.1})
	s, _ := lsq.Solve(x, []float64{2.3, 3.8, 6.4, 7.7, 10.4}, lsq.Ridge([]float64{0, 2, 2}))
	fmt.Printf("%.10f\n", s.Coef)
	// Output: [0.5857168331 0.8890691869 0.9431169757]
}
