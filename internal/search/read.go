package search

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// longestFold is the most flops between two chances to cancel.
const longestFold = 1e10

// readForAdditions starts the engine that suits a search from the forced terms.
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
	s.rows = e
	e.hold(s.termColumns(s.members))
	model, err := e.trial(nil)
	if err != nil || s.model != nil && s.model.n == model.n { // the gaps are not the candidates'
		s.releaseRows()
		return err
	}
	if s.model = model; model.n == 0 {
		return s.Data.FirstBadValue()
	}
	if err := e.update(); err != nil {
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

// useTriangle takes r over.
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

func (s *Search) reduceAll() (*solver.Reduction, error) {
	if s.Data == nil {
		r := new(solver.Reduction)
		r.Copy(s.Reduction)
		return r, nil
	}
	rows, _ := s.Data.Dims()
	r, err := s.reduce(0, rows, longestFold)
	if err != nil && !s.cancelled() {
		err = s.Data.FirstBadValue() // with its row counted from the top
	}
	return r, err
}

// reduce reads a range of rows in parts of at most so many flops.
func (s *Search) reduce(lo, hi int, flops float64) (*solver.Reduction, error) {
	rows, cols := s.Data.Dims()
	if reduceCost(rows, cols)*float64(hi-lo)/float64(rows) > flops && hi-lo >= 512 {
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
	part, r := s.Data.Rows(lo, hi), new(solver.Reduction)
	if err := r.ReduceForSearch(&part); err != nil {
		return nil, err
	}
	return r, s.report("rows", hi, rows)
}
