package table

import (
	"maps"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/totals"
)

// open reads the header and sets up the columns that the spec asks for.
func (r *reader) open() error {
	if r.predicting() {
		return r.openSaved(*r.saved)
	}
	spec := r.spec
	if err := r.readHeader(append(columnsIn(nil, spec.Response), spec.Response)); err != nil {
		return err
	}
	fields := r.header.fields
	others := slices.DeleteFunc([]string{spec.Weights, spec.Cluster}, func(name string) bool { return name == "" })
	terms := slices.Concat([]string{spec.Response}, spec.Predictors, spec.Required)
	// Whole names are matched first, since they decide how a term is parsed.
	r.matchCase(slices.Concat(terms, others, spec.Factors, spec.Excluded))
	asked := slices.Concat(columnsIn(fields, terms...), others, spec.Factors)
	r.matchCase(slices.Concat(asked, spec.Excluded))
	if err := r.checkNames(asked...); err != nil {
		return err
	}
	for _, name := range spec.Excluded { // which two columns may have
		if _, ok := fields[name]; !ok {
			return r.noColumn(name)
		}
	}
	r.outcome = parseTerm(spec.Response, fields)
	if err := r.choosePredictors(append(others, r.outcome.columns()...)); err != nil {
		return err
	}
	r.addResponse()
	if spec.Weights != "" {
		r.weights = r.addColumn(spec.Weights, measure)
	}
	if spec.Cluster != "" {
		r.cluster = r.addColumn(spec.Cluster, identifier)
		r.cluster.literal = true
	}
	r.label = r.findLabels("")
	if !spec.KeepTotals {
		r.totals = &totals.Finder{Width: len(r.columns), Response: r.response.index}
	}
	return nil
}

// columnsIn returns the names of the columns that some terms use.
func columnsIn(fields map[string]int, terms ...string) (names []string) {
	for _, text := range terms {
		names = append(names, parseTerm(text, fields).columns()...)
	}
	return names
}

// choosePredictors sets up their terms and columns. The others have another use.
func (r *reader) choosePredictors(others []string) error {
	spec := r.spec
	named := setOf(columnsIn(r.header.fields, slices.Concat(spec.Predictors, spec.Required)...))
	unusedFactors := slices.DeleteFunc(slices.Clone(spec.Factors), func(name string) bool { return named[name] })
	factors := setOf(spec.Factors)
	maps.Copy(named, factors)
	for _, name := range spec.Excluded {
		if named[name] {
			return r.misusef("column %s is both excluded and named as a predictor", quote(name))
		}
	}
	listed := spec.Predictors
	if len(listed) == 0 {
		listed = r.defaultPredictors(setOf(slices.Concat(others, spec.Excluded)), named)
	}
	if err := r.chooseTerms(listed, slices.Concat(spec.Required, unusedFactors)); err != nil {
		return err
	}
	for _, t := range r.terms {
		for _, f := range t.Factors {
			if r.predictors[f.Column] == nil {
				c := r.addColumn(f.Column, predictor)
				r.predictors[c.name], c.literal, c.optional = c, factors[c.name], !named[c.name]
			}
		}
	}
	return nil
}

// chooseTerms takes the listed terms, which may not repeat, and then the implied ones that they lack.
func (r *reader) chooseTerms(listed, implied []string) error {
	if err := r.outcome.check(); err != nil {
		return r.misusef("%w", err)
	}
	response, taken := r.outcome.key(), map[string]bool{}
	for i, text := range slices.Concat(listed, implied) {
		t := parseTerm(text, r.header.fields)
		if err := r.checkNames(t.columns()...); err != nil {
			return err
		}
		switch err, key := t.check(), t.key(); {
		case err != nil:
			return r.misusef("%w", err)
		case key == response && slices.Contains(r.spec.Factors, text):
			return r.misusef("column %s is named as a factor, but is not a predictor", quote(text))
		case key == response || taken[key] && i < len(listed):
			return r.misusef("%s is named twice among the response and the predictors", quote(text))
		case !taken[key]:
			r.terms, taken[key] = append(r.terms, t), true
		}
	}
	for _, text := range r.spec.Required {
		r.required[parseTerm(text, r.header.fields).key()] = true
	}
	return nil
}

// addResponse sets up the columns of the outcome.
func (r *reader) addResponse() {
	for i, f := range r.outcome.Factors {
		if c := r.addColumn(f.Column, measure); i == 0 {
			r.response = c
		}
	}
}

func (r *reader) addColumn(name string, use role) *column {
	c := &column{name: name, field: r.header.fields[name], index: len(r.columns), role: use, style: anyStyle}
	r.columns = append(r.columns, c)
	return c
}

// defaultPredictors returns the names that have no other use, less those that
// R and pandas give to row labels.
func (r *reader) defaultPredictors(used, named map[string]bool) (names []string) {
	var unnamed []int
	for field, name := range r.header.names {
		switch {
		case used[name]:
		case name == "":
			unnamed = append(unnamed, field+1)
		case isIndexName(name) && !named[name]:
			r.notef("Column %s holds row labels and is left out.", quote(name))
		default:
			names = append(names, name)
		}
	}
	if len(unnamed) == 1 {
		r.notef("Column %d has no name, so it is taken for row labels and left out.", unnamed[0])
	} else if len(unnamed) > 1 {
		r.notef("%d columns have no name and are left out; the first is column %d.", len(unnamed), unnamed[0])
	}
	return names
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
