package stats

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

const searchOptions = olsOptions | option.Criterion | option.MaxTerms | option.Force | option.CompleteRows | option.Progress

// A CriterionType is a way to compare models. The zero value is [BIC].
type CriterionType struct{ rule search.Criterion }

// The information criteria, for k coefficients and n observations. Each is
// −2·LogLik plus a penalty, as in a [Fit].
var (
	AIC  = CriterionType{search.Criterion{Kind: search.AIC}}  // 2k
	AICc = CriterionType{search.Criterion{Kind: search.AICc}} // 2k·n/(n−k−1)
	BIC  = CriterionType{search.Criterion{Kind: search.BIC}}  // k·ln n
)

// PValues judges a term by its partial F test: it may enter if p is below enter,
// and leaves if p is above leave. Both lie between 0 and 1, and [Stepwise] needs
// enter ≤ leave.
func PValues(enter, leave float64) CriterionType {
	return CriterionType{search.Criterion{Kind: search.PValues, Enter: enter, Leave: leave}}
}

// String returns "AIC", "AICc", "BIC" or "p".
func (t CriterionType) String() string {
	return [...]string{search.BIC: "BIC", search.AIC: "AIC", search.AICc: "AICc", search.PValues: "p"}[t.rule.Kind]
}

// Criterion chooses how a selection compares models. The default is [BIC].
func Criterion(t CriterionType) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Criterion = t.rule; return option.Criterion })
}

// MaxTerms limits a selection to k terms. Forced terms count, and the intercept does not.
func MaxTerms(k int) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.MaxTerms = k; return option.MaxTerms })
}

// Force keeps columns of x, counted from 0, in every model of a selection. A
// column brings its whole [Group].
func Force(columns ...int) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Forced = append(s.Forced, columns...); return option.Force })
}

// CompleteRows keeps a selection, and its final fit, to the rows that have no gap in
// any column, selected or not, as R and SAS do. A snapshot has no other rows.
func CompleteRows() Option {
	return newOption(func(*settings.Settings) option.Kind { return option.CompleteRows })
}

// Progress has a selection call report as it goes, on the caller's goroutine.
// The stage says what is counted: "rows" read, "steps" taken or "branches"
// searched. The total is 0 where it cannot be known.
func Progress(report func(stage string, done, total int64)) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Progress = report; return option.Progress })
}

// selector checks the settings of a search, on either data or a snapshot's reduction.
func (c *call) selector(data *solver.Problem, reduction *solver.Reduction) (*selector, error) {
	terms, err := c.terms()
	if err := cmp.Or(err, c.checkColumns("Force", c.Forced)); err != nil {
		return nil, err
	}
	s := &search.Search{
		Data: data, Reduction: reduction,
		Terms: make([]search.Term, len(terms)), Intercept: c.intercept(), MaxTerms: math.MaxInt, Criterion: c.Criterion,
		Threads: c.Threads, Context: cmp.Or(c.Context, context.Background()), Progress: c.Progress,
	}
	termOf := make([]int, len(c.Names))
	termsOf := func(columns []int) (terms []int) {
		for _, j := range columns {
			terms = append(terms, termOf[j])
		}
		return terms
	}
	for i, term := range terms {
		for _, j := range term.Columns {
			s.Terms[i].Columns = append(s.Terms[i].Columns, 1+j)
			termOf[j] = i
		}
	}
	for j, needs := range c.Needs {
		term := &s.Terms[termOf[j]]
		term.Needs = append(term.Needs, slices.DeleteFunc(termsOf(needs), func(need int) bool { return need == termOf[j] })...)
	}
	forced := s.Force(termsOf(c.Forced))
	if c.Has(option.MaxTerms) {
		s.MaxTerms = c.MaxTerms
	}
	switch rule := s.Criterion; {
	case s.MaxTerms < 0:
		return nil, fmt.Errorf("%w: MaxTerms is negative, %d", mat.ErrOption, s.MaxTerms)
	case s.MaxTerms < forced:
		return nil, fmt.Errorf("%w: MaxTerms is %d, with %s forced in", mat.ErrOption, s.MaxTerms, plain.Count(forced, "term"))
	case !(0 <= min(rule.Enter, rule.Leave) && max(rule.Enter, rule.Leave) <= 1):
		return nil, fmt.Errorf("%w: p to enter and to leave must lie between 0 and 1, not at %v and %v", mat.ErrOption, rule.Enter, rule.Leave)
	}
	return &selector{c, s, terms, data}, nil
}
