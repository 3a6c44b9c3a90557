package search

import (
	"context"
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
)

// A Term is columns that enter and leave together.
type Term struct {
	Columns []int
	Forced  bool
}

// A Search is one run of one method. Set the first group of fields, give it
// rows by [Search.UseData] or [Search.UseTotals], and call the method.
type Search struct {
	Terms     []Term // in order of preference
	Intercept bool
	MaxTerms  int // forced ones included
	Criterion Criterion
	Threads   parallel.Limit
	Context   context.Context
	Progress  func(stage string, done, total int64)

	N     int64     // observations
	Roots []float64 // 0 in the rows that are none; may be nil if all are

	data       *solver.Problem
	totals     *solver.Totals
	basis      *basis // nil if the tableau is complete
	model      *tableau
	members    []int // the model's terms, in order of entry
	logWeights float64
	exp        int // the tableau holds y divided by 2^exp
}

// UseData makes s search the rows of data.
func (s *Search) UseData(data *solver.Problem) { s.data = data }

// UseTotals makes s search the rows behind totals, which it only reads.
func (s *Search) UseTotals(totals *solver.Totals) { s.totals = totals }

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

// start reads the rows, for a search that may add so many terms, and enters the
// forced ones.
func (s *Search) start(additions int) error {
	if err := s.read(additions); err != nil {
		return err
	}
	need := int64(1) // a residual degree of freedom
	for i, term := range s.Terms {
		if term.Forced {
			s.members = append(s.members, i)
		}
	}
	if len(s.members) < min(len(s.Terms), s.MaxTerms) {
		need++
	}
	if s.N == 0 {
		return &RowsError{0, need + int64(s.width(s.members))}
	}
	if err := s.enterMembers(); err != nil {
		return err
	}
	if s.N < need+int64(s.model.rank) {
		return &RowsError{s.N, need + int64(s.width(s.members))}
	}
	return nil
}

// enterMembers puts the model's terms into a fresh tableau.
func (s *Search) enterMembers() error {
	for _, term := range s.members {
		if err := s.Context.Err(); err != nil {
			return err
		}
		s.model.add(s.Terms[term].Columns)
	}
	return nil
}

// width counts the coefficients of a model.
func (s *Search) width(terms []int) (n int) {
	if s.Intercept {
		n++
	}
	for _, term := range terms {
		n += len(s.Terms[term].Columns)
	}
	return n
}

// Figures describe a model in the units of the data.
type Figures struct {
	Rank      int
	RSS, R2   float64
	Criterion float64 // NaN for a perfect fit, and for p-values
	Perfect   bool
}

// figures describes the model of t, which must have the column of ones.
func (s *Search) figures(t *tableau) Figures {
	fit, y := t.fit(), len(t.raw)-1
	f := Figures{Rank: fit.rank, RSS: fold.Ldexp(fit.residual*fit.residual, 2*s.exp), Perfect: fit.residual == 0}
	total, trivial := t.raw[y], 0
	if s.Intercept || t.spansOnes() {
		total, trivial = t.centred, 1
	}
	switch share := fit.residual / total; {
	case t.centred <= 2*solver.Roundoff*t.raw[y]:
		f.R2 = math.NaN()
	case fit.rank > trivial:
		f.R2 = max((1-share)*(1+share), 0)
	}
	n := float64(s.N)
	deviance := n*(math.Log(2*math.Pi/n)+2*(math.Log(fit.residual)+float64(s.exp)*math.Ln2)+1) - s.logWeights
	if f.Criterion = deviance + s.Criterion.penalty(fit.rank, n); math.IsInf(f.Criterion, 0) {
		f.Criterion = math.NaN()
	}
	return f
}
