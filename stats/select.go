package stats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/internal/plain"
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

// A Step is one move of a [Selection], and the model after it.
type Step struct {
	Action  string // "add" or "drop"
	Term    string // the name of a column or a [Group]
	Columns []int  // of x
	R2      float64

	// Criterion is on the scale of [Fit.AIC] and [Fit.BIC], or with [PValues] is
	// the p of the move. It is NaN for a perfect fit.
	Criterion float64
}

// Forward starts from the intercept and any forced terms, and adds the term that
// most improves the criterion until none does. A tie goes to the earlier column,
// a term that depends on those in the model is passed over, and a residual
// degree of freedom is always left, so x may have more columns than rows.
//
// All models use the rows that hold no NaN in any column. Forward takes the
// options of [OLS], and [Criterion], [MaxTerms], [Force], [Group], [Context] and
// [Progress]. A [Covariance] applies to the final fit alone.
func Forward(x *mat.Dense, y []float64, opts ...Option) (*Selection, error) {
	return selectFromData(search.Forward, x, y, opts)
}

// Backward is [Forward] in reverse: it starts from all terms and drops them while
// that improves the criterion, or there are more than [MaxTerms]. Of two that tie
// it keeps the earlier. It needs more rows than the full model has coefficients.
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
		if err = s.explain(err); direction == search.Backward && errors.Is(err, mat.ErrTooFewRows) {
			err = fmt.Errorf("%w; Backward starts from all the terms, which Forward and Stepwise do not", err)
		}
		return nil, err
	}
	r := &Selection{Method: selectionMethods[direction], Criterion: CriterionType{s.Criterion}}
	r.Terms, r.Columns = s.describe(path.Terms)
	if r.Fit, err = s.finalFit(r.Columns); err != nil {
		return nil, err
	}
	r.Start = Step{Action: "start", R2: path.Start.R2, Criterion: path.Start.Criterion}
	last, perfect := path.Start, path.Start.Perfect
	for _, step := range path.Steps {
		action, term := "add", s.candidates[step.Term]
		if step.Drop {
			action = "drop"
		}
		r.Steps = append(r.Steps, Step{action, term.Name, slices.Clone(term.Columns), step.R2, step.Criterion})
		last, perfect = step.Figures, perfect || step.Perfect
	}
	if r.Notes = s.notes(r.Fit, last, path.Skipped); perfect {
		r.Notes = append(r.Notes, perfectSelectionNote)
	}
	if reason := s.earlyStop(path, r.Fit, direction); reason != "" {
		r.Notes = append(r.Notes, "The search stopped "+reason+".")
	}
	return r, nil
}

// earlyStop says what ended a search, if that was not the criterion.
func (s *selector) earlyStop(path *search.Path, f *Fit, direction search.Direction) string {
	switch {
	case path.Cycled:
		return "because its next step led back to an earlier model"
	case direction == search.Backward || len(path.Terms) == len(s.candidates):
		return ""
	case len(path.Terms) == s.search.MaxTerms:
		return "at the limit of " + count(len(path.Terms), "term")
	case f.DFResid == 1:
		return "with one residual degree of freedom left"
	}
	return ""
}

// Summary returns the path as a table, followed by the notes. The final fit has
// a summary of its own.
func (s *Selection) Summary() string {
	var rows [][]string
	for i, step := range slices.Concat([]Step{s.Start}, s.Steps) {
		label := step.Action
		if i > 0 {
			label += " " + step.Term
		}
		number := fmt.Sprintf("%*d  ", len(strconv.Itoa(len(s.Steps))), i)
		rows = append(rows, []string{number + label, fixed(step.R2, 4), selectionFigure(step.Criterion, s.Criterion)})
	}
	return fmt.Sprintf("%s selection for %s by %v, on %s\n\n%s\nSelected: %s\n%s",
		s.Method, plain.Text(s.Fit.Response), s.Criterion, count(s.Fit.N, "row"),
		plain.Table([]string{"Step", "R-squared", s.Criterion.String()}, rows), listOfTerms(s.Terms), formatNotes(s.Notes))
}

// String returns the [Selection.Summary].
func (s *Selection) String() string { return s.Summary() }

func listOfTerms(terms []string) string {
	if len(terms) == 0 {
		return "(none)"
	}
	return plain.Text(strings.Join(terms, ", "))
}
