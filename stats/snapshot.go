package stats

import (
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/stream"
	"github.com/qrfit/qrfit/lsq"
)

// A Snapshot is the rows of an accumulator at one moment. Its methods match the
// functions of the same names, but have no residuals to work with.
type Snapshot struct{ rows *solver.Reduction }

// FromAccumulator takes a snapshot; acc may go on. Its columns need no
// intercept among them.
func FromAccumulator(acc *lsq.Accumulator) *Snapshot {
	return &Snapshot{(*stream.Stream)(acc).Reduction(0)}
}

// newCall is the function of that name, for a method of s.
func (s *Snapshot) newCall(method string, opts []Option, takes option.Kind) (*call, error) {
	if s.rows == nil {
		return nil, stream.ErrEmpty
	}
	c, err := newCall(method+" of a snapshot", opts, takes&^(option.Weights|option.Covariance))
	if err != nil {
		return nil, err
	}
	return c, c.nameColumns(s.rows.Predictors())
}

// OLS is like the function [OLS], with NaN for the tests of the residuals, and
// without [Weights] and [Covariance].
func (s *Snapshot) OLS(opts ...Option) (*Fit, error) {
	c, err := s.newCall("OLS", opts, olsOptions)
	if err == nil {
		err = c.planTests()
	}
	if err != nil {
		return nil, err
	}
	return c.fitReduction(s.rows)
}

// fitReduction fits some or all of a snapshot's columns, which c names.
func (c *call) fitReduction(r *solver.Reduction) (*Fit, error) {
	m := solver.FromReduction(r, &solver.Problem{Intercept: c.intercept(), Threads: c.Threads})
	defer m.Release()
	return c.fit(m, nil)
}
