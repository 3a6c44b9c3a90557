package search

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// startFull sets up the model of all the terms, and returns those that it has no use for.
func (s *Search) startFull() (skipped []int, err error) {
	var aliased []bool
	err = s.start(func() error {
		r, err := s.reduceAll()
		if err != nil {
			return err
		}
		if aliased, err = s.aliasedInFull(r); err != nil {
			return err
		}
		return s.useTriangle(r)
	})
	if err != nil {
		return nil, err
	}
	return s.enterAll(aliased)
}

// aliasedInFull marks the columns that the solver leaves out of the fit of them all.
func (s *Search) aliasedInFull(r *solver.Reduction) ([]bool, error) {
	marks := make([]bool, r.Cols)
	if r.N == 0 {
		return marks, nil
	}
	full := solver.FromReduction(r, &solver.Problem{Intercept: s.Intercept, Threads: s.Threads})
	if full.Rank() < full.Width() && int64(full.Rank()) < r.N && s.Data != nil { // with the rows it can refine its verdicts
		full.Release()
		var err error
		if full, err = solver.New(s.Data); err != nil {
			return nil, err
		}
	}
	defer full.Release()
	first := r.Cols - 1 - full.Width()
	for _, j := range full.AppendAliased(nil) {
		marks[first+j] = true
	}
	return marks, nil
}

// enterAll makes the full model. It skips each term that adds nothing, unless another needs it.
func (s *Search) enterAll(aliased []bool) (skipped []int, err error) {
	t, forced := s.model, len(s.members) > 0
	for i, term := range s.Terms {
		if err := s.Context.Err(); err != nil {
			return nil, err
		}
		if term.forced {
			continue
		}
		adds := false
		for _, column := range term.Columns {
			// The solver took the columns in order, so its verdicts do not allow for later ones that are forced.
			if aliased[column] || forced && !t.makeRoom(column) {
				t.aliased = append(t.aliased, column)
			} else {
				t.enter(t.place(column))
				adds = true
			}
		}
		if int64(t.rank) >= t.n {
			return nil, &RowsError{t.n, int64(s.width(indices(len(s.Terms)))) + 1}
		}
		if adds {
			s.members = append(s.members, i)
		} else {
			skipped = append(skipped, i)
		}
	}
	needed := s.needed(s.members)
	for _, term := range skipped {
		if needed[term] {
			s.members = append(s.members, term)
		}
	}
	skipped = slices.DeleteFunc(skipped, func(term int) bool { return needed[term] })
	t.aliased = without(t.aliased, s.termColumns(skipped))
	return skipped, nil
}
