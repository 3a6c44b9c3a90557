package screen

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
)

// refitUndecided gives each term that the sums left open a fit of its own.
func (s *job) refitUndecided() error {
	var open []int
	for j := range s.results {
		if s.results[j].Verdict == undecided {
			open = append(open, j)
		}
	}
	if open == nil {
		return nil
	}
	const flopsPerElement = 200
	workers := min(len(open), s.Threads.Workers(flopsPerElement*float64(len(open))*float64(len(s.y))*float64(len(s.given)+1)))
	errs := make([]error, workers)
	parallel.For(workers, workers, func(worker int) {
		f := fitter{job: s, threads: s.Threads}
		if workers > 1 {
			f.threads = 1
		}
		lo, hi := parallel.Split{N: len(open), Parts: workers, Unit: 1}.Part(worker)
		for _, j := range open[lo:hi] {
			term, err := s.read(j)
			if err != nil {
				errs[worker] = err
				return
			}
			s.results[j] = f.test(term)
			s.results[j].Refitted = true
		}
	})
	return cmp.Or(errs...)
}

// A fitter fits models to the rows of one term at a time.
type fitter struct {
	*job
	threads        parallel.Limit
	response, room []float64
}

// test compares the models with and without a term.
func (f *fitter) test(term []variable) Result {
	all := slices.Concat(f.given, term)
	f.response = f.observed(f.response, all)
	single := len(term) == 1 && term[0].levels == 0
	full, without := f.fit(all, term), fit{}
	switch {
	case full.tooLarge:
		return untested(full.n, TooManyLevels)
	case full.n < fewestRows || full.n == int64(full.rank):
		return untested(full.n, TooFewRows)
	}
	squares := verdict.Squares{Explained: full.lastShare, Residual: 1, DFModel: full.kept}
	if !single || full.perfect {
		without = f.fit(f.given, nil)
	}
	if !single {
		// A column that is kept counts, even if a nearly collinear given one made way for it.
		left := min(fold.Ldexp(full.residual/without.residual, full.exp-without.exp), 1)
		squares = verdict.Squares{Explained: (1 - left) * (1 + left), Residual: left * left, DFModel: max(full.rank-without.rank, full.kept)}
	}
	switch {
	case squares.DFModel == 0 && (full.rank == 1 || f.fit(term, nil).rank == 1):
		return untested(full.n, Constant)
	case squares.DFModel == 0:
		return untested(full.n, Collinear)
	case without.perfect:
		return untested(full.n, FlatResponse)
	case full.perfect:
		squares.Explained, squares.Residual = 1, 0
	}
	return tested(full.n, full.rank, squares, full.slope, full.intercept)
}

// A fit is what a test needs of one model.
type fit struct {
	n                 int64
	rank              int
	kept              int     // of the columns of the term under test, if it is all numbers
	residual          float64 // √RSS over 2^exp
	exp               int
	perfect, tooLarge bool

	// For a term of one column. Its share is of the sum of squares, in units of RSS.
	slope, intercept, lastShare float64
}

const (
	// mostDummies levels of a given category are written out, so that sums can serve.
	mostDummies = 32
	// mostWork bounds rows × levels², for the categories that are written out.
	mostWork = 1e11
)

// fit regresses the response on variables that end with those of term. It absorbs the
// category with most levels, and writes out the dummies of any others.
func (f *fitter) fit(variables, term []variable) fit {
	var absorbed variable
	k, dummies := 0, 0.0
	for i, v := range variables {
		dummies += float64(v.levels)
		if v.levels > absorbed.levels && (v.levels > mostDummies || i == len(variables)-1) {
			k, absorbed = i, v
		}
	}
	if float64(len(f.y))*square(dummies-float64(absorbed.levels)) > mostWork {
		return fit{n: f.count(f.response), tooLarge: true}
	}
	if absorbed.levels > 0 {
		variables = slices.Concat(variables[:k], variables[k+1:])
	}
	data := f.problem(&f.room, variables, f.response)
	data.Threads = f.threads
	m, within := absorb(data, absorbed)
	if m == nil {
		return fit{}
	}
	defer m.Release()
	e, last := m.Estimate(0, solver.Residuals), m.Width()-1
	_, weightExp := m.Weights()
	r := fit{n: m.N(), rank: m.Rank() + within.extraRank, residual: e.Remainder(), exp: e.Unit() + weightExp + within.yExp, perfect: e.Perfect()}
	numeric := !slices.ContainsFunc(term, func(v variable) bool { return v.levels > 0 })
	for i := m.Rank() - 1; numeric && m.Kept(i) > last-len(term); i-- {
		r.kept++
	}
	r.slope, r.intercept = math.NaN(), math.NaN()
	if len(term) == 1 && r.kept == 1 {
		r.slope, r.intercept = within.coefficients(e, last)
		r.lastShare = square(e.Scaled(last).Hi * lastRemainder(m) / r.residual)
	}
	return r
}

// lastRemainder returns the norm of what the other columns leave of the last.
func lastRemainder(m *solver.Model) float64 {
	last, basis, column := m.Rank()-1, m.Basis(), make([]wide.Float, m.Rank())
	basis.Column(column, last)
	if basis.Correction != nil {
		return 1 / column[last].Hi / basis.Correction.At(last, last)
	}
	return 1 / column[last].Hi
}
