package stats_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func indicatorOf(holds bool) float64 { return map[bool]float64{true: 1}[holds] }

func idsModulo(n, clusters int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = i % clusters
	}
	return ids
}

// A dummy that marks one row takes that row out of the fit of the rest.
func TestLeverageOneSpoilsOnlyItsOwnError(t *testing.T) {
	for seed := range testkit.Trials(48) {
		random := testkit.Random(seed)
		n, offset := 12+random.IntN(900), []float64{0, 1e3, 1.8e12}[seed%3]
		marked := random.Perm(n)[:2]
		x := testkit.Build(n, 4, func(i, j int) float64 {
			return []float64{offset + 1e4*random.NormFloat64(), 1e-30 * indicatorOf(i == marked[0]), random.NormFloat64(), indicatorOf(i == marked[1])}[j]
		})
		y, w := testkit.Normals(random, n), testkit.Build(n, 1, func(i, _ int) float64 { return float64(1 + i%5*(seed%2)) }).Col(0)
		rest := slices.Clone(y)
		rest[marked[0]], rest[marked[1]] = math.NaN(), math.NaN()
		for _, covariance := range []stats.CovarianceType{stats.HC2, stats.HC3} {
			d := testkit.Must(stats.Diagnose(x, y, stats.Weights(w), stats.Covariance(covariance)))
			got, want := d.Fit, testkit.Must(stats.OLS(x, rest, stats.Weights(w), stats.Covariance(covariance)))
			testkit.AllClose(t, "StdErr", got.StdErr, want.StdErr, 1e-11)
			wantUndefined(t, got, "F", "FP")
			wantNote(t, got.Notes, `"x2", "x4": a row of leverage 1`)
			slope, dummy := mat.NewDense(1, 5, []float64{0, 1, 0, 0, 0}), mat.NewDense(1, 5, []float64{0, 0, 0, 1, 1})
			testkit.Close(t, "test of a slope", testkit.Must(got.Test(slope, nil)).P, want.P[1], 1e-10)
			wantNote(t, testkit.Must(got.Test(dummy, nil)).Notes, "leverage 1")
			i := marked[0]
			p := testkit.Must(got.PredictInterval(x.Row(i), 0.9, 1))
			testkit.AllClose(t, "the row", []float64{d.Leverage[i], p.Value}, []float64{1, y[i]}, 1e-10)
			testkit.AllClose(t, "its undefined figures", []float64{p.StdErr, d.Studentized[i], d.Cook[i], d.PRESS}, slices.Repeat([]float64{math.NaN()}, 4), 0)
			wantNote(t, d.Notes, "leverage 1")
		}
		hc0 := stats.Covariance(stats.HC0)
		testkit.AllClose(t, "HC0", testkit.Must(stats.OLS(x, y, hc0)).StdErr, testkit.Must(stats.OLS(x, rest, hc0)).StdErr, 1e-11)
		for _, covariance := range []stats.CovarianceType{stats.HC1, stats.NeweyWest(2), stats.Cluster(random.Perm(n))} {
			got := testkit.Must(stats.OLS(x, y, stats.Weights(w), stats.Covariance(covariance)))
			wantUndefined(t, got, "F")
			wantNote(t, got.Notes, `for "x2", "x4": a row of leverage 1`)
		}
	}
}

