package table

import (
	"cmp"
	"maps"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/totals"
	"github.com/qrfit/qrfit/internal/plain"
)

// start reads the header, which should hold the wanted names.
func (r *reader) start(wanted []string) (err error) {
	if r.header, err = r.readHeader(wanted); err != nil {
		return err
	}
	if r.header.unnamed {
		r.notef("The header has one field fewer than the rows, so its names start at the second column.")
	}
	if r.header.titles > 0 {
		r.notef("Skipped %s above the header, which is on line %d.", plain.Count(r.header.titles, "title line"), r.header.line)
	}
	return nil
}

// columnsIn returns the names of the columns that some terms use.
func columnsIn(terms []string, fields map[string]int) (names []string) {
	for _, text := range terms {
		for _, f := range parseTerm(text, fields).Factors {
			names = append(names, f.Column)
		}
	}
	return names
}

// open reads the header and sets up the columns that the spec asks for.
func (r *reader) open() error {
	spec := r.spec
	if err := r.start(append(columnsIn([]string{spec.Response}, nil), spec.Response)); err != nil {
		return err
	}
	others := slices.DeleteFunc([]string{spec.Weights, spec.Cluster}, func(name string) bool { return name == "" })
	terms := slices.Concat([]string{spec.Response}, spec.Predictors, spec.Required)
	// Whole names are matched first, since they decide how a term is parsed.
	fields := r.matchCase(slices.Concat(terms, others, spec.Factors, spec.Excluded))
	asked := slices.Concat(columnsIn(terms, fields), others, spec.Factors)
	fields = r.matchCase(slices.Concat(asked, spec.Excluded))
	for i, name := range slices.Concat(asked, spec.Excluded) {
		if _, err := r.find(fields, name); err != nil && (i < len(asked) || fields[name] != duplicate) {
			return err
		}
	}
	r.outcome = parseTerm(spec.Response, fields)
	if err := r.choosePredictors(fields, slices.Concat(others, columnsIn(terms[:1], fields))); err != nil {
		return err
	}
	r.predictors = slices.Clip(r.columns)
	r.addResponse(fields)
	if spec.Weights != "" {
		r.weights = r.addColumn(fields[spec.Weights], measure)
	}
	if spec.Cluster != "" {
		r.cluster = r.addColumn(fields[spec.Cluster], identifier)
		r.cluster.literal = true
	}
	if r.label = r.findLabels(""); !spec.KeepTotals {
		r.totals = &totals.Finder{Width: len(r.columns), Response: r.response.index}
	}
	return nil
}

// choosePredictors sets up their terms and columns. The others have another use.
func (r *reader) choosePredictors(fields map[string]int, others []string) error {
	spec := r.spec
	named := setOf(columnsIn(slices.Concat(spec.Predictors, spec.Required), fields))
	implied := slices.DeleteFunc(slices.Clone(spec.Factors), func(name string) bool { return named[name] })
	factors := setOf(spec.Factors)
	maps.Copy(named, factors)
	for _, name := range spec.Excluded {
		if named[name] {
			return r.misusef("column %s is both excluded and named as a predictor", quote(name))
		}
	}
	texts := spec.Predictors
	if len(texts) == 0 {
		texts = r.defaultPredictors(setOf(slices.Concat(others, spec.Excluded)), named)
	}
	if err := r.outcome.check(); err != nil {
		return r.misusef("%w", err)
	}
	response, taken, columns := r.outcome.key(), map[string]bool{}, map[string]*column{}
	r.required = map[string]bool{}
	for _, text := range spec.Required {
		r.required[parseTerm(text, fields).key()] = true
	}
	for i, text := range slices.Concat(texts, spec.Required, implied) {
		t := parseTerm(text, fields)
		key := t.key()
		for _, f := range t.Factors {
			field, err := r.find(fields, f.Column)
			if err != nil {
				return err
			}
			c := columns[f.Column]
			if c == nil {
				c = r.addColumn(field, predictor)
				columns[c.name], c.literal, c.optional = c, factors[c.name], !named[c.name]
			}
			c.inProduct = c.inProduct || !t.plain()
		}
		switch err := t.check(); {
		case err != nil:
			return r.misusef("%w", err)
		case key == response && factors[text]:
			return r.misusef("column %s is named as a factor, but is not a predictor", quote(text))
		case key == response || taken[key] && i < len(texts):
			return r.misusef("%s is named twice among the response and the predictors", quote(text))
		case !taken[key]:
			r.terms, taken[key] = append(r.terms, t), true
		}
	}
	return nil
}

// addResponse sets up the columns of the outcome.
func (r *reader) addResponse(fields map[string]int) {
	for _, f := range r.outcome.Factors {
		r.response = cmp.Or(r.response, r.addColumn(fields[f.Column], measure))
	}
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
	fields := r.matchCase(names)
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
	absent := func(f Factor) bool { field, ok := fields[f.Column]; return !ok || field == duplicate }
	if r.outcome = plainTerm(r.spec.Response); s.Response != nil && absent(r.outcome.Factors[0]) {
		r.outcome = *s.Response
	}
	if slices.ContainsFunc(r.outcome.Factors, absent) {
		r.outcome = Term{}
	}
	r.addResponse(fields)
	r.label = r.findLabels(s.Label)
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
