package lsq

import (
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// SolveMany returns a solution for each column of y. It is faster than a call of
// [Solve] for each, since one factorization of x serves them all.
func SolveMany(x, y *mat.Dense, opts ...Option) ([]*Solution, error) {
	j := newJob(opts)
	defer j.release()
	_, cols := x.Dims()
	_, responses := y.Dims()
	var solutions []*Solution
	many := solver.Many{Problem: j.data, Goal: solver.Coefficients}
	many.Begin = func(*solver.Model) {
		if solutions == nil { // the shapes have passed
			solutions = newSolutions(responses, cols)
		}
	}
	many.Visit = func(k int, m *solver.Model, e *solver.Estimate) error { return j.keep(solutions[k], m, e) }
	if err := many.Fit(x, y); err != nil {
		return nil, err
	}
	return solutions, nil
}

// newSolutions returns n solutions with room for their coefficients, in three blocks.
func newSolutions(n, cols int) []*Solution {
	solutions, block, coef := make([]*Solution, n), make([]Solution, n), make([]float64, n*cols)
	for k := range block {
		solutions[k], block[k].Coef = &block[k], coef[k*cols:][:0:cols]
	}
	return solutions
}
