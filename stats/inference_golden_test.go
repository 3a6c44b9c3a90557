package stats_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// everyCovariance returns each type of covariance by its name.
func everyCovariance(lags int, ids []int) map[string]stats.CovarianceType {
	return map[string]stats.CovarianceType{
		"nonrobust": {}, "HC0": stats.HC0, "HC1": stats.HC1, "HC2": stats.HC2, "HC3": stats.HC3,
		"HAC": stats.NeweyWest(lags), "cluster": stats.Cluster(ids),
	}
}

func predictionFigures(predictions ...stats.Prediction) (all []float64) {
	for _, p := range predictions {
		all = append(all, p.Value, p.StdErr, p.MeanLower, p.MeanUpper, p.Lower, p.Upper)
	}
	return all
}

func fTestFigures(t stats.FTest, err error) []float64 { return []float64{testkit.Must(t, err).F, t.P} }

func diagnosticFigures(d *stats.Diagnostics) map[string][]float64 {
	return map[string][]float64{
		"Leverage": d.Leverage, "Standardized": d.Standardized, "Studentized": d.Studentized, "Cook": d.Cook,
		"PRESS": {d.PRESS}, "VIF": d.VIF, "BreuschPagan": {d.BreuschPagan, d.BreuschPaganP},
	}
}

type inferenceCase struct {
	Name                                string
	X, New, R                           []testkit.Floats
	Y, Weights, NewWeights, Q, Clusters testkit.Floats
	Intercept                           bool
	Figures                             map[string]testkit.Floats
}

// compute returns the figures that the scripts store.
func (c *inferenceCase) compute(t *testing.T, colMajor bool) map[string][]float64 {
	x, opts := testkit.Guarded(testkit.FromRows(c.X), colMajor), []stats.Option{stats.Weights(c.Weights)}
	if !c.Intercept {
		opts = append(opts, stats.NoIntercept())
	}
	rows, cols := x.Dims()
	d := testkit.Must(stats.Diagnose(x, c.Y, opts...))
	found := diagnosticFigures(d)
	found["Compare"] = fTestFigures(stats.Compare(testkit.Must(stats.OLS(x.Slice(0, rows, 0, cols-2), c.Y, opts...)), d.Fit))
	r := slices.Clone(c.R)
	for i, j := 0, slices.Index(d.Fit.Aliased, true); j >= 0 && i < len(r); i++ {
		r[i] = slices.Insert(slices.Clone(r[i]), j, 0)
	}
	var ids []int
	for _, id := range c.Clusters {
		ids = append(ids, int(id))
	}
	for name, covariance := range everyCovariance(3, ids) {
		f := testkit.Must(stats.OLS(x, c.Y, append(opts, stats.Covariance(covariance))...))
		if f.CovType != name {
			t.Errorf("%s is called %s", name, f.CovType)
		}
		for _, key := range []string{"StdErr", "P", "Cov", "Lower90", "F", "FP"} {
			found[name+" "+key] = figure(f, key)
		}
		found[name+" Test"] = fTestFigures(f.Test(testkit.FromRows(r), c.Q))
		fresh := testkit.Guarded(testkit.FromRows(c.New), colMajor)
		found[name+" Predictions"] = predictionFigures(testkit.Must(f.PredictIntervals(fresh, 0.9, stats.Weights(c.NewWeights)))...)
	}
	return found
}

func TestInferenceAgainstStatsmodelsAndR(t *testing.T) {
	var cases []inferenceCase
	var fromR []map[string]testkit.Floats
	testkit.ReadJSON(t, "../testdata/inference.json", &cases)
	testkit.ReadJSON(t, "../testdata/inference-r.json", &fromR)
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			got := c.compute(t, i%2 == 0)
			for peer, figures := range map[string]map[string]testkit.Floats{"statsmodels": c.Figures, "R": fromR[i]} {
				for _, key := range slices.Sorted(maps.Keys(figures)) {
					testkit.AllClose(t, peer+": "+key, slices.DeleteFunc(slices.Clone(got[key]), math.IsNaN), figures[key], 1e-10)
				}
			}
		})
	}
}

// inferAll returns every figure of inference that has no units, with y's unit
// taken out of the predictions.
func inferAll(x *mat.Dense, y []float64, unit float64, opts ...stats.Option) []float64 {
	d := testkit.Must(stats.Diagnose(x, y, opts...))
	all := slices.Concat(d.Leverage, d.Standardized, d.Studentized, d.Cook, d.VIF, []float64{d.BreuschPagan})
	rows, cols := x.Dims()
	ids := make([]int, rows)
	for i := range ids {
		ids[i] = i * i % 23
	}
	covariances := everyCovariance(5, ids)
	for _, name := range slices.Sorted(maps.Keys(covariances)) {
		f := testkit.Must(stats.OLS(x, y, append(opts, stats.Covariance(covariances[name]))...))
		r := testkit.Build(2, cols+1, func(i, j int) float64 { return map[bool]float64{true: 1}[j == i+1] })
		all = slices.Concat(all, f.T[1:], []float64{f.F}, fTestFigures(f.Test(r, nil)))
		for _, p := range testkit.Must(f.PredictIntervals(x.Slice(0, 9, 0, cols), 0.9)) {
			all = append(all, p.StdErr/unit)
		}
	}
	return all
}

func TestInferenceIgnoresUnitsAndOrigins(t *testing.T) {
	const n = 61
	random := testkit.Random(1)
	table := testkit.Build(n, 5, func(_, _ int) float64 { return float64(random.IntN(9999) - 5000) })
	moved := func(scale, offset [5]float64, opts ...stats.Option) []float64 {
		m := testkit.Build(n, 5, func(i, j int) float64 {
			if j == 3 { // aliased
				return 2 * (table.At(i, 1)*scale[1] + offset[1])
			}
			return table.At(i, j)*scale[j] + offset[j]
		})
		return inferAll(m.Slice(0, n, 0, 4), m.Col(4), scale[4], opts...)
	}
	ones, zeros := [5]float64{1, 1, 1, 1, 1}, [5]float64{}
	want := moved(ones, zeros)
	testkit.AllClose(t, "timestamps", moved(ones, [5]float64{1.8e12, 1.7e9, 0, 0, 1e12}), want, 1e-10)
	for _, s := range []float64{1e-170, 1e-77, 3e44, 1e155, 1e170} {
		testkit.AllClose(t, "x scaled", moved([5]float64{s, 1 / s, 1, 1, 1}, zeros), want, 1e-10)
		testkit.AllClose(t, "both scaled", moved([5]float64{s, s, 1, 1, s}, zeros), want, 1e-10)
		testkit.AllClose(t, "weights scaled", moved(ones, zeros, stats.Weights(slices.Repeat([]float64{s}, n))), want, 1e-10)
	}
}

func TestInferenceIgnoresThreads(t *testing.T) {
	n := 8 * testkit.Trials(5003)
	random := testkit.Random(2)
	x, y := testkit.Matrix(random, n, 4), testkit.Normals(random, n)
	for i := range y {
		x.Set(i, 3, x.At(i, 2)+1e-6*x.At(i, 3))
	}
	y[77] = math.NaN()
	x.Set(300, 0, 1e6)
	testkit.SameForAnyThreads(t, func(threads int) []float64 { return inferAll(x, y, 1, stats.Threads(threads)) })
}
