package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Stream reads a valid schema's columns from another file, which may have them in
// any order and among others, as the function [Stream] does. Of the spec it takes the
// weights, the labels, and the response if the file holds that. It keeps the rows
// of empty cells above the last row of data.
func (s Schema) Stream(f File, spec Spec, use func(batch *Table) error) (*Table, error) {
	if f.Missing == nil {
		f.Missing = s.Missing
	}
	r := newReader(f, spec)
	r.saved = &s
	return r.stream(use)
}

// openSaved reads the header and sets up the columns of a schema.
func (r *reader) openSaved(s Schema) error {
	var names []string
	for _, saved := range s.Columns {
		names = append(names, saved.Name)
	}
	if r.spec.Weights != "" {
		names = append(names, r.spec.Weights)
	}
	if err := r.readHeader(names); err != nil {
		return err
	}
	r.matchCase(names)
	if err := r.checkNames(names...); err != nil {
		return err
	}
	for _, saved := range s.Columns {
		c := r.addColumn(saved.Name, predictor)
		r.predictors[c.name], c.saved, c.literal, c.origin = c, saved, saved.Kind == Category, saved.Origin
		c.levels, c.codes, c.byValue = slices.Clip(saved.Levels), indexOf(saved.Levels), r.indexByValue(saved.Levels)
	}
	if r.spec.Weights != "" {
		r.weights = r.addColumn(r.spec.Weights, predictor) // since a fault in a measure only stops the scoring
		r.weights.saved.Kind = Number
	}
	// The file may have a column named like a response such as log(y), or the columns in it.
	absent := func(f Factor) bool { field, ok := r.header.fields[f.Column]; return !ok || field == duplicate }
	r.outcome = plainTerm(r.spec.Response)
	if s.Response != nil && absent(r.outcome.Factors[0]) {
		r.outcome = *s.Response
	}
	if slices.ContainsFunc(r.outcome.Factors, absent) {
		r.outcome = Term{}
	}
	r.addResponse()
	r.label = r.findLabels(s.Label)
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
