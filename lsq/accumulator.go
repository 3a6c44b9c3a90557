package lsq

import (
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/stream"
	"github.com/qrfit/qrfit/mat"
)

// An Accumulator solves a problem whose rows come in pieces, or do not fit in
// memory. It keeps a few triangles of the columns' size, and so cannot refine
// its answer as [Solve] does.
//
// A call that returns an error leaves it as it was. Solve, N and MarshalBinary
// only read it; the other methods need it to themselves. Do not copy one by
// assignment: merge it into an empty one.
type Accumulator stream.Stream

func (a *Accumulator) rows() *stream.Stream { return (*stream.Stream)(a) }

// NewAccumulator returns an empty accumulator for an X of so many columns.
func NewAccumulator(cols int) *Accumulator { return (*Accumulator)(stream.New(cols)) }

// Reset empties the accumulator. It keeps its number of columns, and its memory
// for the rows to come.
func (a *Accumulator) Reset() { a.rows().Reset() }

// N returns the number of observations: rows added with a weight above 0.
func (a *Accumulator) N() int64 { return a.rows().N() }

// Add adds a batch of rows, which may be empty. It takes [Weights] and [Threads].
func (a *Accumulator) Add(x *mat.Dense, y []float64, opts ...Option) error {
	j := newJob(opts)
	defer j.release()
	rows, cols := x.Dims()
	if err := option.Check("Add", j.given, option.Weights|option.Threads); err != nil {
		return err
	}
	if rows == 0 && len(y) == 0 && len(j.data.Weights) == 0 {
		return nil
	}
	if err := a.rows().Accepts(int64(rows), cols); err != nil {
		return err
	}
	if err := j.data.Set(x, y); err != nil {
		return err
	}
	return a.rows().Add(&j.data)
}

// AddRow adds one row, on one thread. Its weight is 1 in an ordinary fit.
func (a *Accumulator) AddRow(x []float64, y, weight float64) error {
	return a.rows().AddRow(x, y, weight)
}

// Merge adds the rows of other, which it does not change.
func (a *Accumulator) Merge(other *Accumulator) error {
	if err := a.rows().Accepts(other.N(), other.rows().Cols()); err != nil || other.N() == 0 {
		return err
	}
	a.rows().Merge(other.rows(), 0)
	return nil
}

// Solve returns the solution for the rows so far; more may follow. It takes
// [MinNorm], [Ridge] and [Threads].
func (a *Accumulator) Solve(opts ...Option) (*Solution, error) {
	j := newJob(opts)
	defer j.release()
	if err := option.Check("Solve of an accumulator", j.given, option.MinNorm|option.Ridge|option.Threads); err != nil {
		return nil, err
	}
	if err := solver.CheckPenalties(j.data.Penalties, a.rows().Cols()); err != nil {
		return nil, err
	}
	all := a.rows().Reduction(j.data.Threads)
	if all == nil {
		return nil, stream.ErrEmpty
	}
	m := solver.FromReduction(all, &j.data)
	defer m.Release()
	s := new(Solution)
	if err := j.solve(s, m, 0); err != nil {
		return nil, err
	}
	return s, nil
}

// MarshalBinary returns a versioned form that is the same on every
// architecture. It holds a few triangles of 4·cols² bytes, six at most for a
// billion rows.
func (a *Accumulator) MarshalBinary() ([]byte, error) {
	if err := a.rows().Accepts(0, max(a.rows().Cols(), 0)); err != nil {
		return nil, err
	}
	return a.rows().Encode(), nil
}

// UnmarshalBinary replaces a with a stored accumulator, of any number of
// columns. Damaged data is [mat.ErrFormat].
func (a *Accumulator) UnmarshalBinary(data []byte) error {
	stored, err := stream.Decode(data)
	if err != nil {
		return err
	}
	*a = Accumulator(*stored)
	return nil
}
