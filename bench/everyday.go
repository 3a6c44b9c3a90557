package main

import (
	"math"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// everydayJobs are the calls around the headline, all on one thread.
var everydayJobs = onOneThread([]job{
	{name: "line", title: "stats.Line, 1,000 calls", ours: line, peers: []peer{twoPasses}, shapes: []shape{{20, 1}, {50, 1}, {1000, 1}}},
	{name: "polynomial", title: "stats.Polynomial, degree 3", ours: polynomial, peers: []peer{python}, shapes: []shape{{200_000, 1}}},
	{name: "beta", title: "stats.Rolling, window 60", ours: beta, peers: []peer{python}, shapes: []shape{{200_000, 1}}},
	{name: "predict", title: "Fit.PredictRows", ours: predict, peers: []peer{python}, shapes: []shape{{200_000, 20}}},
	{name: "predict", title: "mat.MulVec", ours: mulVec, peers: []peer{python}, shapes: []shape{{200_000, 20}}},
	{name: "intervals", title: "Fit.PredictIntervals", ours: intervals, peers: []peer{python}, shapes: []shape{{200_000, 20}, {10_000, 500}}},
	{name: "many", title: "lsq.SolveMany, all but 5 or 100 columns responses", ours: solveMany, peers: []peer{python}, shapes: []shape{{1000, 3005}, {10_000, 1100}}},
	{name: "many", title: "stats.OLSMany, the same", ours: olsMany, peers: []peer{python}, shapes: []shape{{1000, 3005}, {10_000, 1100}}},
	{name: "ridge", title: "lsq.Solve with Ridge", ours: ridge, peers: []peer{python}, shapes: []shape{{1000, 10}, {100_000, 50}}},
	{name: "shortest", title: "lsq.Solve with MinNorm", ours: shortest, peers: []peer{openBLAS}, shapes: []shape{{100, 1000}, {1000, 2000}}},
	{name: "thin", title: "QR.Q", ours: thinQ, peers: []peer{openBLAS}, shapes: []shape{{200_000, 20}}},
	{name: "inverse", title: "Factor and QR.Inverse", ours: inverse, peers: []peer{python}, shapes: []shape{{20, 20}, {1000, 1000}}},
	{name: "diagnose", title: "stats.Diagnose", ours: diagnose, peers: []peer{python}, shapes: []shape{{100, 3}, {100_000, 20}}},
	{name: "cluster", title: "stats.OLS, 50 clusters", ours: cluster, peers: []peer{python}, shapes: []shape{{200, 3}, {200_000, 20}}},
	{name: "hac", title: "stats.OLS, Newey-West, 5 lags", ours: neweyWest, peers: []peer{python}, shapes: []shape{{200, 3}, {200_000, 20}}},
	{name: "correlations", title: "stats.Correlations, 5% missing", ours: correlations, peers: []peer{python}, missing: 0.05, shapes: []shape{{10_000, 400}}},
	{name: "gaps", title: "stats.Forward, 20 steps, 2% missing", ours: gappyForward, peers: []peer{withoutGaps}, missing: 0.02, shapes: []shape{{10_000, 500}}},
})

func onOneThread(jobs []job) []job {
	for i := range jobs {
		jobs[i].threads = 1
	}
	return jobs
}

// repeated makes a call long enough to time, and gives its figure for an answer.
func repeated(figure func() float64) call {
	return func() func() []float64 {
		for range 999 {
			figure()
		}
		return given([]float64{figure()})
	}
}

func line(x *mat.Dense, y []float64) call {
	column := x.Col(0)
	return repeated(func() float64 {
		fit, err := stats.Line(column, y) // must would copy the fit twice
		check(err)
		return fit.Slope
	})
}

// twoPasses is the loop that people write by hand.
func twoPasses(_ string, d *dataset, _ int) map[string]result {
	x, y := d.orders[0].Col(0), d.y
	return map[string]result{"two-pass loop": best(repeated(func() float64 {
		var meanX, meanY, xx, xy float64
		for i, v := range x {
			meanX, meanY = meanX+v, meanY+y[i]
		}
		meanX, meanY = meanX/float64(len(x)), meanY/float64(len(x))
		for i, v := range x {
			xx, xy = xx+(v-meanX)*(v-meanX), xy+(v-meanX)*(y[i]-meanY)
		}
		return xy / xx
	}))}
}

func polynomial(x *mat.Dense, y []float64) call {
	column := x.Col(0)
	return func() func() []float64 { return given(must(stats.Polynomial(column, y, 3)).Coef) }
}

func beta(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(stats.Rolling(x, y, 60)).Coef.Row(len(y) - 1)[1:]) }
}

