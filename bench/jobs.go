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
	correlation float64                    // of neighbouring columns
	missing     float64                    // the share of cells
	threads     int                        // the only count that it is timed on, if not 0
}

type shape struct{ rows, cols int }

func qrFlops(n, p float64) float64 { return 2*n*p*p - 2*p*p*p/3 }

// solveFlops counts the Gram route for a tall X.
func solveFlops(n, p float64) float64 {
	if n < 750+9*p {
		return qrFlops(n, p)
	}
	return n*p*p + p*p*p/3
}

var jobs = []job{
	{name: "solve", title: "lsq.Solve", ours: solve, peers: []peer{openBLAS, mkl, gonum}, flops: solveFlops, shapes: []shape{
		{300, 3}, {1000, 10}, {10_000, 20}, {1_000_000, 10}, {100_000, 50}, {100_000, 200}, {10_000, 500}, {2000, 2000}}},
	{name: "solve", title: "lsq.Solve, correlation 0.97", ours: solve, peers: []peer{openBLAS, mkl}, flops: solveFlops, correlation: 0.97, shapes: []shape{
		{10_000, 20}, {100_000, 50}, {100_000, 200}, {10_000, 500}}},
	{name: "factor", title: "householder.Factor", ours: factor, peers: []peer{openBLAS, mkl}, flops: qrFlops, shapes: []shape{
		{10_000, 20}, {100_000, 200}, {10_000, 500}, {2000, 2000}}},
	{name: "product", title: "Dense.AddMul", ours: product, peers: []peer{openBLAS}, flops: func(n, _ float64) float64 { return 2 * n * n * n },
		shapes: []shape{{64, 64}, {1000, 1000}}},
	{name: "gram", title: "mat.Mul for XᵀX", ours: gram, peers: []peer{openBLAS}, flops: func(n, p float64) float64 { return n * p * (p + 1) },
		shapes: []shape{{100_000, 50}}},
	{name: "ols", title: "stats.OLS and Summary", ours: ols, peers: []peer{python, rscript}, flops: solveFlops, shapes: []shape{
		{300, 2}, {10_000, 20}, {100_000, 200}, {1_000_000, 10}}},
	{name: "robust", title: "stats.OLS with HC1", ours: robust, peers: []peer{python}, shapes: []shape{{1_000_000, 10}}},
	{name: "screen", title: "stats.Screen, 5% missing", ours: screen, peers: []peer{python, rscript}, missing: 0.05, threads: 2,
		shapes: []shape{{1000, 300}, {100_000, 500}}},
	{name: "forward", title: "stats.Forward, 20 steps", ours: forward, peers: []peer{rscript}, threads: 2,
		shapes: []shape{{1000, 300}, {10_000, 500}, {100_000, 100}}},
	{name: "subsets", title: "stats.BestSubsets", ours: subsets, peers: []peer{rscript}, threads: 2, shapes: []shape{{1000, 40}}},
	{name: "rolling", title: "stats.Rolling, window 250", ours: rolling, peers: []peer{python}, shapes: []shape{{100_000, 5}}},
	{name: "batches", title: "Accumulator.Add, 1,000 rows", ours: batches, peers: []peer{wholeSolve}, threads: 1,
		shapes: []shape{{1_000_000, 10}, {100_000, 50}}},
	{name: "rows", title: "Accumulator.AddRow", ours: singleRows, peers: []peer{wholeSolve}, threads: 1,
		shapes: []shape{{1_000_000, 10}, {100_000, 50}}},
	{name: "csv", title: "lsqdemo fit, whole process", ours: tool, peers: []peer{freadAndLM}, threads: 2, shapes: []shape{{1_000_000, 10}}},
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

func robust(x *mat.Dense, y []float64) call { return errorsBy(stats.HC1, x, y) }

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
