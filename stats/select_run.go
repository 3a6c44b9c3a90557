package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/parallel"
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
	s.search.UseData(s.data)
	return s, nil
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
	selector.search.UseTotals(&solver.Totals{Reduction: *s.rows})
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

// finalFit fits the given columns on the rows of the search.
func (s *selector) finalFit(columns []int) (*Fit, error) {
	c := *s.call
	c.Names = make([]string, len(columns))
	for k, j := range columns {
		c.Names[k] = s.Names[j]
	}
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

func (s *selector) fitSnapshot(c *call, columns []int) (*Fit, error) {
	return c.fitReduction(s.snapshot.rows.Select(columns, c.Threads))
}

var selectedColumns scratch.Pool[[]float64]

func (s *selector) fitData(c *call, columns []int) (*Fit, error) {
	room := selectedColumns.Get()
	defer selectedColumns.Put(room)
	data := *s.data
	data.X = *copySelected(room, &s.data.X, columns, c.Threads)
	if rows, _ := data.Dims(); s.search.N < int64(rows) { // a gap in any candidate drops the row
		data.Y = *data.Y.Clone()
		for i, root := range s.search.Roots {
			if root == 0 && (c.Weights == nil || c.Weights[i] != 0) {
				data.Y.Set(i, 0, math.NaN())
			}
		}
	}
	m, err := c.model(&data)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	return c.fit(m, nil)
}

// copySelected copies columns of x into room, in x's own storage order.
func copySelected(room *[]float64, x *mat.Dense, columns []int, threads parallel.Limit) *mat.Dense {
	rows, _ := x.Dims()
	*room = scratch.Aligned(*room, rows*len(columns))
	from, rowStride, colStride := x.Raw()
	to, workers := *room, threads.Workers(100*float64(len(*room)))
	if rowStride == 1 {
		parallel.For(len(columns), workers, func(k int) { copy(to[k*rows:][:rows], from[columns[k]*colStride:]) })
		return mat.NewDenseColMajor(rows, len(columns), to)
	}
	bands := parallel.Chunks(rows, 1024, 1)
	parallel.For(bands.Parts, workers, func(band int) {
		for i, end := bands.Part(band); i < end && len(columns) > 0; i++ {
			row, whole := to[i*len(columns):][:len(columns)], from[i*rowStride:]
			for k, j := range columns {
				row[k] = whole[j]
			}
		}
	})
	return mat.NewDense(rows, len(columns), to)
}

// notes returns what holds for any search, given its largest model.
func (s *selector) notes(f *Fit, last search.Figures, skipped []int) (notes []string) {
	if f.Dropped > 0 {
		notes = append(notes, fmt.Sprintf("All models use the same %s: %d had a missing value in the response, a weight or a candidate, selected or not.", count(f.N, "row"), f.Dropped))
	}
	if names, _ := s.describe(skipped); len(names) > 0 {
		for i, name := range names {
			names[i] = strconv.Quote(name)
		}
		notes = append(notes, fmt.Sprintf("Skipped, as adding nothing to earlier or forced terms: %s.", shortList(names)))
	}
	switch {
	case math.IsNaN(last.R2):
		notes = append(notes, "The response is constant, so R-squared is undefined.")
	case !s.intercept():
		notes = append(notes, "R-squared is uncentered for each model that spans no constant.")
	}
	if int64(len(s.Names)) >= f.N-1 {
		notes = append(notes, fmt.Sprintf("With %s for %s, some model fits closely by chance alone. Limit the terms to far fewer than the rows, and test on other data.", count(len(s.Names), "column"), count(f.N, "row")))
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
