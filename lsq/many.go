package lsq

import (
	"errors"
	"fmt"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// SolveMany returns a solution for each column of y. It is faster than a call of
// [Solve] for each, since one factorization of x serves many of them.
func SolveMany(x, y *mat.Dense, opts ...Option) ([]*Solution, error) {
	j := newJob(opts)
	defer j.release()
	_, cols := x.Dims()
	rows, responses := y.Dims()
	if responses == 0 {
		return nil, fmt.Errorf("%w: y has no columns", mat.ErrShape)
	}
	solutions := make([]*Solution, responses)
	// The fold also reduces the responses against each other, which must not dominate.
	batches := parallel.Chunks(responses, max(2*cols, 32), 1)
	for batch := range batches.Parts {
		lo, hi := batches.Part(batch)
		if err := j.solveAll(solutions[lo:hi], x, y.Slice(0, rows, lo, hi)); err != nil {
			var bad *mat.ValueError
			if errors.As(err, &bad) && bad.Input == "y" {
				bad.Column = max(bad.Column, 0) + lo
			}
			return nil, err
		}
	}
	return solutions, nil
}

func (j *job) solveAll(solutions []*Solution, x, y *mat.Dense) error {
	if err := j.data.SetMany(x, y); err != nil {
		return err
	}
	m, err := solver.New(&j.data)
	if err != nil {
		return err
	}
	defer m.Release()
	for k := range solutions {
		solutions[k] = new(Solution)
		if err := j.solve(solutions[k], m, k); err != nil {
			return err
		}
	}
	return nil
}
