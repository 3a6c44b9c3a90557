package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// open reads the header and sets up the columns that spec asks for.
func (r *reader) open(spec Spec) error {
	if err := r.start([]string{spec.Response}); err != nil {
		return err
	}
	others := slices.DeleteFunc([]string{spec.Weights, spec.Cluster}, func(name string) bool { return name == "" })
	others = append(others, spec.Response)
	fields := r.header.fields()
	for _, name := range slices.Concat(others, spec.Predictors, spec.Factors, spec.Required) {
		if _, err := r.find(fields, name); err != nil {
			return err
		}
	}
	factors, named := setOf(spec.Factors), setOf(slices.Concat(spec.Factors, spec.Required))
	names := spec.Predictors
	if len(names) == 0 {
		names = r.defaultPredictors(setOf(others), named)
	}
	for _, name := range spec.Required {
		if !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	taken := map[string]bool{spec.Response: true}
	for _, name := range names {
		field, err := r.find(fields, name)
		if err != nil {
			return err
		}
		if taken[name] {
			return specError{r.errorf(0, "column %s is named twice among the response and the predictors", quote(name))}
		}
		taken[name] = true
		c := r.addColumn(field, predictor)
		c.literal = factors[name]
		c.optional = len(spec.Predictors) == 0 && !named[name]
	}
	for _, name := range spec.Factors {
		if !taken[name] || name == spec.Response {
			return specError{r.errorf(0, "column %s is named as a factor, but is not a predictor", quote(name))}
		}
	}
	r.predictors = slices.Clip(r.columns)
	r.response = r.addColumn(fields[spec.Response], measure)
	if spec.Weights != "" {
		r.weights = r.addColumn(fields[spec.Weights], measure)
	}
	if spec.Cluster != "" {
		r.cluster = r.addColumn(fields[spec.Cluster], identifier)
		r.cluster.literal = true
	}
	return nil
}

func (r *reader) addColumn(field int, use role) *column {
	c := &column{name: r.header.names[field], field: field, index: len(r.columns), role: use}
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
		case (name == "rownames" || name == "Unnamed: 0") && !named[name]:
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

const duplicate = -1

// fields maps each name to its field, or to duplicate.
func (h *header) fields() map[string]int {
	fields := make(map[string]int, len(h.names))
	for field, name := range h.names {
		if _, ok := fields[name]; ok {
			field = duplicate
		}
		fields[name] = field
	}
	delete(fields, "")
	return fields
}

// find returns the field of the one column with a name.
func (r *reader) find(fields map[string]int, name string) (int, error) {
	h := r.header
	field, ok := fields[name]
	if ok && field == duplicate {
		first := slices.Index(h.names, name)
		second := first + 1 + slices.Index(h.names[first+1:], name)
		return 0, r.errorf(h.line, "columns %d and %d are both named %s; rename one of them", first+1, second+1, quote(name))
	}
	if ok && utf8.ValidString(name) {
		return field, nil
	}
	if i := slices.IndexFunc(h.names, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 {
		return 0, r.errorf(h.line, "the name %s %s", quote(h.names[i]), notUTF8)
	}
	hint := "the columns are " + quoteList(h.names)
	if len(h.names) == 1 && strings.ContainsAny(h.names[0], " |") {
		hint = "the header is the one name " + quote(h.names[0]) + "; separate the columns with commas, semicolons or tabs"
	} else if near := nearMatches(name, h.names); len(near) > 0 {
		hint = "did you mean " + quoteList(near) + "?"
	}
	return 0, specError{r.errorf(h.line, "there is no column %s; %s", quote(name), hint)}
}
