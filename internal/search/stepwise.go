package search

import (
	"fmt"
	"math"
	"slices"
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
func (s *Search) Stepwise(direction Direction) (path *Path, err error) {
	defer s.releaseRows()
	path = new(Path)
	if direction == Backward {
		path.Skipped, err = s.startFull()
	} else {
		err = s.start(s.readForAdditions)
	}
	if err != nil {
		return nil, err
	}
	path.Start = s.figures(s.model)
	visited := map[string]bool{}
	for {
		m, err := s.bestMove(direction)
		if err != nil {
			return nil, err
		}
		if m != nil && direction == Both {
			visited[fmt.Sprint(sorted(s.members))] = true
			path.Cycled = visited[fmt.Sprint(sorted(s.after(m)))]
		}
		if m == nil || path.Cycled {
			path.Terms, path.Starved = sorted(s.members), s.starved
			return path, nil
		}
		before := s.model.fit()
		if err := s.take(m); err != nil {
			return nil, err
		}
		path.Steps = append(path.Steps, s.step(m, before))
		if err := s.report("steps", len(path.Steps), 0); err != nil {
			return nil, err
		}
	}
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
		return without(s.members, []int{m.term})
	}
	return append(slices.Clone(s.members), m.term)
}

// take makes a move.
func (s *Search) take(m *move) (err error) {
	s.members = s.after(m)
	switch {
	case s.rows != nil:
		s.rows.hold(s.termColumns(s.members))
		s.model = m.model
		if m.drop { // it may give rows back
			s.model, err = s.rows.trial(nil)
		}
	case m.drop:
		s.model.drop(s.Terms[m.term].Columns)
	default:
		s.model.add(s.Terms[m.term].Columns)
	}
	return err
}

// step describes a move that has just been made, from a model with the fit before.
func (s *Search) step(m *move, before fit) Step {
	step := Step{m.term, m.drop, math.NaN(), s.figures(s.model)}
	small, large := m.from, m.to
	if m.drop {
		small, large = large, small
	}
	switch {
	case s.Criterion.Kind == PValues && small.residual > 0:
		step.Criterion = pValue(small, large, 0)
	case s.Criterion.Kind == PValues || large.residual == 0: // neither figure exists
	case small.rank == large.rank:
		step.Change = 0
	default:
		step.Change = finiteOrNaN(m.score - s.Criterion.threshold(before, m.drop))
	}
	return step
}
