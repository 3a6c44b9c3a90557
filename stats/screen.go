package stats

import (
	"cmp"
	"slices"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/screen"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/mat"
)

// Given puts these columns of x, counted from 0, in every model that [Screen]
// fits. Each other column then gets its partial R², and its slope and p beside them.
// A column brings its whole [Group]. Given again, it adds to them.
func Given(columns ...int) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Given = append(s.Given, columns...); return option.Given })
}

// A Screening tells how well each column of x predicts the response.
type Screening struct {
	Response string
	Columns  []ScreenedColumn // in the order of x, with one entry for each group
	Notes    []string
}

// A ScreenedColumn is the regression of the response on an intercept, any
// [Given] columns and one column or [Group] more.
type ScreenedColumn struct {
	Index int // in x, counted from 0; of a group, that of its first column
	Name  string
	N     int64 // the rows on which the whole model is present, with a weight above 0
	DF    int   // the rank that it adds to the model: 1 for a column, and 0 if it is not tested

	// R2 is the share that the column explains of what the rest of the model leaves.
	R2               float64
	Slope, Intercept float64 // NaN for a group of several columns
	P                float64 // the F test that its slopes are 0, which for one is the two-sided t test
	Q                float64 // Benjamini and Hochberg's adjustment of P, among the columns that have one

	Reason string // why it has no ordinary test, or lacks a figure; otherwise empty
}

// Screen regresses y on each column of x in turn, or on each [Group] as a whole, with
// an intercept, over the rows where those columns and y are not NaN. One that cannot be
// tested gets NaN and a reason, and does not disturb the others. It takes [Names],
// [Response], [Weights], [Group], [Given] and [Threads].
func Screen(x *mat.Dense, y []float64, opts ...Option) (*Screening, error) {
	c, err := newCall("Screen", opts, naming|option.Weights|option.Group|option.Given)
	if err != nil {
		return nil, err
	}
	data, err := c.problem(x, y)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkColumns("Given", c.Given), c.checkColumns("Categories", c.Categories), c.planTests()); err != nil {
		return nil, err
	}
	terms, names := screen.Terms{Categories: c.Categories, Given: c.Given}, c.Names
	if c.tested != nil { // there are groups
		names = make([]string, len(names))
	}
	for _, t := range c.tested {
		terms.Groups, names[t.Columns[0]] = append(terms.Groups, t.Columns), t.Name
	}
	results, err := screen.Run(&data, y, terms)
	if err != nil {
		return nil, c.named(err)
	}
	s := &Screening{Response: c.Response, Columns: make([]ScreenedColumn, 0, len(results))}
	for j, q := range screen.QValues(results) {
		if r := &results[j]; r.Verdict != screen.Grouped {
			s.Columns = append(s.Columns, ScreenedColumn{j, names[j], r.N, r.DF, r.R2, r.Slope, r.Intercept, r.P, q, screenVerdicts[r.Verdict].reason})
		}
	}
	s.explain()
	return s, nil
}

// Ranked returns the columns by falling R², a perfect fit first and those
// without an R² last. Ties go to the smaller p, and then to the earlier column.
func (s *Screening) Ranked() []ScreenedColumn {
	order := make([]*ScreenedColumn, len(s.Columns)) // which sorts faster than the columns would
	for j := range order {
		order[j] = &s.Columns[j]
	}
	slices.SortFunc(order, func(a, b *ScreenedColumn) int { // Compare puts NaN below all numbers
		return cmp.Or(cmp.Compare(b.R2, a.R2), cmp.Compare(a.P, b.P), a.Index-b.Index)
	})
	ranked := make([]ScreenedColumn, len(order))
	for i, c := range order {
		ranked[i] = *c
	}
	return ranked
}
