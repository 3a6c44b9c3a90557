package table

import (
	"fmt"
	"slices"
	"time"
)

// A Schema records how a file's columns became those of a design. It can be
// saved with encoding/json.
type Schema struct {
	Columns []Column `json:"columns"`
	Missing []string `json:"missing,omitempty"` // as in File

	Terms     []Term `json:"terms,omitempty"`     // if nil, each column is one
	Response  *Term  `json:"response,omitempty"`  // nil if it is a column
	Unrounded bool   `json:"unrounded,omitempty"` // tables have Low
	Label     string `json:"label,omitempty"`     // the column that named the rows
}

// A Column is one of the file that the predictors use.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`

	// Levels are those of a category. The first is the baseline, which has no
	// dummy unless AllLevels is set.
	Levels    []string `json:"levels,omitempty"`
	AllLevels bool     `json:"all_levels,omitempty"`

	Unit    string    `json:"unit,omitempty"`    // that stood with the numbers
	Decimal string    `json:"decimal,omitempty"` // "comma", if points could separate thousands
	Order   string    `json:"order,omitempty"`   // "dmy" or "mdy", for dates that leave it open
	Origin  time.Time `json:"origin,omitzero"`   // of times
	Centre  float64   `json:"centre,omitempty"`  // taken from the column before its positive powers
}

// A Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Date     Kind = "date" // as days since 1970-01-01
	Time     Kind = "time" // as days since the origin
	Category Kind = "category"
)

// terms returns those of the design, in order.
func (s Schema) terms() []Term {
	if s.Terms != nil {
		return s.Terms
	}
	terms := make([]Term, len(s.Columns))
	for j, c := range s.Columns {
		terms[j] = plainTerm(c.Name)
		terms[j].Factors[0].AllLevels = c.AllLevels
	}
	return terms
}

// A columnIndex has the columns of a schema by name.
type columnIndex map[string]*Column

func (s Schema) index() columnIndex {
	index := make(columnIndex, len(s.Columns))
	for j, c := range s.Columns {
		index[c.Name] = &s.Columns[j]
	}
	return index
}

func (x columnIndex) isCategory(f Factor) bool { return x[f.Column].Kind == Category }

// dummies returns the levels of a category that have one.
func (x columnIndex) dummies(f Factor) []string { return x[f.Column].Levels[oneIf(!f.AllLevels):] }

// width returns the number of columns that a term has in the design, up to one past the limit.
func (x columnIndex) width(t Term) int {
	n := int64(1)
	for _, f := range t.Factors {
		if x.isCategory(f) {
			n = min(n*int64(len(x.dummies(f))), maxColumns+1)
		}
	}
	return int(n)
}

// expand returns a term for each of those columns. In it a dummy is the function of
// its category that bears the name of its level.
func (x columnIndex) expand(t Term) []Term {
	columns, colon := []Term{{}}, ""
	for _, f := range t.Factors {
		var longer []Term
		multiply := func(name string) {
			for _, c := range columns {
				longer = append(longer, Term{c.Name + colon + name, append(slices.Clip(c.Factors), f)})
			}
		}
		if x.isCategory(f) {
			for _, level := range x.dummies(f) {
				f.Function = level
				multiply(printable(f.Column) + "[" + printable(level) + "]")
			}
		} else {
			multiply(printable(f.String()))
		}
		columns, colon = longer, ":"
	}
	return columns
}

// Widths returns the number of columns of each term.
func (s Schema) Widths() (widths []int) {
	index := s.index()
	for _, t := range s.terms() {
		widths = append(widths, index.width(t))
	}
	return widths
}

// Subset returns the schema of some columns of the design, which rise and
// split no term.
func (s Schema) Subset(columns []int) Schema {
	subset, index, used, end := s, s.index(), map[string]bool{}, 0
	subset.Terms = nil
	for _, t := range s.terms() {
		end += index.width(t)
		if _, kept := slices.BinarySearch(columns, end-1); !kept {
			continue
		}
		if s.Terms != nil {
			subset.Terms = append(subset.Terms, t)
		}
		for _, f := range t.Factors {
			used[f.Column] = true
		}
	}
	subset.Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(c Column) bool { return !used[c.Name] })
	return subset
}

// checkTerms finds the faults of terms whose columns have been judged.
func (s Schema) checkTerms() error {
	index := s.index()
	for _, t := range s.terms() {
		for _, f := range t.Factors {
			if index[f.Column] == nil {
				return fmt.Errorf("the term %s has the unknown column %s", quote(t.Name), quote(f.Column))
			}
			if index.isCategory(f) && !f.plain() {
				return fmt.Errorf("the term %s needs numbers, but column %s is a category", quote(t.Name), quote(f.Column))
			}
		}
		if n := index.width(t); n == 0 || n > maxColumns {
			return fmt.Errorf("the term %s must have from 1 to %d columns", quote(t.Name), maxColumns)
		}
		if err := t.check(); err != nil {
			return err
		}
	}
	return nil
}
