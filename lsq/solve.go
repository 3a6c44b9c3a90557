// Package lsq solves linear least-squares problems: it finds the b that
// minimizes ‖y − X·b‖.
//
// [Solve] reads X on all cores, in memory that does not grow with the rows.
// Only where rounding would cost digits does it read X again, to refine the
// answer. An [Accumulator] takes the rows in pieces.
//
// The model has exactly the columns given; for an intercept, include a column
// of ones, best as the first. NaN and Inf are errors. For standard errors,
// tests and missing values, use package stats.
package lsq

import (
	"fmt"
	"slices"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A Solution is the least-squares fit of one response.
type Solution struct {
	// Coef has a coefficient for each column of X. Those of aliased columns
	// are 0, except under [MinNorm].
	Coef []float64
	// AliasedColumns lists the columns that depend on the others. Of columns that
	// depend on each other that is the last, unless dropping it would cost fit.
	AliasedColumns []int
	// Rank is the number of the other columns.
	Rank int
	// ResidualNorm is ‖y − X·Coef‖, each row times the square root of its weight.
	ResidualNorm float64
}

// Solve returns the least-squares solution of x·b = y.
func Solve(x *mat.Dense, y []float64, opts ...Option) (*Solution, error) {
	s := new(Solution)
	if err := SolveInto(s, x, y, opts...); err != nil {
		return nil, err
	}
	return s, nil
}

// SolveInto is [Solve] into the memory of s, so that a loop of small fits
// allocates nothing, except under [MinNorm]. After an error s is as it was.
func SolveInto(s *Solution, x *mat.Dense, y []float64, opts ...Option) error {
	j := newJob(opts)
	defer j.release()
	if err := j.data.Set(x, y); err != nil {
		return err
	}
	if j.given&option.MinNorm != 0 && j.solveWide(s) {
		return nil
	}
	m, err := solver.New(&j.data)
	if err != nil {
		return err
	}
	defer m.Release()
	return j.solve(s, m, 0)
}

// A job is the options and the working memory of one call.
type job struct {
	given option.Kind
	data  solver.Problem
	coef  []float64
}

var idleJobs scratch.Pool[job]

func newJob(opts []Option) *job {
	j := idleJobs.Get()
	for _, set := range opts {
		if set != nil {
			j.given |= set(j)
		}
	}
	j.data.CoefficientsOnly = j.given&option.MinNorm == 0
	return j
}

func (j *job) release() {
	j.given, j.data = 0, solver.Problem{}
	idleJobs.Put(j)
}

// solveWide sets s to the shortest solution, if X is wide and well conditioned.
func (j *job) solveWide(s *Solution) bool {
	coef, residual := j.data.Underdetermined()
	if coef == nil {
		return false
	}
	s.Rank, _ = j.data.X.Dims()
	s.Coef, s.AliasedColumns, s.ResidualNorm = append(s.Coef[:0], coef...), s.AliasedColumns[:0], residual
	for k := s.Rank; k < len(coef); k++ {
		s.AliasedColumns = append(s.AliasedColumns, k)
	}
	return true
}

// solve sets s to the fit of response k, unless that fails.
func (j *job) solve(s *Solution, m *solver.Model, k int) error {
	return j.keep(s, m, m.Estimate(k, solver.Coefficients))
}

// keep sets s to an estimate, unless that fails.
func (j *job) keep(s *Solution, m *solver.Model, e *solver.Estimate) error {
	j.coef = j.coef[:0]
	for i := range m.Width() {
		j.coef = append(j.coef, e.Coef(i))
	}
	if j.given&option.MinNorm != 0 {
		if err := e.Shorten(j.coef); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(j.coef, func(v float64) bool { return v-v != 0 }) {
		return fmt.Errorf("%w: a coefficient overflows; change the units of x or y", mat.ErrNotFinite)
	}
	s.Coef, s.AliasedColumns = append(s.Coef[:0], j.coef...), m.AppendAliased(s.AliasedColumns[:0])
	s.Rank, s.ResidualNorm = m.Rank(), e.ResidualNorm(j.coef)
	return nil
}
