package search

import (
	"math"

	"github.com/qrfit/qrfit/internal/solver"
)

const (
	everything  = math.MaxInt32 / 2 // a number of additions for which only the fold will do
	usualSteps  = 20                // a guess at how many are to come
	longestFold = 1e10              // flops
)

// read sets up the tableau, by the cheaper way for so many additions.
func (s *Search) read(additions int) error {
	if err := s.Context.Err(); err != nil {
		return err
	}
	if s.totals != nil {
		r := new(solver.Reduction)
		r.Copy(&s.totals.Reduction)
		s.logWeights = s.totals.LogWeights
		s.useTriangle(r)
		return nil
	}
	var needed []int // the bounds on a column outside the basis do not extend to groups
	for _, term := range s.Terms {
		if term.Forced || len(term.Columns) > 1 {
			needed = append(needed, term.Columns...)
		}
	}
	rows, cols := s.data.Dims()
	if growthCost(len(needed)+additions+2*lookahead, cols) < foldCost(rows, cols) {
		return s.startBasis(needed)
	}
	if err := s.fold(); err != nil || s.N == int64(rows) && s.data.Weights == nil {
		return err
	}
	_, err := s.observe()
	return err
}

// foldCost is the work of folding, in flops for each element of the data.
func foldCost(rows, cols int) float64 {
	short, long := float64(min(rows, cols)), float64(max(rows, cols))
	return readCost + 2*short*(1-short/(3*long))
}

func (s *Search) observe() (*solver.Observations, error) {
	o, err := s.data.Observe()
	if err != nil {
		return nil, err
	}
	if s.N, s.Roots = o.N, o.Roots; s.data.Weights != nil {
		s.logWeights = 2 * solver.SumOfLogs(o.Roots)
	}
	return o, nil
}

func (s *Search) startBasis(needed []int) error {
	o, err := s.observe()
	if err != nil || s.N == 0 {
		return err
	}
	s.basis = &basis{Problem: s.data, Observations: o, context: s.Context}
	s.model = s.basis.start(s.Intercept)
	switch {
	case s.Context.Err() != nil:
		return s.Context.Err()
	case s.model == nil: // the fold can rescale
		return s.fold()
	}
	return s.resolve(needed)
}

// resolve makes the tableau hold the whole of the given columns.
func (s *Search) resolve(columns []int) error {
	if s.foldPays(len(columns)) {
		if err := s.fold(); err != nil {
			return err
		}
		return s.enterMembers()
	}
	s.basis.grow(s.model, columns)
	return s.Context.Err()
}

// foldPays reports whether to give up the basis, rather than bring in more
// columns. It does once the basis has cost as much as the fold, or is set to:
// among correlated columns the rivals of one step are no use for the next.
func (s *Search) foldPays(more int) bool {
	rows, cols := s.data.Dims()
	joined, steps := s.basis.joined, min(s.MaxTerms-len(s.members), usualSteps)
	stepCost := 3 * readCost * float64(min(rows, cols)) / float64(rows) // on the triangle
	budget := foldCost(rows, cols) + float64(steps)*stepCost
	if joined >= 2*lookahead {
		expected := joined * steps / max(len(s.members), 1)
		if growthCost(joined+expected, cols)-growthCost(joined, cols) > budget {
			return true
		}
	}
	return growthCost(joined+more, cols) > budget
}

// fold replaces the tableau with the complete one of the empty model.
func (s *Search) fold() error {
	rows, _ := s.data.Dims()
	s.basis, s.model = nil, nil
	r, err := s.reduce(0, rows, longestFold)
	if err != nil && s.Context.Err() == nil {
		return s.data.FirstBadValue() // with its row counted from the top
	}
	if err == nil {
		s.useTriangle(r)
	}
	return err
}

// reduce folds a range of rows in parts of at most so many flops, between which
// it can be cancelled.
func (s *Search) reduce(lo, hi int, flops float64) (*solver.Reduction, error) {
	rows, cols := s.data.Dims()
	if float64(hi-lo)*float64(cols)*foldCost(rows, cols) > flops && hi-lo >= 512 {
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
	part, r := s.data.Rows(lo, hi), new(solver.Reduction)
	if err := r.Reduce(&part); err != nil {
		return nil, err
	}
	return r, s.report("rows", hi, rows)
}

// useTriangle takes r over.
func (s *Search) useTriangle(r *solver.Reduction) {
	if s.N = r.N; s.N == 0 {
		return
	}
	origins := r.Origins(nil)
	rows := make([][]float64, r.Height)
	for i := range rows {
		rows[i] = r.Row(i)
	}
	s.exp = r.Exponent(r.Cols - 1)
	s.model = newTableau(rows, make([]float64, r.Cols), origins, s.Intercept, s.Threads)
}
