package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A Term is columns that enter and leave together.
type Term struct {
	Columns []int

	// Needs lists the terms without which a stepwise search never holds this one, such
	// as the parts of an interaction. No term may need itself, even through others.
	Needs []int

	forced bool
}

// A Search is one run of one method, on either Data or a Reduction. It only reads them.
type Search struct {
	Data      *solver.Problem
	Reduction *solver.Reduction

	Terms     []Term // in order of preference
	Intercept bool
	MaxTerms  int // forced ones included
	Criterion Criterion
	Threads   parallel.Limit
	Context   context.Context
	Progress  func(stage string, done, total int64)

	members []int      // the model's terms, in order of entry
	model   *tableau   // of all the columns, or with rows set, of the model's alone
	rows    *rowEngine // nil if the search works on the triangle
	starved []int      // terms that had too few rows to enter, when last looked at
	gains   []gain     // of the candidates, when last bounded
}

// Force keeps terms, and all that they need, in every model. It returns how many that is.
func (s *Search) Force(terms []int) int {
	for i, needed := range s.needed(terms) {
		s.Terms[i].forced = needed
	}
	for _, term := range terms {
		s.Terms[term].forced = true
	}
	for i, term := range s.Terms {
		if term.forced {
			s.members = append(s.members, i)
		}
	}
	return len(s.members)
}

// needed marks the terms that the given ones need, directly or not.
func (s *Search) needed(terms []int) []bool {
	marks := make([]bool, len(s.Terms))
	for terms = slices.Clone(terms); len(terms) > 0; terms = terms[1:] {
		for _, need := range s.Terms[terms[0]].Needs {
			if !marks[need] {
				marks[need], terms = true, append(terms, need)
			}
		}
	}
	return marks
}

// A RowsError says that there are too few observations to search.
type RowsError struct{ Have, Need int64 }

// Error gives the two counts.
func (e *RowsError) Error() string {
	return fmt.Sprintf("there are %d, and at least %d are needed", e.Have, e.Need)
}

// report tells of progress, and returns an error if the search is to end.
func (s *Search) report(stage string, done, total int) error {
	if s.Progress != nil {
		s.Progress(stage, int64(done), int64(total))
	}
	return s.Context.Err()
}

func (s *Search) cancelled() bool { return s.Context.Err() != nil }

// readError says why a reading of some rows or columns has failed, in terms of all the data.
func (s *Search) readError() error {
	if err := s.Context.Err(); err != nil {
		return err
	}
	return s.Data.FirstBadValue()
}

// start calls read, which sets up the model of the forced terms, and checks that there
// are enough observations to search from it.
func (s *Search) start(read func() error) error {
	if err := s.Context.Err(); err != nil {
		return err
	}
	if err := read(); err != nil {
		return err
	}
	need := int64(1) // a residual degree of freedom
	if len(s.members) < min(len(s.Terms), s.MaxTerms) {
		need++
	}
	if s.model.n < need+int64(s.model.rank) {
		return &RowsError{s.model.n, need + int64(s.width(s.members))}
	}
	return nil
}

func (s *Search) termColumns(terms []int) (columns []int) {
	for _, term := range terms {
		columns = append(columns, s.Terms[term].Columns...)
	}
	return columns
}

// width counts the coefficients of a model.
func (s *Search) width(terms []int) int {
	if s.Intercept {
		return 1 + len(s.termColumns(terms))
	}
	return len(s.termColumns(terms))
}

// Figures describe a model on its own rows, in the units of the data.
type Figures struct {
	N         int64
	RSS, R2   float64
	Criterion float64 // NaN for a perfect fit, and for p-values
	Perfect   bool
}

func (s *Search) figures(t *tableau) Figures {
	f, y := t.fit(), t.columns[t.response()]
	squares := verdict.Partition(&y.Norms, f.residual, t.rank, t.spansConstant())
	criterion := s.Criterion.penalty(float64(t.rank), t.n) - 2*verdict.LogLikelihood(f.residual, y.exp, t.n, t.logWeights)
	return Figures{t.n, fold.Ldexp(squares.Residual, 2*y.exp), squares.R2(), finiteOrNaN(criterion), f.residual == 0}
}

func finiteOrNaN(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// indices returns 0 to n−1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// sorted returns the terms of all the lists in rising order.
func sorted(lists ...[]int) []int {
	terms := slices.Concat(lists...)
	slices.Sort(terms)
	return terms
}

// without returns those of a that are not in b.
func without(a, b []int) []int {
	return slices.DeleteFunc(slices.Clone(a), func(i int) bool { return slices.Contains(b, i) })
}
