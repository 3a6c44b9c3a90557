package screen

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
)

// refitUndecided gives each column that the sums left open a fit of its own. It
// reports false if it meets a bad value.
func (s *job) refitUndecided() (finite bool) {
	var open []int
	for j := range s.results {
		if s.results[j].Verdict == undecided {
			open = append(open, j)
		}
	}
	if open == nil {
		return true
	}
	const flopsPerElement = 200
	workers := min(len(open), s.Threads.Workers(flopsPerElement*float64(len(open))*float64(len(s.y))*float64(len(s.given)+1)))
	var bad atomic.Bool
	parallel.For(workers, workers, func(worker int) {
		data, model := s.withGiven(1), new(solver.Model)
		if workers > 1 {
			data.Threads = 1
		}
		lo, hi := parallel.Split{N: len(open), Parts: workers, Unit: 1}.Part(worker)
		for _, j := range open[lo:hi] {
			s.copyColumn(data, len(s.given), j)
			if bad.Load() || model.Reduce(data) != nil {
				bad.Store(true)
				return
			}
			s.results[j] = refit(model, data)
			s.results[j].Refitted = true
		}
	})
	return !bad.Load()
}

// refit judges the last column of data, which m has reduced.
func refit(m *solver.Model, data *solver.Problem) Result {
	if m.N < fewestRows {
		return untested(m.N, TooFewRows)
	}
	m.Decide(1, true)
	x, rank := m.Response-1, len(m.Kept)
	df := m.N - int64(rank)
	switch kept := slices.Contains(m.Kept, x); {
	case df == 0:
		return untested(m.N, TooFewRows)
	case !kept && (rank == 1 || m.Centred[x] <= 2*fold.RankTolerance*m.Raw[x]):
		return untested(m.N, Constant)
	case !kept:
		return untested(m.N, Collinear)
	case m.Constant(m.Response):
		return untested(m.N, FlatResponse)
	}
	e := m.Estimate(0, data, solver.Residuals)
	slope, intercept := m.Unscaled(e, x), m.Unscaled(e, 0)
	if !m.Perfect(e) {
		return tested(m.N, df, square(e.Coef[x].Hi*novelty(m, data)/e.Residual), 1, slope, intercept)
	}
	if rank > 2 && perfectWithoutLast(data) {
		return untested(m.N, FlatResponse)
	}
	return Result{N: m.N, R2: 1, Slope: slope, Intercept: intercept, P: math.NaN(), Verdict: Perfect}
}

// novelty returns the norm of what the other columns leave of the last.
func novelty(m *solver.Model, data *solver.Problem) float64 {
	last, basis := len(m.Kept)-1, m.Basis(data, data.Threads)
	if basis.Correction != nil {
		return 1 / basis.Inverse.At(last, last) / basis.Correction.At(last, last)
	}
	return 1 / basis.Inverse.At(last, last)
}

// perfectWithoutLast reports whether the other columns fit y perfectly on the
// rows of the last, whose values it spoils.
func perfectWithoutLast(data *solver.Problem) bool {
	rows, cols := data.X.Dims()
	for i := range rows {
		data.X.Set(i, cols-1, 0*data.X.At(i, cols-1)) // only the gaps remain
	}
	var m solver.Model
	if err := m.Reduce(data); err != nil {
		panic(err) // the same rows have been reduced before
	}
	m.Decide(1, true)
	return m.Perfect(m.Estimate(0, data, solver.Residuals))
}
