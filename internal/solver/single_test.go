package solver_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// exactGradient returns XᵀW·r − penalties·coef for r = y − X·coef, by way of 256 bits.
func exactGradient(p *solver.Problem, coef []float64) (gradient []float64) {
	exact := func(v float64) *big.Float { return new(big.Float).SetPrec(256).SetFloat64(v) }
	rows, _ := p.Dims()
	sums, term, a, b := make([]*big.Float, len(coef)), exact(0), exact(0), exact(0)
	for j := range sums {
		if sums[j] = exact(0); p.Penalties != nil {
			sums[j].Mul(exact(-p.Penalties[j]), exact(coef[j]))
		}
	}
	for i := range rows {
		r, row := exact(p.Y.At(i, 0)), p.X.Row(i)
		for j, v := range row {
			r.Sub(r, term.Mul(a.SetFloat64(v), b.SetFloat64(coef[j])))
		}
		if p.Weights != nil {
			r.Mul(r, exact(p.Weights[i]))
		}
		for j, v := range row {
			sums[j].Add(sums[j], term.Mul(a.SetFloat64(v), r))
		}
	}
	for _, sum := range sums {
		v, _ := sum.Float64()
		gradient = append(gradient, v)
	}
	return gradient
}

// checkManyColumns holds lsq.Solve to 13 digits, and reports whether it summed in single precision.
// An exact fit would take too long, but Newton's step from an exact gradient gives the error.
func checkManyColumns(t *testing.T, name string, p solver.Problem, x *mat.Dense, y []float64) (single bool) {
	t.Helper()
	if p.CoefficientsOnly = true; p.Set(x, y) != nil {
		t.Fatal("bad problem")
	}
	options := []lsq.Option{lsq.Weights(p.Weights)}
	if p.Penalties != nil {
		options = append(options, lsq.Ridge(p.Penalties))
	}
	got, fit := testkit.Must(lsq.Solve(x, y, options...)), testkit.Must(stats.OLS(x, y, stats.NoIntercept(), stats.Weights(p.Weights)))
	if got.Rank != fit.Rank {
		t.Errorf("%s: rank %d, but %d by OLS", name, got.Rank, fit.Rank)
	}
	gradient, norm := exactGradient(&p, got.Coef), testkit.ResidualNorm(x, y, p.Weights, got.Coef)
	testkit.Close(t, name+", residual norm", got.ResidualNorm, norm, 1e-13)
	cov := fit.Cov()
	for j, coef := range got.Coef {
		step := 0.0
		for k, slope := range gradient {
			if !fit.Aliased[k] {
				step += cov.At(j, k) / (fit.Sigma * fit.Sigma) * slope
			}
		}
		if size := max(math.Abs(coef), fit.StdErr[j]*math.Sqrt(float64(fit.N))); !fit.Aliased[j] && !(math.Abs(step) <= 1e-13*size) {
			t.Errorf("%s: coefficient %d is off by %.2g", name, j, step/size)
			break
		}
	}
	m := testkit.Must(solver.New(&p))
	defer m.Release()
	return m.FromSingle()
}

func TestSinglePrecisionKeepsTheDigits(t *testing.T) {
	const n, p, hidden = 2600, 165, 1234 // the sample does not hold that row
	if !asm.SingleIsFaster() {
		t.Skip("these kernels sum in double precision")
	}
	common := testkit.Normals(testkit.Random(2), n)
	ones := func(j int, v float64) float64 { return []float64{1, v}[min(j, 1)] }
	for k, c := range []struct {
		name   string
		at     func(i, j int, z float64) float64
		noise  float64
		single bool
	}{
		{"plain", func(_, _ int, z float64) float64 { return z }, 10, true},
		{"a close fit", func(_, _ int, z float64) float64 { return z }, 0.3, true},
		{"a very close fit", func(_, _ int, z float64) float64 { return z }, 1e-3, false},
		{"all noise", func(_, _ int, z float64) float64 { return z }, 1e6, true},
		{"collinear", func(i, _ int, z float64) float64 { return common[i] + z/4 }, 10, true},
		{"very collinear", func(i, _ int, z float64) float64 { return common[i] + z/100 }, 10, false},
		{"large means", func(_, j int, z float64) float64 { return ones(j, 1e6*float64(j%2)+z) }, 10, true},
		{"ones last", func(_, j int, z float64) float64 { return ones(p-1-j, 1+z) }, 10, true},
		{"large means without ones", func(_, _ int, z float64) float64 { return 1e3 + z }, 10, false},
		{"tenths", func(_, j int, z float64) float64 { return ones(j, 0.1*math.Ceil(min(max(z, 0), 1))) }, 1, true},
		{"many scales", func(_, j int, z float64) float64 { return z * math.Pow(10, float64(j%17-8)) }, 1e8, true},
		{"too small a scale", func(_, j int, z float64) float64 { return z * math.Pow(1e-20, float64(j%2)) }, 10, false},
		{"too large a scale", func(_, j int, z float64) float64 { return z * math.Pow(1e20, float64(j%2)) }, 1e21, false},
		{"zeros and constants", func(_, j int, z float64) float64 { return []float64{1, z, 0, z, 0.3}[j%5] }, 10, true},
		{"a tiny dummy", func(i, j int, z float64) float64 { return []float64{1e-30 * only(i, hidden), z}[min(j, 1)] }, 10, false},
		{"a tiny change", func(i, j int, z float64) float64 {
			return ones(j, []float64{1e-20 + 1e-25*only(i, hidden), z}[min(j/2, 1)])
		}, 10, false},
		{"a far row", func(i, _ int, z float64) float64 { return z + 1e4*only(i, hidden) }, 10, true},
		{"a far row beside a larger column", func(i, j int, z float64) float64 { return []float64{1e5, 1}[min(j, 1)]*z + 3e4*only(i, hidden) }, 1e5, false},
	} {
		if testing.Short() && k > 0 {
			break
		}
		random := testkit.Random(k)
		x := testkit.Guarded(testkit.Build(n, p, func(i, j int) float64 { return c.at(i, j, random.NormFloat64()) }), k%2 == 0)
		if single := checkManyColumns(t, c.name, solver.Problem{}, x, response(x, c.noise)); single != c.single {
			t.Errorf("%s: in single precision: %v", c.name, single)
		}
	}
}

