package search

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

const flopsBetweenReports = 1e10

// readForAdditions starts the engine that suits a search from the forced terms. The triangle
// will do only if its rows are all those of the first model: no candidate has gaps of its own.
func (s *Search) readForAdditions() error {
	if s.Data == nil {
		return s.readTriangle()
	}
	if rows, _ := s.Data.Dims(); s.trianglePays() {
		if err := s.readTriangle(); err != nil || s.model.n == int64(rows) {
			return err
		}
	}
	e := newRowEngine(s)
	e.hold(s.termColumns(s.members))
	first, err := e.trial(nil)
	if err != nil || s.model != nil && s.model.n == first.n {
		return err
	}
	s.model, s.rows = first, e
	if first.n == 0 {
		return s.Data.FirstBadValue() // or else the caller finds too few rows
	}
	if err := e.updateProducts(); err != nil {
		return err
	}
	e.gappy = !slices.Equal(e.products.complete, e.products.used)
	return nil
}

// readTriangle makes the model's tableau that of all the columns, on the complete rows.
func (s *Search) readTriangle() error {
	r, err := s.reduceAll()
	if err != nil {
		return err
	}
	return s.useTriangle(r)
}

// useTriangle turns r, a reduction of all the columns, into the model's tableau.
func (s *Search) useTriangle(r *solver.Reduction) error {
	s.releaseRows()
	s.model = newTableau(r, indices(r.Cols), s.Intercept, s.Threads)
	s.model.places = indices(r.Cols)
	for _, term := range s.members {
		if r.N > 0 && !s.cancelled() {
			s.model.add(s.Terms[term].Columns)
		}
	}
	return s.Context.Err()
}

// reduceAll returns the triangle of all the columns, for the caller to keep.
func (s *Search) reduceAll() (*solver.Reduction, error) {
	if s.Data == nil {
		r := new(solver.Reduction)
		r.Copy(s.Reduction)
		return r, nil
	}
	rows, _ := s.Data.Dims()
	return s.reduce(0, rows, flopsBetweenReports)
}

// reduce reads a range of rows in parts of at most so many flops, and reports each.
func (s *Search) reduce(lo, hi int, flops float64) (*solver.Reduction, error) {
	rows, cols := s.Data.Dims()
	if hi-lo < 512 || reduceCost(rows, cols)*float64(hi-lo)/float64(rows) <= flops {
		part, r := s.Data.Rows(lo, hi), new(solver.Reduction)
		if r.ReduceForSearch(&part) != nil {
			return nil, s.readError()
		}
		return r, s.report("rows", hi, rows)
	}
	middle := lo + (hi-lo)/2
	upper, err := s.reduce(lo, middle, flops)
	if err != nil {
		return nil, err
	}
	lower, err := s.reduce(middle, hi, flops)
	if err != nil {
		return nil, err
	}
	upper.Merge(lower, s.Threads)
	return upper, s.Context.Err()
}