func TestRobustFIgnoresTheGuiseOfTheConstant(t *testing.T) {
	for seed := range testkit.Trials(32) {
		random := testkit.Random(seed)
		n, groups := 40+random.IntN(900), 1+seed%4
		offset, level := []float64{0, 1.8e12}[seed/4%2], []float64{40, 1e12}[seed/8%2]
		x := testkit.Build(n, 1+groups, func(i, j int) float64 {
			if j == 0 {
				return offset + 1e4*random.NormFloat64()
			}
			return float64(j) * indicatorOf(i%groups == j-1)
		})
		y := testkit.Build(n, 1, func(i, _ int) float64 { return level + float64(i%groups) + random.NormFloat64() }).Col(0)
		weights := stats.Weights(testkit.Build(n, 1, func(i, _ int) float64 { return float64(i % 7) }).Col(0))
		for name, covariance := range everyCovariance(2, idsModulo(n, 13)) {
			if name == "nonrobust" {
				continue
			}
			with := testkit.Must(stats.OLS(x.Slice(0, n, 0, groups), y, weights, stats.Covariance(covariance)))
			without := testkit.Must(stats.OLS(x, y, weights, stats.Covariance(covariance), stats.NoIntercept()))
			testkit.AllClose(t, fmt.Sprint(name, " ", seed), []float64{without.F, without.StdErr[0]}, []float64{with.F, with.StdErr[1]}, 1e-10)
			if math.IsNaN(with.F) {
				t.Errorf("%s, seed %d: no F", name, seed)
			}
		}
	}
}

func TestFewClusters(t *testing.T) {
	random := testkit.Random(1)
	x, y := testkit.Matrix(random, 5000, 4), testkit.Normals(random, 5000)
	for clusters := 2; clusters <= 6; clusters++ {
		f := testkit.Must(stats.OLS(x, y, stats.Covariance(stats.Cluster(idsModulo(5000, clusters)))))
		if math.IsNaN(f.F) != (clusters <= 4) || slices.ContainsFunc(f.StdErr, math.IsNaN) {
			t.Errorf("%d clusters: F = %g, errors %v", clusters, f.F, f.StdErr)
		}
	}
	// A treatment of one cluster in two leaves nothing to measure its noise by.
	treated := testkit.Build(5000, 1, func(i, _ int) float64 { return float64(i % 2) })
	f := testkit.Must(stats.OLS(treated, y, stats.Covariance(stats.Cluster(idsModulo(5000, 2)))))
	wantUndefined(t, f, "StdErr", "P", "F")
	wantNote(t, f.Notes, "(cluster 0, cluster 1)")
}

// For a mean, each covariance is a plain sum over pairs of residuals.
func TestRobustErrorsOfALongMean(t *testing.T) {
	const n = 40_003
	random := testkit.Random(2)
	y, ids := testkit.Normals(random, n), make([]int, n)
	for i := range y {
		if ids[i] = []int{i % 50, math.MinInt + i%3, math.MaxInt - i%1000}[i%3]; i%11 == 0 || i/1000 == 18 {
			y[i] = math.NaN()
		}
	}
	fit := func(c stats.CovarianceType) *stats.Fit {
		return testkit.Must(stats.OLS(mat.NewDense(n, 0, nil), y, stats.Covariance(c)))
	}
	clustered := fit(stats.Cluster(ids))
	e, sums, squares := slices.DeleteFunc(slices.Clone(clustered.Residuals), math.IsNaN), map[int]float64{}, 0.0
	for i, v := range clustered.Residuals {
		if !math.IsNaN(v) {
			sums[ids[i]] += v
		}
	}
	for _, sum := range sums {
		squares += sum * sum * float64(len(sums)) / float64(len(sums)-1)
	}
	testkit.Close(t, "cluster", clustered.StdErr[0], math.Sqrt(squares)/float64(len(e)), 1e-11)
	for _, lags := range []int{0, 1, 17, testkit.Trials(4500)} {
		sum := 0.0
		for d := -lags; d <= lags; d++ {
			products := 0.0
			for i, v := range e[max(d, -d):] {
				products += v * e[i]
			}
			sum += (1 - math.Abs(float64(d))/float64(lags+1)) * products
		}
		testkit.Close(t, fmt.Sprint(lags, " lags"), fit(stats.NeweyWest(lags)).StdErr[0], math.Sqrt(sum)/float64(len(e)), 1e-11)
	}
}

