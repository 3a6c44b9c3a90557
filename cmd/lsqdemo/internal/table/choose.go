package table

import (
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/totals"
)

// start reads the header, which should hold the wanted names. A column takes
// the name by which it is asked for if only the letter case differs.
func (r *reader) start(wanted []string, others ...string) (err error) {
	if r.header, err = r.readHeader(wanted); err != nil {
		return err
	}
	asked, fields := slices.Concat(wanted, others), r.header.fields()
	for _, name := range asked {
		if _, exact := fields[name]; !exact && name != "" {
			alike := slices.DeleteFunc(slices.Clone(r.header.names), func(s string) bool { return !strings.EqualFold(s, name) })
			if len(alike) == 1 && alike[0] != name && !slices.Contains(asked, alike[0]) {
				r.notef("Column %s is taken for %s.", quote(alike[0]), quote(name))
				r.header.names[slices.Index(r.header.names, alike[0])] = name
			}
		}
	}
	if r.header.unnamed {
		r.notef("The header has one field fewer than the rows, so its names start at the second column.")
	}
	if r.header.titles > 0 {
		r.notef("Skipped %s above the header, which is on line %d.", count(r.header.titles, "title line"), r.header.line)
	}
	return nil
}

// open reads the header and sets up the columns that the spec asks for.
func (r *reader) open() error {
	spec := r.spec
	others := slices.DeleteFunc([]string{spec.Weights, spec.Cluster, spec.Response}, func(name string) bool { return name == "" })
	asked := slices.Concat(others, spec.Predictors, spec.Factors, spec.Required)
	if err := r.start([]string{spec.Response}, asked...); err != nil {
		return err
	}
	fields := r.header.fields()
	for _, name := range asked {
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
	if !spec.KeepTotals {
		r.totals = &totals.Finder{Width: len(r.columns), Response: r.response.index}
	}
	return nil
}

// openSaved reads the header and sets up the columns of a valid schema.
func (r *reader) openSaved(s Schema) error {
	wanted := slices.Clip(s.Columns)
	if r.predicting = true; r.spec.Weights != "" {
		wanted = append(wanted, Column{Name: r.spec.Weights, Kind: Number})
	}
	var names []string
	for _, saved := range wanted {
		names = append(names, saved.Name)
	}
	if err := r.start(names); err != nil {
		return err
	}
	fields := r.header.fields()
	for _, saved := range wanted {
		field, err := r.find(fields, saved.Name)
		if err != nil {
			return err
		}
		c := r.addColumn(field, predictor)
		c.saved, c.literal, c.origin = saved, saved.Kind == Category, saved.Origin
		c.levels, c.codes, c.byValue = slices.Clip(saved.Levels), indexOf(saved.Levels), r.indexByValue(saved.Levels)
	}
	if r.predictors = r.columns[:len(s.Columns)]; r.spec.Weights != "" {
		r.weights = r.columns[len(s.Columns)]
	}
	if field, ok := fields[r.spec.Response]; ok && field != duplicate {
		r.response = r.addColumn(field, measure)
	}
	return nil
}

func (r *reader) addColumn(field int, use role) *column {
	c := &column{name: r.header.names[field], field: field, index: len(r.columns), role: use, style: anyStyle}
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
	if ok {
		return field, nil
	}
	hint := "the columns are " + quoteList(h.names)
	if near := nearMatches(name, h.names); len(near) > 0 {
		hint = "did you mean " + quoteList(near) + "?"
	}
	return 0, specError{r.errorf(h.line, "there is no column %s; %s", quote(name), hint)}
}