// sampled is how many of many results are compared.
const sampled = 10

func predict(x *mat.Dense, y []float64) call {
	fit := must(stats.OLS(x, y, stats.NoIntercept()))
	return func() func() []float64 { return given(must(fit.PredictRows(x))[:sampled]) }
}

func mulVec(x *mat.Dense, y []float64) call {
	coef := must(lsq.Solve(x, y)).Coef
	return func() func() []float64 { return given(mat.MulVec(x, coef)[:sampled]) }
}

func intervals(x *mat.Dense, y []float64) call {
	fit := must(stats.OLS(x, y, stats.NoIntercept()))
	return func() func() []float64 {
		return each(must(fit.PredictIntervals(x, 0.95))[:sampled], func(p stats.Prediction) float64 { return p.StdErr / fit.Sigma })
	}
}

// split parts a matrix into a few predictors and many responses, as the peer does.
func split(all *mat.Dense) (x, y *mat.Dense) {
	rows, cols := all.Dims()
	own := func(a *mat.Dense) *mat.Dense {
		if _, rowStride, _ := a.Raw(); rowStride == 1 {
			return a
		}
		return a.Clone()
	}
	return own(all.Slice(0, rows, 0, cols%1000)), own(all.Slice(0, rows, cols%1000, cols))
}

func solveMany(all *mat.Dense, _ []float64) call {
	x, y := split(all)
	return func() func() []float64 {
		return each(must(lsq.SolveMany(x, y)), func(s *lsq.Solution) float64 { return s.Coef[0] })
	}
}

func olsMany(all *mat.Dense, _ []float64) call {
	x, y := split(all)
	return func() func() []float64 { return given(must(stats.OLSMany(x, y, stats.NoIntercept())).Coef.Col(0)) }
}

func ridge(x *mat.Dense, y []float64) call {
	_, cols := x.Dims()
	penalties := make([]float64, cols)
	for j := range penalties {
		penalties[j] = 10
	}
	return func() func() []float64 { return given(must(lsq.Solve(x, y, lsq.Ridge(penalties))).Coef) }
}

func shortest(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(lsq.Solve(x, y, lsq.MinNorm())).Coef) }
}

func thinQ(x *mat.Dense, _ []float64) call {
	qr := must(householder.Factor(x))
	return func() func() []float64 { return each(qr.Q().Row(0), math.Abs) }
}

func inverse(x *mat.Dense, _ []float64) call {
	return func() func() []float64 { return given(must(must(householder.Factor(x)).Inverse()).Row(0)) }
}

func diagnose(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(stats.Diagnose(x, y)).Cook[:sampled]) }
}

func cluster(x *mat.Dense, y []float64) call {
	ids := make([]int, len(y))
	for i := range ids {
		ids[i] = i % 50
	}
	return errorsBy(stats.Cluster(ids), x, y)
}

func neweyWest(x *mat.Dense, y []float64) call { return errorsBy(stats.NeweyWest(5), x, y) }

func errorsBy(covariance stats.CovarianceType, x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(stats.OLS(x, y, stats.Covariance(covariance))).StdErr) }
}

func correlations(x *mat.Dense, _ []float64) call {
	return func() func() []float64 { return given(must(stats.Correlations(x)).R.Row(0)) }
}

// gappyForward answers with its first few terms, which the gaps do not change.
func gappyForward(x *mat.Dense, y []float64) call {
	return func() func() []float64 {
		path := must(stats.Forward(x, y, stats.MaxTerms(20), stats.Criterion(stats.AIC)))
		return each(path.Steps[:3], func(s stats.Step) float64 { return float64(s.Columns[0]) })
	}
}

// withoutGaps is the same search on complete data of the same shape.
func withoutGaps(_ string, d *dataset, _ int) map[string]result {
	complete := generate(shape{d.rows, d.cols}, 0, 0)
	return map[string]result{"the same without gaps": best(gappyForward(complete.orders[0], complete.y))}
}
