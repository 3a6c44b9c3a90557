package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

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
	data       *solver.Problem // as given; nil for a snapshot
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
	s, err := c.selector(&data, nil)
	if err == nil && c.Has(option.CompleteRows) {
		s.search.Data, err = completeRows(data)
	}
	return s, c.named(err)
}

func (s *Snapshot) newSelector(method string, opts []Option) (*selector, error) {
	c, err := s.newCall(method, opts, searchOptions)
	if err != nil {
		return nil, err
	}
	return c.selector(nil, s.rows)
}

// completeRows returns data with a response that is missing wherever any column is.
func completeRows(data solver.Problem) (*solver.Problem, error) {
	o, err := data.Observe()
	if err != nil {
		return nil, err
	}
	data.Y = *data.Y.Clone()
	for i, root := range o.Roots {
		if root == 0 && (data.Weights == nil || data.Weights[i] != 0) {
			data.Y.Set(i, 0, math.NaN())
		}
	}
	return &data, nil
}

// explain puts an error of the search in the caller's terms.
func (s *selector) explain(err error) error {
	few, ok := errors.AsType[*search.RowsError](err)
	switch {
	case !ok:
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
	f, err := s.fitColumns(&c, columns)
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

var selectedColumns scratch.Pool[[]float64]

func (s *selector) fitColumns(c *call, columns []int) (*Fit, error) {
	if s.data == nil {
		return c.fitReduction(s.search.Reduction.Select(columns, c.Threads))
	}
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
