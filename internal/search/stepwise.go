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
	Term int
	Drop bool
	Figures
}

// A Path is the result of a stepwise search.
type Path struct {
	Start   Figures
	Steps   []Step
	Terms   []int // of the last model, in rising order
	Skipped []int // left out of the start of a backward search, as dependent
	Cycled  bool  // the next step would have led back to an earlier model
}

// Stepwise makes the best move until none is good enough.
func (s *Search) Stepwise(direction Direction) (*Path, error) {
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
		path.Steps = append(path.Steps, s.take(m))
		if err := s.report("steps", len(path.Steps), 0); err != nil {
			return nil, err
		}
	}
	path.Terms = slices.Sorted(slices.Values(s.members))
	return path, nil
}

func (s *Search) startPath(path *Path, direction Direction) error {
	switch {
	case direction != Backward && s.MaxTerms < len(s.Terms):
		return s.start(min(s.MaxTerms, 4*usualSteps))
	case direction != Backward:
		return s.start(usualSteps)
	}
	if err := s.start(everything); err != nil {
		return err
	}
	for i, term := range s.Terms {
		if err := s.Context.Err(); err != nil {
			return err
		}
		rank, aliased := s.model.rank, len(s.model.aliased)
		if term.Forced {
			continue
		}
		switch s.model.add(term.Columns); {
		case int64(s.model.rank) >= s.N:
			return &RowsError{s.N, int64(s.width(indices(len(s.Terms)))) + 1}
		case s.model.rank == rank:
			s.model.aliased, path.Skipped = s.model.aliased[:aliased], append(path.Skipped, i)
		default:
			s.members = append(s.members, i)
		}
	}
	return nil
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
func (s *Search) take(m *move) Step {
	before := s.model.fit()
	if s.members = s.after(m); m.drop {
		s.model.drop(s.Terms[m.term].Columns)
	} else {
		s.model.add(s.Terms[m.term].Columns)
	}
	step := Step{m.term, m.drop, s.figures(s.model)}
	if s.Criterion.Kind == PValues {
		small, large := before, s.model.fit()
		if m.drop {
			small, large = large, small
		}
		if step.Criterion = pValue(small, large, float64(s.N)); large.residual == 0 {
			step.Criterion = math.NaN()
		}
	}
	return step
}
