package table

import (
	"cmp"
	"errors"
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

// index maps the name of each column to its place.
func (s Schema) index() map[string]int {
	index := make(map[string]int, len(s.Columns))
	for j, c := range s.Columns {
		index[c.Name] = j
	}
	return index
}

// width returns the number of columns that a term has in the design, up to one past the limit.
func (s Schema) width(t Term, index map[string]int) int {
	n := int64(1)
	for _, f := range t.Factors {
		if c := s.Columns[index[f.Column]]; c.Kind == Category {
			n = min(n*int64(len(c.Levels)-oneIf(!f.AllLevels)), maxColumns+1)
		}
	}
	return int(n)
}

// Widths returns the number of columns of each term.
func (s Schema) Widths() (widths []int) {
	index := s.index()
	for _, t := range s.terms() {
		widths = append(widths, s.width(t, index))
	}
	return widths
}

// Subset returns the schema of some columns of the design, which rise and
// split no term.
func (s Schema) Subset(columns []int) Schema {
	subset, index, used, next := s, s.index(), map[string]bool{}, 0
	subset.Terms = nil
	for _, t := range s.terms() {
		n := s.width(t, index)
		if next += n; len(columns) == 0 || columns[0] >= next {
			continue
		}
		if columns = columns[n:]; s.Terms != nil {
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
			if j, ok := index[f.Column]; !ok {
				return fmt.Errorf("the term %s has the unknown column %s", quote(t.Name), quote(f.Column))
			} else if s.Columns[j].Kind == Category && !f.plain() {
				return fmt.Errorf("the term %s needs numbers, but column %s is a category", quote(t.Name), quote(f.Column))
			}
		}
		if n := s.width(t, index); n == 0 || n > maxColumns {
			return fmt.Errorf("the term %s must have from 1 to %d columns", quote(t.Name), maxColumns)
		}
		if err := t.check(); err != nil {
			return err
		}
	}
	return nil
}

// Validate checks a schema that was loaded from outside.
func (s Schema) Validate() error {
	for _, c := range s.Columns {
		switch {
		case !slices.Contains([]Kind{Number, Date, Time, Category}, c.Kind):
			return fmt.Errorf("%s is of the unknown kind %s", quote(c.Name), quote(string(c.Kind)))
		case (c.Kind == Time) == c.Origin.IsZero():
			return errors.New(quote(c.Name) + " has an impossible origin")
		case (c.Kind == Category) != (len(c.Levels) > 0), len(c.Levels) > maxLevels, len(indexOf(c.Levels)) != len(c.Levels):
			return errors.New(quote(c.Name) + " has an impossible list of levels")
		}
	}
	if s.Response != nil {
		return cmp.Or(s.Response.check(), s.checkTerms())
	}
	return s.checkTerms()
}

// indexOf maps each string to its place.
func indexOf(list []string) map[string]int {
	index := make(map[string]int, len(list))
	for i, s := range list {
		index[s] = i
	}
	return index
}