func TestRobustPolynomial(t *testing.T) {
	random := testkit.Random(3)
	y := testkit.Normals(random, 50)
	powers := testkit.Build(50, 3, func(i, j int) float64 { return math.Pow(float64(1990+i), float64(j+1)) })
	r := mat.NewDense(2, 4, []float64{0, 1, 0, 0, 0, 0, 1, 2})
	for name, covariance := range everyCovariance(2, idsModulo(50, 9)) {
		got := testkit.Must(stats.Polynomial(powers.Col(0), y, 3, stats.Covariance(covariance)))
		want := testkit.Must(stats.OLS(powers, y, stats.Covariance(covariance)))
		for _, key := range []string{"StdErr", "F", "Cov"} {
			testkit.AllClose(t, name+" "+key, figure(got, key), figure(want, key), 1e-11)
		}
		testkit.AllClose(t, name+" test", fTestFigures(got.Test(r, nil)), fTestFigures(want.Test(r, nil)), 1e-10)
		testkit.AllClose(t, name+" prediction", predictionFigures(testkit.Must(got.PredictInterval([]float64{2050}, 0.9, 1))),
			predictionFigures(testkit.Must(want.PredictInterval([]float64{2050, 2050 * 2050, 2050 * 2050 * 2050}, 0.9, 1))), 1e-11)
		if !strings.Contains(got.Summary(), name) {
			t.Errorf("the summary does not name %s", name)
		}
	}
}

func TestInferenceOnDegenerateFits(t *testing.T) {
	x := mat.NewDense(4, 3, []float64{1, 0, 5, 2, 1, 3, 4, 0, 3, 8, 1, 1})
	for name, covariance := range everyCovariance(1, []int{1, 1, 2, 2}) {
		option := stats.Covariance(covariance)
		perfect := testkit.Must(stats.Diagnose(x.Slice(0, 4, 0, 1), []float64{3, 5, 9, 17}, option))
		testkit.AllClose(t, name, append(perfect.Fit.StdErr, perfect.PRESS, perfect.Cook[0]), []float64{0, 0, 0, math.NaN()}, 0)
		slope := mat.NewDense(1, 2, []float64{0, 1})
		wantNote(t, testkit.Must(perfect.Fit.Test(slope, []float64{2})).Notes, "perfect")
		testkit.Close(t, "p of a wrong slope", testkit.Must(perfect.Fit.Test(slope, []float64{2.001})).P, 0, 0)
		saturated := testkit.Must(stats.Diagnose(x, []float64{3, 1, 4, 1}, option))
		wantUndefined(t, saturated.Fit, "StdErr", "F")
		testkit.AllClose(t, name, append(saturated.Leverage, saturated.PRESS), []float64{1, 1, 1, 1, math.NaN()}, 0)
		empty := testkit.Must(stats.Diagnose(mat.NewDense(4, 1, nil), []float64{3, 1, 4, 1}, option, stats.NoIntercept()))
		testkit.AllClose(t, name, append(empty.Leverage, empty.PRESS), []float64{0, 0, 0, 0, 27}, 1e-15)
		testkit.AllClose(t, name, testkit.Must(empty.Fit.PredictRows(mat.NewDense(2, 1, []float64{0, 1}))), []float64{0, math.NaN()}, 0)
	}
}

func TestBadCovariances(t *testing.T) {
	x, y := mat.NewDense(4, 1, []float64{1, 2, 4, 8}), []float64{3, 1, 4, math.NaN()}
	for i, c := range []struct {
		covariance stats.CovarianceType
		want       error
	}{
		{stats.NeweyWest(-1), mat.ErrOption}, {stats.NeweyWest(3), mat.ErrOption},
		{stats.Cluster(nil), mat.ErrShape}, {stats.Cluster([]int{5, 5, 5, 6}), mat.ErrTooFewRows},
	} {
		if _, err := stats.OLS(x, y, stats.Covariance(c.covariance)); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
	if _, err := snapshotOfRows(x, []float64{3, 1, 4, 1}).OLS(stats.Covariance(stats.HC1)); !errors.Is(err, mat.ErrOption) {
		t.Errorf("a snapshot gave %v", err)
	}
}

func snapshotOfRows(x *mat.Dense, y []float64) *stats.Snapshot {
	_, cols := x.Dims()
	acc := lsq.NewAccumulator(cols)
	if err := acc.Add(x, y); err != nil {
		panic(err)
	}
	return stats.FromAccumulator(acc)
}
