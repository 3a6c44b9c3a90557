package stats

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// A Snapshot is the rows of an accumulator at one moment. Its methods match the
// functions of the same names, but have no residuals to work with.
type Snapshot struct {
	totals *solver.Totals
	err    error
}

// FromAccumulator takes a snapshot; acc may go on. Its columns need no
// intercept among them.
func FromAccumulator(acc *lsq.Accumulator) *Snapshot {
	if acc.N() == 0 {
		return &Snapshot{err: fmt.Errorf("%w: the accumulator is empty", mat.ErrTooFewRows)}
	}
	stored, err := acc.MarshalBinary()
	if err != nil {
		return &Snapshot{err: err}
	}
	stream, err := solver.Decode(stored)
	if err != nil {
		return &Snapshot{err: err}
	}
	return &Snapshot{totals: stream.Totals(0)}
}

// configure is the function of that name, for a method of s.
func (s *Snapshot) configure(method string, opts []Option, takes ...string) (*config, error) {
	if s.err != nil {
		return nil, s.err
	}
	c, err := configure(method+" of a snapshot", opts, takes...)
	if err != nil {
		return nil, err
	}
	return c, c.nameColumns(s.totals.Cols - 2)
}

// OLS is like the function [OLS], with NaN for the tests of the residuals. It takes [Names],
// [Response], [NoIntercept] and [Threads].
func (s *Snapshot) OLS(opts ...Option) (*Fit, error) {
	c, err := s.configure("OLS", opts, "NoIntercept")
	if err != nil {
		return nil, err
	}
	return s.fit(c, &s.totals.Reduction)
}

// fit fits a reduction of some or all of the snapshot's columns, which c names.
func (s *Snapshot) fit(c *config, columns *solver.Reduction) (*Fit, error) {
	a := &analysis{config: c, logWeights: s.totals.LogWeights, weighted: s.totals.Weighted}
	a.model.Copy(columns)
	a.model.Decide(1, !c.noIntercept)
	return a.fit()
}
