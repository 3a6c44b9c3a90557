package stats

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/mat"
)

// Subsets are the best models of each size.
type Subsets struct {
	Criterion CriterionType
	N         int64 // the rows of the search: those complete in every column

	// Models[k] has k terms besides any that are forced. They end at [MaxTerms], at
	// a perfect fit, or where no term adds to the rank and leaves a residual degree
	// of freedom.
	Models []Subset
	Best   int // the index of the model with the lowest criterion

	// Fit is the regression on the columns of Models[Best] alone, as in a [Selection].
	Fit *Fit

	Notes []string
}

// A Subset is the model that has the lowest criterion for its number of terms.
// Without groups, that is the one with the least RSS.
type Subset struct {
	Terms     []string // forced ones included, in the order of x
	Columns   []int    // their columns of x, in rising order
	R2, RSS   float64
	Criterion float64 // on the scale of [Fit.AIC] and [Fit.BIC]; NaN for a perfect fit
}

// BestSubsets finds the exact best model of each size, by branch and bound. A
// [Group] counts as one term, and a tie goes to the earlier columns. It takes the
// options of [Forward], but not [PValues].
//
// It refuses more than 256 terms, or 512 columns, besides those forced. The time
// grows exponentially with the terms, so beyond about 50 give [MaxTerms] or a [Context].
func BestSubsets(x *mat.Dense, y []float64, opts ...Option) (*Subsets, error) {
	s, err := newSelector("BestSubsets", x, y, opts)
	if err != nil {
		return nil, err
	}
	return s.subsets()
}

// BestSubsets is like the function [BestSubsets], without [Weights] and [Covariance].
func (s *Snapshot) BestSubsets(opts ...Option) (*Subsets, error) {
	selector, err := s.newSelector("BestSubsets", opts)
	if err != nil {
		return nil, err
	}
	return selector.subsets()
}

func (s *selector) subsets() (*Subsets, error) {
	if s.Criterion.Kind == search.PValues {
		return nil, fmt.Errorf("%w: BestSubsets compares models that are not nested, which p-values cannot", mat.ErrOption)
	}
	if len(s.Needs) > 0 {
		return nil, fmt.Errorf("%w: BestSubsets cannot keep a term with those that it needs", mat.ErrOption)
	}
	ranking, err := s.search.Subsets()
	if err != nil {
		return nil, s.explain(err)
	}
	r := &Subsets{Criterion: CriterionType{s.Criterion}, N: ranking.Subsets[0].N, Best: ranking.Best}
	for _, m := range ranking.Subsets {
		terms, columns := s.describe(m.Terms)
		r.Models = append(r.Models, Subset{terms, columns, m.R2, m.RSS, m.Criterion})
	}
	if r.Fit, err = s.finalFit(r.Models[r.Best].Columns); err != nil {
		return nil, err
	}
	last := ranking.Subsets[len(r.Models)-1].Figures
	r.Notes = append(completeRowsNotes(r.Fit, r.N), s.notes(last, ranking.Skipped, last.Perfect)...)
	return r, nil
}
