package main

import (
	"math"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A job is one call of qrfit, the peers that do the same, and the shapes to try.
type job struct {
	name, title string
	ours        func(x *mat.Dense, y []float64) call
	peers       []peer
	shapes      []shape
	flops       func(n, p float64) float64 // if there is a usual count
	missing     float64                    // the share of cells
	threads     int                        // the only count that it is timed on, if not 0
}

// A shape has the ratio to the fastest peer that we aim for.
type shape struct {
	rows, cols int
	target     float64
}

func qrFlops(n, p float64) float64 { return 2*n*p*p - 2*p*p*p/3 }

var jobs = []job{
	{name: "solve", title: "lsq.Solve", ours: solve, peers: []peer{openBLAS, mkl, gonum}, flops: qrFlops, shapes: []shape{
		{300, 3, 1.2}, {1000, 10, 2}, {10_000, 20, 2}, {1_000_000, 10, 2}, {100_000, 50, 2}, {100_000, 200, 2}, {10_000, 500, 1.5}, {2000, 2000, 1.2}}},
	{name: "factor", title: "householder.Factor", ours: factor, peers: []peer{openBLAS, mkl}, flops: qrFlops, shapes: []shape{
		{10_000, 20, 1.2}, {100_000, 200, 1.2}, {10_000, 500, 1.2}, {2000, 2000, 1.2}}},
	{name: "product", title: "Dense.AddMul", ours: product, peers: []peer{openBLAS}, flops: func(n, _ float64) float64 { return 2 * n * n * n },
		shapes: []shape{{64, 64, 0.9}, {1000, 1000, 0.9}}},
	{name: "gram", title: "mat.Mul for XᵀX", ours: gram, peers: []peer{openBLAS}, flops: func(n, p float64) float64 { return n * p * (p + 1) },
		shapes: []shape{{100_000, 50, 0.9}}},
	{name: "ols", title: "stats.OLS and Summary", ours: ols, peers: []peer{python, rscript}, flops: qrFlops, shapes: []shape{
		{300, 2, 10}, {10_000, 20, 10}, {100_000, 200, 10}, {1_000_000, 10, 40}}},
	{name: "robust", title: "stats.OLS with HC1", ours: robust, peers: []peer{python}, shapes: []shape{{1_000_000, 10, 10}}},
	{name: "screen", title: "stats.Screen, 5% missing", ours: screen, peers: []peer{python, rscript}, missing: 0.05, threads: 2,
		shapes: []shape{{1000, 300, 10}, {100_000, 500, 10}}},
	{name: "forward", title: "stats.Forward, 20 steps", ours: forward, peers: []peer{rscript}, threads: 2,
		shapes: []shape{{1000, 300, 10}, {10_000, 500, 20}, {100_000, 100, 20}}},
	{name: "subsets", title: "stats.BestSubsets", ours: subsets, peers: []peer{rscript}, threads: 2, shapes: []shape{{1000, 40, 5}}},
	{name: "rolling", title: "stats.Rolling, window 250", ours: rolling, peers: []peer{python}, shapes: []shape{{100_000, 5, 20}}},
	{name: "batches", title: "Accumulator.Add, 1,000 rows", ours: batches, peers: []peer{wholeSolve}, threads: 1,
		shapes: []shape{{1_000_000, 10, 0.8}, {100_000, 50, 0.8}}},
	{name: "rows", title: "Accumulator.AddRow", ours: singleRows, peers: []peer{wholeSolve}, threads: 1,
		shapes: []shape{{1_000_000, 10, 0.5}, {100_000, 50, 0.5}}},
	{name: "csv", title: "lsqdemo fit, whole process", ours: tool, peers: []peer{freadAndLM}, threads: 2, shapes: []shape{{1_000_000, 10, 3}}},
}

func solve(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(lsq.Solve(x, y)).Coef) }
}

func factor(x *mat.Dense, _ []float64) call {
	return func() func() []float64 {
		qr := must(householder.Factor(x))
		return func() (diagonal []float64) {
			r := qr.R()
			for j := range r.Row(0) {
				diagonal = append(diagonal, math.Abs(r.At(j, j)))
			}
			return diagonal
		}
	}
}

// product squares x into memory that exists already, as the peer does.
func product(x *mat.Dense, _ []float64) call {
	square := mat.Mul(x, x)
	data, _, _ := square.Raw()
	return func() func() []float64 {
		clear(data)
		square.AddMul(1, x, x)
		return func() []float64 { return square.Col(0) }
	}
}

func gram(x *mat.Dense, _ []float64) call {
	return func() func() []float64 { return given(mat.Mul(x.T(), x).Col(0)) }
}

func ols(x *mat.Dense, y []float64) call {
	return func() func() []float64 {
		fit := must(stats.OLS(x, y))
		_ = fit.Summary()
		return given(fit.StdErr)
	}
}

func robust(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(stats.OLS(x, y, stats.Covariance(stats.HC1))).StdErr) }
}

// each returns an answer that has one figure of every item.
func each[T any](items []T, figure func(T) float64) func() []float64 {
	return func() (figures []float64) {
		for _, item := range items {
			figures = append(figures, figure(item))
		}
		return figures
	}
}

func screen(x *mat.Dense, y []float64) call {
	return func() func() []float64 {
		return each(must(stats.Screen(x, y)).Columns, func(c stats.ScreenedColumn) float64 { return c.R2 })
	}
}

// forward uses AIC, which takes all 20 steps where BIC might stop.
func forward(x *mat.Dense, y []float64) call {
	return func() func() []float64 {
		path := must(stats.Forward(x, y, stats.MaxTerms(20), stats.Criterion(stats.AIC)))
		return each(path.Steps, func(s stats.Step) float64 { return s.R2 })
	}
}

func subsets(x *mat.Dense, y []float64) call {
	return func() func() []float64 {
		return each(must(stats.BestSubsets(x, y)).Models[1:], func(s stats.Subset) float64 { return s.R2 })
	}
}

func rolling(x *mat.Dense, y []float64) call {
	return func() func() []float64 { return given(must(stats.Rolling(x, y, 250)).StdErr.Row(len(y) - 1)) }
}
