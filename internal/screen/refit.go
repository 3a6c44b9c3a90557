package screen

import (
	"sync/atomic"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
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
		data := s.withGiven(1)
		if workers > 1 {
			data.Threads = 1
		}
		lo, hi := parallel.Split{N: len(open), Parts: workers, Unit: 1}.Part(worker)
		for _, j := range open[lo:hi] {
			s.copyColumn(data, len(s.given), j)
			var err error
			if s.results[j], err = refit(data); err != nil || bad.Load() {
				bad.Store(true)
				return
			}
			s.results[j].Refitted = true
		}
	})
	return !bad.Load()
}

// refit judges the last column of data.
func refit(data *solver.Problem) (Result, error) {
	m, err := solver.New(data)
	if err == solver.ErrNoObservations {
		return untested(0, TooFewRows), nil
	} else if err != nil {
		return Result{}, err
	}
	defer m.Release()
	x, rank, n := m.Width()-1, m.Rank(), m.N()
	df, e := n-int64(rank), m.Estimate(0, solver.Residuals)
	switch kept := m.Kept(rank-1) == x; {
	case n < fewestRows || df == 0:
		return untested(n, TooFewRows), nil
	case !kept && (rank == 1 || m.Norms(x).Centred <= 2*verdict.RankTolerance*m.Norms(x).Raw):
		return untested(n, Constant), nil
	case !kept:
		return untested(n, Collinear), nil
	case e.Squares().Constant:
		return untested(n, FlatResponse), nil
	case !e.Perfect():
		return tested(n, df, square(e.Scaled(x).Hi*lastRemainder(m)/e.Remainder()), 1, e.Coef(x), e.Coef(0)), nil
	case rank > 2 && perfectWithoutLast(data):
		return untested(n, FlatResponse), nil
	}
	return Result{N: n, R2: 1, Slope: e.Coef(x), Intercept: e.Coef(0), Verdict: Perfect}, nil
}

// lastRemainder returns the norm of what the other columns leave of the last.
func lastRemainder(m *solver.Model) float64 {
	last, basis, column := m.Rank()-1, m.Basis(), make([]wide.Float, m.Rank())
	if basis.Column(column, last); basis.Correction != nil {
		return 1 / column[last].Hi / basis.Correction.At(last, last)
	}
	return 1 / column[last].Hi
}

// perfectWithoutLast reports whether the other columns fit y perfectly on the
// rows of the last, whose values it spoils.
func perfectWithoutLast(data *solver.Problem) bool {
	rows, cols := data.X.Dims()
	for i := range rows {
		data.X.Set(i, cols-1, 0*data.X.At(i, cols-1)) // only the gaps remain
	}
	m, _ := solver.New(data) // the same rows have been read before
	defer m.Release()
	return m.Estimate(0, solver.Residuals).Perfect()
}
