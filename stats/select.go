package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/mat"
)

// A Selection is the path of a stepwise search and the model at its end.
type Selection struct {
	Method    string // "Forward", "Backward" or "Stepwise"
	Criterion CriterionType
	Start     Step // the model before the first step, with the action "start"
	Steps     []Step

	Terms   []string // those selected, forced ones included, in the order of x
	Columns []int    // their columns of x, in rising order

	// Fit is the regression on those columns alone: after the intercept, its
	// coefficient k goes with column Columns[k] of x. So does element k of a row to
	// predict from.
	Fit *Fit

	Notes []string
}

// A Step is one move of a [Selection], and the model after it. Where N differs
// between steps, their R2 and Criterion do not compare, and Change does.
type Step struct {
	Action  string // "add" or "drop"
	Term    string // the name of a column or a [Group]
	Columns []int  // of x
	N       int64  // the rows of the model
	R2      float64

	// Criterion is on the scale of [Fit.AIC] and [Fit.BIC], and NaN for a perfect
	// fit. With [PValues] it is the p of the move's F test.
	Criterion float64

	// Change is what the move did to AIC, AICc or BIC, with both models on the same
	// rows and the charge for any rows that it took. It is NaN if there is no such figure.
	Change float64
}

// Forward starts from the intercept and any forced terms, and adds the term that
// most improves the criterion until none does. A tie goes to the earlier column,
// a term that depends on those in the model is passed over, and a residual
// degree of freedom is always left, so x may have more columns than rows.
//
// A gap in one candidate costs no other a row: each move compares two models on the
// rows that are complete in the larger, and a term pays for the rows that it takes.
//
// Forward takes the options of [OLS], and [Criterion], [MaxTerms], [Force], [Group],
// [CompleteRows], [Context] and [Progress]. A [Covariance] applies to the final fit alone.
func Forward(x *mat.Dense, y []float64, opts ...Option) (*Selection, error) {
	return selectFromData(search.Forward, x, y, opts)
}

// Backward is [Forward] in reverse: it starts from all terms and drops them while
// that improves the criterion, or there are more than [MaxTerms]. Of two that tie
// it keeps the earlier. It searches on the rows that are complete in every column, and
// needs more of them than the full model has coefficients.
func Backward(x *mat.Dense, y []float64, opts ...Option) (*Selection, error) {
	return selectFromData(search.Backward, x, y, opts)
}

// Stepwise is [Forward], except that each step may also drop a term. It makes the
// best move of either kind or, with [PValues], any drop before an addition.
func Stepwise(x *mat.Dense, y []float64, opts ...Option) (*Selection, error) {
	return selectFromData(search.Both, x, y, opts)
}

// Forward is like the function [Forward], without [Weights] and [Covariance].
func (s *Snapshot) Forward(opts ...Option) (*Selection, error) {
	return s.selectTerms(search.Forward, opts)
}

// Backward is like the function [Backward], without [Weights] and [Covariance].
func (s *Snapshot) Backward(opts ...Option) (*Selection, error) {
	return s.selectTerms(search.Backward, opts)
}

// Stepwise is like the function [Stepwise], without [Weights] and [Covariance].
func (s *Snapshot) Stepwise(opts ...Option) (*Selection, error) {
	return s.selectTerms(search.Both, opts)
}

var selectionMethods = [...]string{search.Forward: "Forward", search.Backward: "Backward", search.Both: "Stepwise"}

func selectFromData(direction search.Direction, x *mat.Dense, y []float64, opts []Option) (*Selection, error) {
	s, err := newSelector(selectionMethods[direction], x, y, opts)
	if err != nil {
		return nil, err
	}
	return s.stepwise(direction)
}

func (s *Snapshot) selectTerms(direction search.Direction, opts []Option) (*Selection, error) {
	selector, err := s.newSelector(selectionMethods[direction], opts)
	if err != nil {
		return nil, err
	}
	return selector.stepwise(direction)
}

func (s *selector) stepwise(direction search.Direction) (*Selection, error) {
	if rule := s.Criterion; direction == search.Both && rule.Enter > rule.Leave {
		return nil, fmt.Errorf("%w: p to enter, %v, is above p to leave, %v, so a term could come and go for ever", mat.ErrOption, rule.Enter, rule.Leave)
	}
	path, err := s.search.Stepwise(direction)
	if err != nil {
		err = s.explain(err)
		if direction == search.Backward && errors.Is(err, mat.ErrTooFewRows) {
			err = fmt.Errorf("%w; Backward starts from all the terms, which Forward and Stepwise do not", err)
		}
		return nil, err
	}
	r := &Selection{Method: selectionMethods[direction], Criterion: CriterionType{s.Criterion}}
	r.Terms, r.Columns = s.describe(path.Terms)
	if r.Fit, err = s.finalFit(r.Columns); err != nil {
		return nil, err
	}
	r.Start = Step{Action: "start", N: path.Start.N, R2: path.Start.R2, Criterion: path.Start.Criterion, Change: math.NaN()}
	for _, step := range path.Steps {
		action, term := "add", s.candidates[step.Term]
		if step.Drop {
			action = "drop"
		}
		r.Steps = append(r.Steps, Step{action, term.Name, slices.Clone(term.Columns), step.N, step.R2, step.Criterion, step.Change})
	}
	s.notePath(r, path, direction)
	return r, nil
}
