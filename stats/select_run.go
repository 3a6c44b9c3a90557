package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A selector runs one search, on data or on a snapshot, and fits what it finds.
type selector struct {
	*call
	search     *search.Search
	candidates []settings.Term
	data       *solver.Problem
	snapshot   *Snapshot
}

func newSelector(function string, x *mat.Dense, y []float64, opts []Option) (*selector, error) {
	c, err := newCall(function, opts, searchOptions)
	if err != nil {
		return nil, err
	}
	data, err := c.problem(x, y)
	if err != nil {
		return nil, err
	}
	s := &selector{call: c, data: &data}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	if s.search.Data = s.data; c.Has(option.CompleteRows) {
		return s, s.named(s.keepCompleteRows())
	}
	return s, nil
}

// keepCompleteRows gives the search a response that is missing wherever any column is.
func (s *selector) keepCompleteRows() error {
	o, err := s.data.Observe()
	if err != nil {
		return err
	}
	complete := *s.data
	complete.Y = *s.data.Y.Clone()
	for i, root := range o.Roots {
		if root == 0 && (s.Weights == nil || s.Weights[i] != 0) {
			complete.Y.Set(i, 0, math.NaN())
		}
	}
	s.search.Data = &complete
	return nil
}

func (s *Snapshot) newSelector(method string, opts []Option) (*selector, error) {
	c, err := s.newCall(method, opts, searchOptions)
	if err != nil {
		return nil, err
	}
	selector := &selector{call: c, snapshot: s}
	if err := selector.prepare(); err != nil {
		return nil, err
	}
	selector.search.Reduction = s.rows
	return selector, nil
}

func (s *selector) prepare() (err error) {
	if s.candidates, err = s.terms(); err == nil {
		s.search, err = s.newSearch(s.candidates)
	}
	return err
}

// explain puts an error of the search in the caller's terms.
func (s *selector) explain(err error) error {
	var few *search.RowsError
	switch {
	case !errors.As(err, &few):
		return s.named(err)
	case s.data == nil:
		return fmt.Errorf("%w: %w", mat.ErrTooFewRows, few)
	}
	return s.tooFewRows(s.data, few.Have, few.Need)
}

// describe returns the names of some terms, and their columns in rising order.
func (s *selector) describe(terms []int) (names []string, columns []int) {
	names, columns = []string{}, []int{}
	for _, term := range terms {
		names, columns = append(names, s.candidates[term].Name), append(columns, s.candidates[term].Columns...)
	}
	slices.Sort(columns)
	return names, columns
}

// finalFit fits the given columns on all the rows that they can use.
func (s *selector) finalFit(columns []int) (*Fit, error) {
	c := *s.call
	c.Names = make([]string, len(columns))
	for k, j := range columns {
		c.Names[k] = s.Names[j]
	}
	c.tested = s.testedTerms(columns)
	fitColumns := s.fitData
	if s.data == nil {
		fitColumns = s.fitSnapshot
	}
	f, err := fitColumns(&c, columns)
	if err != nil {
		return nil, err
	}
	f.note("The terms were selected on these same rows. Standard errors, p-values and intervals ignore the selection, and so overstate the evidence.")
	return f, nil
}

// testedTerms numbers the selected terms by the columns of the final fit, if there are groups.
func (s *selector) testedTerms(columns []int) (terms []settings.Term) {
	for i := 0; s.Groups != nil && i < len(s.candidates); i++ {
		term := settings.Term{Name: s.candidates[i].Name}
		for _, j := range s.candidates[i].Columns {
			if k, selected := slices.BinarySearch(columns, j); selected {
				term.Columns = append(term.Columns, k)
			}
		}
		if term.Columns != nil {
			terms = append(terms, term)
		}
	}
	return terms
}

func (s *selector) fitSnapshot(c *call, columns []int) (*Fit, error) {
	return c.fitReduction(s.snapshot.rows.Select(columns, c.Threads))
}

var selectedColumns scratch.Pool[[]float64]

func (s *selector) fitData(c *call, columns []int) (*Fit, error) {
	room := selectedColumns.Get()
	defer selectedColumns.Put(room)
	data := *s.search.Data
	data.X = *search.Take(room, &s.data.X, columns, c.Threads)
	if c.Low != nil {
		c.Low = search.Take(new([]float64), c.Low, columns, c.Threads)
	}
	m, err := c.model(&data)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	return c.fit(m, nil)
}

// completeRowsNotes tell of the rows that a search on n complete ones has gone without.
func completeRowsNotes(f *Fit, n int64) (notes []string) {
	if dropped := f.Dropped + f.N - n; dropped > 0 {
		notes = append(notes, fmt.Sprintf("All models use the same %s: %d had a missing value in the response, a weight or a candidate, selected or not.", count(n, "row"), dropped))
	}
	if f.N > n {
		notes = append(notes, fmt.Sprintf("The final fit uses all %d rows that are complete in its own columns.", f.N))
	}
	return notes
}

// quoted lists the names of a few terms.
func (s *selector) quoted(terms []int) string {
	names, _ := s.describe(terms)
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	return shortList(names)
}

// notes returns what holds for any search, given its last model.
func (s *selector) notes(last search.Figures, skipped []int) (notes []string) {
	if len(skipped) > 0 {
		notes = append(notes, fmt.Sprintf("Skipped, as adding nothing to earlier or forced terms: %s.", s.quoted(skipped)))
	}
	switch {
	case math.IsNaN(last.R2):
		notes = append(notes, "The response is constant, so R-squared is undefined.")
	case !s.intercept():
		notes = append(notes, "R-squared is uncentered for each model that spans no constant.")
	}
	if int64(len(s.Names)) >= last.N-1 {
		notes = append(notes, fmt.Sprintf("With %s for %s, some model fits closely by chance alone. Limit the terms to far fewer than the rows, and test on other data.", count(len(s.Names), "column"), count(last.N, "row")))
	}
	return notes
}

const perfectSelectionNote = "A model that fits perfectly, to the rounding of the data, has no criterion. It ranks above any that does not, and below a smaller one that does."

// selectionFigure formats a criterion, which is blank if undefined.
func selectionFigure(x float64, t CriterionType) string {
	switch {
	case math.IsNaN(x):
		return ""
	case t.rule.Kind == search.PValues:
		return significant(x, 3)
	}
	return fixed(x, 3)
}
