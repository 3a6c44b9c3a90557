package stats_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/nist"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// streamedInBatches accumulates each batch on its own, and merges them.
func streamedInBatches(t testing.TB, x *mat.Dense, y, weights []float64, batch int) *lsq.Accumulator {
	t.Helper()
	rows, cols := x.Dims()
	acc := lsq.NewAccumulator(cols)
	for lo := 0; lo < rows; lo += batch {
		hi, part := min(lo+batch, rows), lsq.NewAccumulator(cols)
		if err := errors.Join(part.Add(x.Slice(lo, hi, 0, cols), y[lo:hi], lsq.Weights(weightsOfRows(weights, lo, hi))), acc.Merge(part)); err != nil {
			t.Fatal(err)
		}
	}
	return acc
}

func weightsOfRows(weights []float64, lo, hi int) []float64 {
	if weights == nil {
		return nil
	}
	return weights[lo:hi]
}

func interceptIf(wanted bool) stats.Option {
	if wanted {
		return stats.Option{}
	}
	return stats.NoIntercept()
}

func TestSnapshotAgainstR(t *testing.T) {
	var cases []struct {
		Name       string
		X          []testkit.Floats
		Y, Weights testkit.Floats
		Intercept  bool
		Figures    map[string]testkit.Floats
	}
	testkit.ReadJSON(t, "../testdata/streams.json", &cases)
	for _, c := range cases {
		for _, batch := range []int{1, 25, 256} {
			acc := streamedInBatches(t, testkit.FromRows(c.X), c.Y, c.Weights, batch)
			fit := testkit.Must(stats.FromAccumulator(acc).OLS(interceptIf(c.Intercept)))
			for name, want := range c.Figures {
				testkit.AllClose(t, c.Name+": "+name, figure(fit, name), want, 1e-11)
			}
			if fit.Weighted != strings.HasPrefix(c.Name, "weighted") {
				t.Errorf("%s in batches of %d: Weighted is %v", c.Name, batch, fit.Weighted)
			}
		}
	}
}

func TestSnapshotMatchesOLS(t *testing.T) {
	const rows = 700
	random := testkit.Random(1)
	x := testkit.Build(rows, 5, func(i, j int) float64 {
		return []float64{1.79e12 + 50*float64(i), float64(i % 2), float64(1 - i%2), 1e170 * random.NormFloat64(), 1e-170 * random.NormFloat64()}[j]
	})
	y, weights := testkit.Normals(random, rows), make([]float64, rows)
	for i := range y {
		y[i] += 1e9 + 0.01*float64(i) + x.At(i, 1) + 1e-170*x.At(i, 3) + 1e170*x.At(i, 4)
		weights[i] = 1e200 * float64(i%4+i%3)
	}
	for _, w := range [][]float64{nil, weights} {
		got := testkit.Must(stats.FromAccumulator(streamedInBatches(t, x, y, w, 260)).OLS())
		want := testkit.Must(stats.OLS(x, y, stats.Weights(w)))
		for name := range strings.FieldsSeq("Coef StdErr T N Rank DFModel DFResid HasConstant Weighted R2 AdjR2 F RSS Sigma LogLik AIC BIC") {
			testkit.AllClose(t, name, figure(got, name), figure(want, name), 1e-12)
		}
		wantUndefined(t, got, "Omnibus", "OmnibusP", "JarqueBera", "JarqueBeraP", "DurbinWatson", "Skew", "Kurtosis")
		wantNote(t, got.Notes, "unavailable")
		if got.Residuals != nil || got.Fitted != nil || !strings.Contains(got.Summary(), "aliased") {
			t.Errorf("there are residuals, or no aliased column:\n%s", got)
		}
	}
}

func TestSnapshotOfPerfectAndConstantResponses(t *testing.T) {
	x := testkit.Build(900, 2, func(i, j int) float64 { return []float64{1.79e9 + float64(i), math.Sin(float64(i))}[j] })
	line := testkit.Must(stats.FromAccumulator(streamedInBatches(t, x, mat.MulVec(x, []float64{0.1, 3}), nil, 7)).OLS())
	testkit.AllClose(t, "standard errors", line.StdErr, []float64{0, 0, 0}, 0)
	wantNote(t, line.Notes, "perfect")
	flat := testkit.Must(stats.FromAccumulator(streamedInBatches(t, x, slices.Repeat([]float64{0.1}, 900), nil, 7)).OLS())
	testkit.AllClose(t, "coefficients", flat.Coef, []float64{0.1, 0, 0}, 0)
	wantUndefined(t, flat, "R2", "F")
}

func TestSnapshotCountsPast32Bits(t *testing.T) {
	acc := streamedInBatches(t, mat.NewDense(2, 0, nil), []float64{1, 3}, nil, 2)
	early := stats.FromAccumulator(acc)
	for range 33 {
		if err := acc.Merge(acc); err != nil {
			t.Fatal(err)
		}
	}
	fit := testkit.Must(stats.FromAccumulator(acc).OLS())
	testkit.AllClose(t, "mean and its error", []float64{fit.Coef[0], fit.StdErr[0]}, []float64{2, 1 / math.Sqrt(1<<34-1)}, 1e-14)
	if fit.N != 1<<34 || fit.DFResid != 1<<34-1 || !strings.Contains(fit.Summary(), "17179869184") {
		t.Errorf("wrong counts:\n%s", fit)
	}
	testkit.AllClose(t, "the earlier snapshot", testkit.Must(early.OLS()).StdErr, []float64{1}, 1e-15)
}

func TestSnapshotMisuse(t *testing.T) {
	snapshot := stats.FromAccumulator(streamedInBatches(t, mat.NewDense(3, 1, []float64{1, 2, 4}), []float64{1, 3, 4}, nil, 3))
	_, empty := stats.FromAccumulator(lsq.NewAccumulator(2)).OLS()
	_, weights := snapshot.OLS(stats.Weights([]float64{1, 1, 1}))
	_, names := snapshot.OLS(stats.Names("a", "b"))
	if !errors.Is(empty, mat.ErrTooFewRows) || !errors.Is(weights, mat.ErrOption) || !errors.Is(names, mat.ErrShape) {
		t.Errorf("got %v; %v; %v", empty, weights, names)
	}
}

// TestSnapshotOnNIST makes the table in docs/streams.md. Without refinement the
// ill-conditioned sets are due fewer digits.
func TestSnapshotOnNIST(t *testing.T) {
	due := map[string]float64{"Longley": 10, "Wampler1": 8, "Wampler3": 8, "Wampler4": 7, "Wampler5": 5, "Filip": 6}
	for _, set := range testkit.Must(nist.Load(testkit.Reference(t, "nist"))) {
		coef, se := math.Inf(1), math.Inf(1)
		for _, batch := range []int{1, 5, len(set.Y)} {
			fit := testkit.Must(stats.FromAccumulator(streamedInBatches(t, set.X, set.Y, nil, batch)).OLS(interceptIf(set.Intercept)))
			coef, se = min(coef, nist.Digits(fit.Coef, set.Coef)), min(se, nist.Digits(fit.StdErr, set.StdErr))
		}
		t.Logf("%-8s %4.1f %4.1f", set.Name, coef, se)
		if want := cmp.Or(due[set.Name], 11); !(min(coef, se) >= want) {
			t.Errorf("%s: %.1f digits of the coefficients and %.1f of their errors, want %g", set.Name, coef, se, want)
		}
	}
}
