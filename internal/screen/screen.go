// Package screen regresses one response on each term of a matrix in turn, over
// the rows that each term has. A term is a column, a group of them, or a category.
//
// One pass takes the sums of every column, less a shift. Sums of squares can
// cancel, overflow and underflow, so they decide only the columns for which a
// check shows that they have not, and that no verdict is in doubt. Each other
// term is read again and fitted by package solver.
package screen

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A Verdict says which figures a term has.
type Verdict uint8

// The verdicts. Only Tested, Perfect and Overflow come with any figure but N.
const (
	undecided Verdict = iota // by the sums
	Tested
	Given
	Perfect // P is 0
	TooFewRows
	Constant
	Collinear     // with the given terms
	FlatResponse  // the constant and the given terms leave nothing of y
	TooManyLevels // in two categories at once
	Overflow      // tested, but the slope or the intercept is out of range, and so NaN
	Grouped       // the result is with the first column of the group
)

// A Result describes the model of a constant, the given terms and one more. Only a
// term of one coefficient has a slope and an intercept.
type Result struct {
	N                       int64
	DF                      int // the rank that the term adds
	R2, Slope, Intercept, P float64
	Verdict                 Verdict
	Refitted                bool // the term was read a second time
}

// fewestRows leaves a line one degree of freedom.
const fewestRows = 3

func untested(n int64, why Verdict) Result {
	nan := math.NaN()
	return Result{N: n, R2: nan, Slope: nan, Intercept: nan, P: nan, Verdict: why}
}

// tested takes the squares that the term explains and leaves, and the rank of the whole model.
func tested(n int64, rank int, s verdict.Squares, slope, intercept float64) Result {
	r := Result{N: n, DF: s.DFModel, R2: s.R2(), Slope: slope, Intercept: intercept, Verdict: Tested}
	if math.IsInf(slope, 0) {
		r.Slope, r.Verdict = math.NaN(), Overflow
	}
	if math.IsInf(intercept, 0) {
		r.Intercept, r.Verdict = math.NaN(), Overflow
	}
	df := float64(n - int64(rank))
	switch f := s.Explained / s.Residual * df; {
	case s.Residual == 0:
		r.Verdict = Perfect
	case s.DFModel == 1:
		r.P = 2 * dist.TTail(math.Sqrt(f), df)
	default:
		r.P = dist.FTail(f/float64(s.DFModel), float64(s.DFModel), df)
	}
	return r
}

// Terms say how the columns of X make terms. All are valid columns.
type Terms struct {
	Groups     [][]int // disjoint, and each in rising order
	Categories []int   // the columns that hold level codes
	Given      []int   // each brings its whole group
}

// A job is one call of Run.
type job struct {
	*solver.Problem
	y       []float64
	terms   map[int][]int // the term of each column that is in a group, or a category
	coded   map[int]bool  // the categories
	given   []variable
	shift   []float64 // of each column, in the pass
	results []Result
}

// Run screens the terms of data, whose one response is y. It returns a result for each column.
func Run(data *solver.Problem, y []float64, terms Terms) ([]Result, error) {
	if fold.HoldsInf(y) || !solver.ValidWeights(data.Weights) {
		return nil, data.FirstBadValue()
	}
	_, cols := data.X.Dims()
	s := &job{Problem: data, y: y, results: make([]Result, cols)}
	given := s.arrange(terms)
	for _, j := range given {
		variables, err := s.read(j)
		if err != nil {
			return nil, err
		}
		s.given = append(s.given, variables...)
	}
	if len(given) == 0 {
		s.scan(s.newSimple())
	} else {
		b := s.newBase()
		for _, j := range given {
			s.results[j] = untested(b.n, Given)
		}
		if b.vectors != nil {
			s.scan(s.newPartial(b))
		}
	}
	return s.results, s.refitUndecided()
}

// arrange notes the terms, and returns the first columns of the given ones.
func (s *job) arrange(terms Terms) (given []int) {
	s.terms, s.coded = map[int][]int{}, map[int]bool{}
	for _, j := range terms.Categories {
		s.terms[j], s.coded[j] = []int{j}, true
	}
	for _, group := range terms.Groups {
		for _, j := range group[1:] {
			s.terms[group[0]], s.terms[j], s.results[j] = group, group, untested(0, Grouped)
		}
	}
	for _, j := range terms.Given {
		if term := s.terms[j]; term != nil {
			j = term[0]
		}
		given = append(given, j)
	}
	slices.Sort(given)
	return slices.Compact(given)
}
