package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// A Direction says which moves a stepwise search may make.
type Direction int

// The directions. Backward starts from all terms, the others from those forced.
const (
	Forward Direction = iota
	Backward
	Both
)

// A Step is a move, and the model after it. With p-values, its criterion is the move's.
type Step struct {
	Term   int
	Drop   bool
	Change float64 // in an information criterion, on the rows of the move and with the charge for them
	Figures
}

// A Path is the result of a stepwise search.
type Path struct {
	Start   Figures
	Steps   []Step
	Terms   []int // of the last model, in rising order
	Skipped []int // left out of the start of a backward search, as dependent
	Starved []int // could not enter the last model, for want of rows
	Cycled  bool  // the next step would have led back to an earlier model
}

// Stepwise makes the best move until none is good enough.
func (s *Search) Stepwise(direction Direction) (*Path, error) {
	defer s.releaseRows()
	path := new(Path)
	if err := s.startPath(path, direction); err != nil {
		return nil, err
	}
	path.Start = s.figures(s.model)
	visited := map[string]bool{}
	for {
		m, err := s.bestMove(direction)
		if err != nil {
			return nil, err
		}
		if m == nil {
			break
		}
		if direction == Both {
			visited[fmt.Sprint(slices.Sorted(slices.Values(s.members)))] = true
			if path.Cycled = visited[fmt.Sprint(slices.Sorted(slices.Values(s.after(m))))]; path.Cycled {
				break
			}
		}
		step, err := s.take(m)
		if err != nil {
			return nil, err
		}
		path.Steps = append(path.Steps, step)
		if err := s.report("steps", len(path.Steps), 0); err != nil {
			return nil, err
		}
	}
	path.Terms, path.Starved = slices.Sorted(slices.Values(s.members)), s.starved
	return path, nil
}

func (s *Search) startPath(path *Path, direction Direction) (err error) {
	if direction != Backward {
		return s.start(s.readForAdditions)
	}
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
	if err == nil {
		path.Skipped, err = s.enterAll(aliased)
	}
	return err
}

// aliasedInFull marks the columns that the solver leaves out of the fit of them all.
func (s *Search) aliasedInFull(r *solver.Reduction) ([]bool, error) {
	marks := make([]bool, r.Cols)
	if r.N == 0 {
		return marks, nil
	}
	full := solver.FromReduction(r, s.Intercept, s.Threads)
	if full.Rank() < full.Width() && int64(full.Rank()) < r.N && s.Data != nil { // the rows are better evidence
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
			if aliased[column] || forced && !t.makeRoom(column) { // forced columns have come out of turn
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
	out := s.termColumns(skipped)
	t.aliased = slices.DeleteFunc(t.aliased, func(column int) bool { return slices.Contains(out, column) })
	return skipped, nil
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// bestMove returns nil if no move is good enough.
func (s *Search) bestMove(direction Direction) (*move, error) {
	var drop *move
	var err error
	if direction != Forward {
		// P-values of drops and additions do not compare: drops go first.
		drop, err = s.bestDrop()
		if err != nil || direction == Backward || drop != nil && s.Criterion.Kind == PValues {
			return drop, err
		}
	}
	add, err := s.bestAddition()
	if add == nil || drop != nil && !s.beats(*add, *drop) {
		return drop, err
	}
	return add, err
}

// after returns the terms that a move would leave in the model.
func (s *Search) after(m *move) []int {
	if m.drop {
		return slices.DeleteFunc(slices.Clone(s.members), func(term int) bool { return term == m.term })
	}
	return append(slices.Clone(s.members), m.term)
}

// take makes a move.
func (s *Search) take(m *move) (step Step, err error) {
	threshold := s.Criterion.threshold(s.model.fit(), m.drop)
	switch s.members = s.after(m); {
	case s.rows != nil:
		s.rows.hold(s.termColumns(s.members))
		if s.model = m.model; m.drop { // it may give rows back
			if s.model, err = s.rows.trial(nil); err != nil {
				return step, err
			}
		}
	case m.drop:
		s.model.drop(s.Terms[m.term].Columns)
	default:
		s.model.add(s.Terms[m.term].Columns)
	}
	step = Step{m.term, m.drop, math.NaN(), s.figures(s.model)}
	small, large := m.from, m.to
	if m.drop {
		small, large = large, small
	}
	switch {
	case s.Criterion.Kind == PValues && small.residual > 0:
		step.Criterion = pValue(small, large, 0)
	case s.Criterion.Kind == PValues || large.residual == 0:
	case small.rank == large.rank:
		step.Change = 0
	default:
		step.Change = finiteOrNaN(m.score - threshold)
	}
	return step, nil
}
