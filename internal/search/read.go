package search

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// Costs are in flops.
const (
	readCost    = 40   // of an element that comes from memory
	longestFold = 1e10 // between two chances to cancel
	usualSteps  = 20   // a guess, where MaxTerms gives none
)

// reduceCost is the work of making the triangle of so many rows and columns.
func reduceCost(rows, cols int) float64 {
	short, long := float64(min(rows, cols)), float64(max(rows, cols))
	return short * long * (readCost + 2*short*(1-short/(3*long)))
}

// triangleCost is the work of taking so many steps on the triangle, and of making it.
func triangleCost(rows, cols, steps int) float64 {
	return reduceCost(rows, cols) + 3*readCost*float64(steps)*float64(min(rows, cols))*float64(cols)
}

// readForAdditions starts the engine that suits a search from the forced terms.
func (s *Search) readForAdditions() error {
	if s.Data == nil {
		return s.readTriangle()
	}
	rows, cols := s.Data.Dims()
	steps := min(s.MaxTerms-len(s.members), len(s.Terms), usualSteps)
	if triangleCost(rows, cols, steps) < s.rowsCost(steps) {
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
	e.gappy = slices.Contains(e.products.gappy, true)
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
	if err := r.Reduce(&part); err != nil {
		return nil, err
	}
	return r, s.report("rows", hi, rows)
}
