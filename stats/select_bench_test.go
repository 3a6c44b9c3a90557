package stats_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// selectHarmonic returns y = signal·X·(1/j) + noise, where each column of X has
// the given correlation with the one before.
func selectHarmonic(rows, cols int, signal, correlation float64) (*mat.Dense, []float64) {
	random := testkit.Random(rows + cols)
	x, y := mat.NewDense(rows, cols, nil), testkit.Normals(random, rows)
	for i := range rows {
		v := random.NormFloat64()
		for j := range cols {
			v = correlation*v + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
			x.Set(i, j, v)
			y[i] += signal * v / float64(j+1)
		}
	}
	return x, y
}

var selectOrders = [...]string{"rows", "columns"}

func benchmarkSteps(b *testing.B, x *mat.Dense, y []float64, opts ...stats.Option) {
	opts = append(opts, stats.MaxTerms(20), stats.Criterion(stats.AIC))
	b.ReportAllocs()
	for b.Loop() {
		s := testkit.Must(stats.Forward(x, y, opts...))
		b.ReportMetric(float64(len(s.Steps)), "steps")
	}
}

func BenchmarkForward(b *testing.B) {
	for _, shape := range [][2]int{{1000, 300}, {10_000, 500}, {100_000, 100}, {500, 20_000}, {200, 15}, {3001, 217}, {30_011, 333}} {
		x, y := selectHarmonic(shape[0], shape[1], 1, 0)
		for order, x := range []*mat.Dense{x, x.T().Clone().T()} {
			b.Run(fmt.Sprintf("%dx%d/%s", shape[0], shape[1], selectOrders[order]), func(b *testing.B) { benchmarkSteps(b, x, y) })
		}
	}
}

// selectPunch makes about the given share of the cells of x missing.
func selectPunch(x *mat.Dense, share float64, seed int) *mat.Dense {
	random := testkit.Random(seed)
	rows, cols := x.Dims()
	return testkit.Build(rows, cols, func(i, j int) float64 {
		if random.Float64() < share {
			return math.NaN()
		}
		return x.At(i, j)
	})
}

func BenchmarkForwardWithGaps(b *testing.B) {
	for _, c := range []struct {
		rows, cols        int
		correlation, gaps float64
	}{
		{10_000, 500, 0, 0.02}, {10_000, 500, 0.95, 0.02}, {10_000, 500, 0, 0.1}, {10_000, 500, 0, 1e-5},
		{951, 228, 0.5, 0.04}, {200, 15, 0, 0.02}, {100_000, 100, 0, 0.02}, {300_007, 31, 0, 1e-4}, {500, 20_000, 0, 0.02},
	} {
		x, y := selectHarmonic(c.rows, c.cols, 1, c.correlation)
		x = selectPunch(x, c.gaps, 1)
		for order, x := range []*mat.Dense{x, x.T().Clone().T()} {
			b.Run(fmt.Sprintf("%dx%d/r=%g/gaps=%g/%s", c.rows, c.cols, c.correlation, c.gaps, selectOrders[order]), func(b *testing.B) { benchmarkSteps(b, x, y) })
		}
	}
}

func BenchmarkForwardAmongGappyGroups(b *testing.B) {
	x, y := selectHarmonic(10_000, 500, 1, 0)
	gaps := selectPunch(mat.NewDense(10_000, 100, nil), 0.02, 1)
	x = testkit.Build(10_000, 500, func(i, j int) float64 { return x.At(i, j) + gaps.At(i, j/5) })
	benchmarkSteps(b, x, y, selectFives(500)...)
}

func selectFives(cols int) (groups []stats.Option) {
	for j := 0; j < cols; j += 5 {
		groups = append(groups, stats.Group(fmt.Sprint(j), j, j+1, j+2, j+3, j+4))
	}
	return groups
}

func BenchmarkLongSelections(b *testing.B) {
	run := func(name string, method selectMethod, rows, cols int, correlation, gaps float64) {
		b.Run(fmt.Sprintf("%s/%dx%d", name, rows, cols), func(b *testing.B) {
			x, y := selectHarmonic(rows, cols, 1, correlation)
			x = selectPunch(x, gaps, 1)
			for b.Loop() {
				b.ReportMetric(float64(len(testkit.Must(method(x, y)).Steps)), "steps")
			}
		})
	}
	run("Forward", stats.Forward, 500, 20_000, 0, 0)
	run("Correlated", stats.Forward, 10_000, 500, 0.95, 0)
	run("Stepwise", stats.Stepwise, 10_000, 500, 0, 0)
	run("Gappy", stats.Stepwise, 10_000, 500, 0, 0.02)
	run("Backward", stats.Backward, 10_000, 500, 0, 0)
}

func BenchmarkBackwardInGroups(b *testing.B) {
	x, y := selectHarmonic(5000, 1000, 1, 0)
	groups := selectFives(1000)
	for b.Loop() {
		testkit.Must(stats.Backward(x, y, groups...))
	}
}

type selectMethod func(*mat.Dense, []float64, ...stats.Option) (*stats.Selection, error)

func BenchmarkBestSubsets(b *testing.B) {
	for _, design := range []struct {
		name                string
		cols, terms         int
		signal, correlation float64
	}{{"harmonic", 40, 40, 1, 0}, {"noise", 40, 40, 0, 0}, {"correlated", 40, 40, 1, 0.9}, {"harmonic", 50, 50, 1, 0}, {"noise", 120, 4, 0, 0}} {
		b.Run(fmt.Sprintf("%s/%dof%d", design.name, design.terms, design.cols), func(b *testing.B) {
			x, y := selectHarmonic(1000, design.cols, design.signal, design.correlation)
			for b.Loop() {
				testkit.Must(stats.BestSubsets(x, y, stats.MaxTerms(design.terms)))
			}
		})
	}
}
