package stats

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/mat"
)

type searchConfig struct {
	criterion CriterionType
	maxTerms  *int
	forced    []int
	groups    []namedColumns
	context   context.Context
	progress  func(stage string, done, total int64)
}

type namedColumns struct {
	name    string
	columns []int
}

// searchOptions are the options that every selection takes, and some more.
func searchOptions(more ...string) []string {
	return append(more, "NoIntercept", "Criterion", "MaxTerms", "Force", "Group", "Context", "Progress")
}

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
	return Option{"Criterion", func(c *config) { c.criterion = t }}
}

// MaxTerms limits a selection to k terms. Forced terms count, and the intercept does not.
func MaxTerms(k int) Option { return Option{"MaxTerms", func(c *config) { c.maxTerms = &k }} }

// Force keeps columns of x, counted from 0, in every model of a selection. A
// column brings its whole [Group].
func Force(columns ...int) Option {
	return Option{"Force", func(c *config) { c.forced = append(c.forced, columns...) }}
}

// Group makes columns of x, counted from 0, one term that enters and leaves as a
// whole, such as the dummies of a category. Give it once for each group.
func Group(name string, columns ...int) Option {
	return Option{"Group", func(c *config) { c.groups = append(c.groups, namedColumns{name, columns}) }}
}

// Context ends a selection with the error of ctx once that is done.
func Context(ctx context.Context) Option {
	return Option{"Context", func(c *config) { c.context = ctx }}
}

// Progress has a selection call report as it goes, on the caller's goroutine.
// The stage says what is counted: "rows" read, "steps" taken or "branches"
// searched. The total is 0 where it cannot be known.
func Progress(report func(stage string, done, total int64)) Option {
	return Option{"Progress", func(c *config) { c.progress = report }}
}

// candidateTerms returns the groups and the other columns, in the order of their first columns.
func (c *config) candidateTerms() ([]namedColumns, error) {
	terms, owners := make([]namedColumns, 0, len(c.names)), make([]*namedColumns, len(c.names))
	for i, g := range c.groups {
		if len(g.columns) == 0 {
			return nil, fmt.Errorf("%w: the group %q has no columns", mat.ErrOption, g.name)
		}
		if err := c.checkSelectable(fmt.Sprintf("the group %q", g.name), g.columns); err != nil {
			return nil, err
		}
		for _, j := range g.columns {
			if owners[j] != nil {
				return nil, fmt.Errorf("%w: column %d (%q) is in the group %q and again in %q", mat.ErrOption, j, c.names[j], owners[j].name, g.name)
			}
			owners[j] = &c.groups[i]
		}
		terms = append(terms, namedColumns{g.name, slices.Sorted(slices.Values(g.columns))})
	}
	for j, name := range c.names {
		if owners[j] == nil {
			terms = append(terms, namedColumns{name, []int{j}})
		}
	}
	slices.SortFunc(terms, func(a, b namedColumns) int { return a.columns[0] - b.columns[0] })
	return terms, nil
}

func (c *config) checkSelectable(option string, columns []int) error {
	for _, j := range columns {
		if j < 0 || j >= len(c.names) {
			return fmt.Errorf("%w: %s has column %d, and x has %s, counted from 0", mat.ErrOption, option, j, count(len(c.names), "column"))
		}
	}
	return nil
}

// newSearch checks the settings of a search among terms.
func (c *config) newSearch(terms []namedColumns) (*search.Search, error) {
	if err := c.checkSelectable("Force", c.forced); err != nil {
		return nil, err
	}
	s := &search.Search{
		Terms: make([]search.Term, len(terms)), Intercept: !c.noIntercept, MaxTerms: math.MaxInt, Criterion: c.criterion.rule,
		Threads: c.threads, Context: cmp.Or(c.context, context.Background()), Progress: c.progress,
	}
	isForced, forced := make([]bool, len(c.names)), 0
	for _, j := range c.forced {
		isForced[j] = true
	}
	for i, term := range terms {
		t := &s.Terms[i]
		for _, j := range term.columns {
			t.Columns, t.Forced = append(t.Columns, 1+j), t.Forced || isForced[j]
		}
		if t.Forced {
			forced++
		}
	}
	if c.maxTerms != nil {
		s.MaxTerms = *c.maxTerms
	}
	switch rule := s.Criterion; {
	case s.MaxTerms < 0:
		return nil, fmt.Errorf("%w: MaxTerms is negative, %d", mat.ErrOption, s.MaxTerms)
	case s.MaxTerms < forced:
		return nil, fmt.Errorf("%w: MaxTerms is %d, with %s forced in", mat.ErrOption, s.MaxTerms, count(forced, "term"))
	case !(0 <= min(rule.Enter, rule.Leave) && max(rule.Enter, rule.Leave) <= 1):
		return nil, fmt.Errorf("%w: p to enter and to leave must lie between 0 and 1, not at %v and %v", mat.ErrOption, rule.Enter, rule.Leave)
	}
	return s, nil
}
