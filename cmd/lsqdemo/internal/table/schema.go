package table

import (
	"errors"
	"fmt"
	"slices"
)

// A Schema records how a file's columns became those of a design. It can be
// saved with encoding/json.
type Schema struct {
	Columns []Column `json:"columns"`
}

// A Column is a predictor as the file has it.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`

	// Levels are those of a category. The first is the baseline, which has no
	// dummy unless AllLevels is set.
	Levels    []string `json:"levels,omitempty"`
	AllLevels bool     `json:"all_levels,omitempty"`
}

// A Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Date     Kind = "date" // as days since 1970-01-01
	Category Kind = "category"
)

// dummies returns the levels that have a column in the design.
func (c Column) dummies() []string {
	return c.Levels[oneIf(!c.AllLevels):]
}

// Read reads the schema's columns from another file, which may have them in
// any order and among others. The table has no response.
func (s Schema) Read(f File) (*Table, error) {
	if err := s.validate(); err != nil {
		return nil, fmt.Errorf("the saved description of the columns is damaged: %w", err)
	}
	var names []string
	for _, saved := range s.Columns {
		names = append(names, saved.Name)
	}
	r := newReader(f)
	if err := r.start(names); err != nil {
		return nil, err
	}
	fields := r.header.fields()
	for _, saved := range s.Columns {
		field, err := r.find(fields, saved.Name)
		if err != nil {
			return nil, err
		}
		c := r.addColumn(field, predictor)
		c.saved, c.literal, c.levels, c.codes = saved.Kind, saved.Kind == Category, saved.Levels, indexOf(saved.Levels)
	}
	r.predictors = r.columns
	cells, err := r.collect()
	if err != nil {
		return nil, err
	}
	return r.assemble(s, cells)
}

func (s Schema) validate() error {
	for _, c := range s.Columns {
		switch {
		case !slices.Contains([]Kind{Number, Date, Category}, c.Kind):
			return fmt.Errorf("%s is of the unknown kind %s", quote(c.Name), quote(string(c.Kind)))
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
