package table

import (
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
}

// A Column is a predictor as the file has it.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`

	// Levels are those of a category. The first is the baseline, which has no
	// dummy unless AllLevels is set.
	Levels    []string `json:"levels,omitempty"`
	AllLevels bool     `json:"all_levels,omitempty"`

	Unit   string    `json:"unit,omitempty"`  // that stood with the numbers
	Order  string    `json:"order,omitempty"` // "dmy" or "mdy", for dates that leave it open
	Origin time.Time `json:"origin,omitzero"` // of times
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

// dummies returns the levels that have a column in the design.
func (c Column) dummies() []string {
	return c.Levels[oneIf(!c.AllLevels):]
}

// width returns the number of columns that c has in the design.
func (c Column) width() int {
	if c.Kind == Category {
		return len(c.dummies())
	}
	return 1
}

// spans yields each column with the columns of the design that it becomes.
func (s Schema) spans(yield func(Column, []int) bool) {
	next := 0
	for _, c := range s.Columns {
		span := make([]int, c.width())
		for k := range span {
			span[k], next = next, next+1
		}
		if !yield(c, span) {
			return
		}
	}
}

// Find returns the columns of the design that come from those named.
func (s Schema) Find(names []string) (columns []int) {
	wanted := setOf(names)
	for c, span := range s.spans {
		if wanted[c.Name] {
			columns = append(columns, span...)
		}
	}
	return columns
}

// Subset returns the schema of some columns of the design, which rise and
// split no category.
func (s Schema) Subset(columns []int) Schema {
	subset := Schema{Missing: s.Missing}
	for c, span := range s.spans {
		if len(columns) > 0 && slices.Contains(span, columns[0]) {
			subset.Columns, columns = append(subset.Columns, c), columns[len(span):]
		}
	}
	return subset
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
	return nil
}

// indexOf maps each string to its place.
func indexOf(list []string) map[string]int {
	index := make(map[string]int, len(list))
	for i, s := range list {
		index[s] = i
	}
	return index
}
