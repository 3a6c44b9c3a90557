// Package settings holds what the options of package stats set. It stands apart so
// that lsqdemo can give hints, which are options with no public name.
package settings

import (
	"context"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/mat"
)

// Settings are those of one call. Columns are those of x, counted from 0.
type Settings struct {
	Kinds option.Kind // all that were given; a switch has no other trace

	Threads    parallel.Limit
	Context    context.Context
	Progress   func(stage string, done, total int64)
	Names      []string
	Response   string
	Weights    []float64
	Covariance infer.Sandwich
	Groups     []Term
	Given      []int
	Forced     []int
	Criterion  search.Criterion
	MaxTerms   int

	Hints
}

// A Term is columns that are tested, or enter and leave a model, as a whole.
type Term struct {
	Name    string
	Columns []int
}

// Hints are what the tool knows of its data, beyond the numbers.
type Hints struct {
	// RowName and ClusterName say what notes call a row and its cluster, such as "line 7".
	RowName, ClusterName func(row int) string

	// NamesGaps says that the caller will name the columns whose gaps cost rows. It knows
	// those of the file, of which x has only dummies and products.
	NamesGaps bool

	// Needs lists, for a column, those that a selection must hold before it may hold
	// that one. A column stands for its whole term.
	Needs map[int][]int

	// Categories lists the columns that hold level codes: 0, 1, 2 and so on, with NaN for
	// a gap. A screen treats each as the group of its dummies, with level 0 for a baseline.
	Categories []int

	// Low is what rounding took from each element of x. A fit is then that of the
	// unrounded values. Searches, screens and predictions do not look at it.
	Low *mat.Dense
}

// An Option sets something, and says what. The zero Option does nothing.
type Option struct{ set func(*Settings) option.Kind }

// New returns an option.
func New(set func(*Settings) option.Kind) Option { return Option{set} }

// Hint returns an option that any call accepts.
func Hint(set func(*Hints)) Option {
	return New(func(s *Settings) option.Kind { set(&s.Hints); return option.Hint })
}

// Apply sets an option.
func (s *Settings) Apply(o Option) {
	if o.set != nil {
		s.Kinds |= o.set(s)
	}
}

// Has reports whether an option was given.
func (s *Settings) Has(kind option.Kind) bool { return s.Kinds&kind != 0 }
