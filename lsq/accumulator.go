package lsq

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// An Accumulator solves a problem whose rows come in pieces, or do not fit in
// memory. It keeps a few triangles of the columns' size, and so cannot refine
// its answer as [Solve] does.
//
// A call that returns an error leaves it as it was. Solve, N and MarshalBinary
// only read it; the other methods need it to themselves. Do not copy one by
// assignment: merge it into an empty one.
type Accumulator struct{ stream solver.Stream }

// NewAccumulator returns an empty accumulator for an X of so many columns.
func NewAccumulator(cols int) *Accumulator { return &Accumulator{solver.Stream{Cols: cols}} }

// N returns the number of observations: rows added with a weight above 0.
func (a *Accumulator) N() int64 { return a.stream.N() }

// Add adds a batch of rows, which may be empty. It takes [Weights] and [Threads].
func (a *Accumulator) Add(x *mat.Dense, y []float64, opts ...Option) error {
	j := newJob(opts)
	defer j.release()
	rows, cols := x.Dims()
	if j.minNorm {
		return fmt.Errorf("%w: MinNorm belongs to Solve, not to Add", mat.ErrOption)
	}
	if rows == 0 && len(y) == 0 && len(j.data.Weights) == 0 {
		return nil
	}
	if err := a.stream.Accepts(int64(rows), cols); err != nil {
		return err
	}
	if err := j.data.Set(x, y); err != nil {
		return err
	}
	return a.stream.Add(&j.data)
}

// AddRow adds one row, on one thread. Its weight is 1 in an ordinary fit.
func (a *Accumulator) AddRow(x []float64, y, weight float64) error {
	return a.stream.AddRow(x, y, weight)
}

// Merge adds the rows of other, which it does not change.
func (a *Accumulator) Merge(other *Accumulator) error {
	if err := a.stream.Accepts(other.N(), other.stream.Cols); err != nil || other.N() == 0 {
		return err
	}
	a.stream.Merge(&other.stream, 0)
	return nil
}

// Solve returns the solution for the rows so far; more may follow. It takes
// [MinNorm] and [Threads].
func (a *Accumulator) Solve(opts ...Option) (*Solution, error) {
	j := newJob(opts)
	defer j.release()
	if j.data.Weights != nil {
		return nil, fmt.Errorf("%w: Weights belongs to Add, not to Solve", mat.ErrOption)
	}
	if a.N() == 0 {
		return nil, fmt.Errorf("%w: the accumulator is empty", mat.ErrTooFewRows)
	}
	j.model.Reduction = a.stream.Totals(j.data.Threads).Reduction
	j.model.Decide(1, false)
	s := new(Solution)
	if err := j.solve(s, 0, nil); err != nil {
		return nil, err
	}
	return s, nil
}

// MarshalBinary returns a versioned form that is the same on every
// architecture. It holds a few triangles of 4·cols² bytes, six at most for a
// billion rows.
func (a *Accumulator) MarshalBinary() ([]byte, error) {
	if err := a.stream.Accepts(0, max(a.stream.Cols, 0)); err != nil {
		return nil, err
	}
	return a.stream.Encode(), nil
}

// UnmarshalBinary replaces a with a stored accumulator, of any number of
// columns. Damaged data is [mat.ErrFormat].
func (a *Accumulator) UnmarshalBinary(data []byte) error {
	stream, err := solver.Decode(data)
	if err != nil {
		return err
	}
	a.stream = *stream
	return nil
}