func TestSinglePrecisionWithOptions(t *testing.T) {
	if !asm.SingleIsFaster() || testing.Short() {
		t.Skip("slow, or in double precision")
	}
	random := testkit.Random(1)
	x := testkit.Matrix(random, 9001, 173)
	y, weights := response(x, 5), make([]float64, 9001)
	for i := range weights {
		weights[i] = float64(i%7) * math.Exp(random.NormFloat64())
	}
	for k, p := range []solver.Problem{{Weights: weights}, {Penalties: slices.Repeat([]float64{50}, 173)}} {
		if !checkManyColumns(t, fmt.Sprint("option ", k), p, x, y) {
			t.Errorf("option %d: in double precision", k)
		}
	}
	testkit.SameForAnyThreads(t, func(n int) []float64 { return testkit.Must(lsq.Solve(x, y, lsq.Threads(n))).Coef })
	x.Set(8000, 100, math.NaN())
	var bad *mat.ValueError
	if _, err := lsq.Solve(x, y); !errors.As(err, &bad) || bad.Row != 8000 || bad.Column != 100 {
		t.Errorf("NaN gave %v", err)
	}
}

// They make no passes that would mend a triangle of single precision.
func TestManyResponsesShareDoublePrecision(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 2600, 165), testkit.Matrix(random, 2600, 400)
	for k, got := range testkit.Must(lsq.SolveMany(x, y))[:2] {
		gradient := exactGradient(&solver.Problem{X: *x, Y: *mat.NewDense(2600, 1, y.Col(k))}, got.Coef)
		if largest := max(slices.Max(gradient), -slices.Min(gradient)); largest > 1e-14*2600 {
			t.Errorf("response %d is left with a gradient of %g", k, largest)
		}
	}
}

// The products of dummies are all alike, and so are their rounding errors.
func TestSinglePrecisionOfLikeProducts(t *testing.T) {
	if !asm.SingleIsFaster() || testing.Short() {
		t.Skip("slow, or in double precision")
	}
	for _, seed := range []int{0, 6} {
		random := testkit.Random(seed)
		x := testkit.Build(5000, 400, func(_, j int) float64 {
			if j == 0 {
				return 1
			}
			return 0.1 * float64(random.IntN(3)/2)
		})
		if !checkManyColumns(t, fmt.Sprint("seed ", seed), solver.Problem{}, x, response(x, 100)) {
			t.Errorf("seed %d: in double precision", seed)
		}
	}
}

// Such a response has no squares about its shift, and without ones it is all residual.
func TestSinglePrecisionOfAConstantResponse(t *testing.T) {
	if !asm.SingleIsFaster() || testing.Short() {
		t.Skip("slow, or in double precision")
	}
	x, y := testkit.Matrix(testkit.Random(1), 3000, 170), slices.Repeat([]float64{1}, 3000)
	for j := range 170 {
		mean := asm.Dot(x.Col(j), y) / 3000
		for i := range y {
			x.Set(i, j, x.At(i, j)-mean)
		}
	}
	for _, bump := range []float64{0, 1e-8} {
		if y[1234] += bump; !checkManyColumns(t, fmt.Sprint("bump ", bump), solver.Problem{}, x, y) {
			t.Errorf("bump %g: in double precision", bump)
		}
	}
}
