package table

import "slices"

// describe returns the schema of the judged predictors, and notes what a user
// might not expect of it.
func (r *reader) describe(held []*chunk) (s Schema, err error) {
	if r.predicting() {
		return *r.saved, nil
	}
	s.Missing = r.Missing
	if s.Columns, err = r.describeColumns(held); err != nil {
		return s, err
	}
	if r.label >= 0 {
		s.Label = r.header.names[r.label]
	}
	if !r.outcome.plain() {
		s.Response = &r.outcome
	}
	if slices.ContainsFunc(r.terms, func(t Term) bool { return !t.plain() }) {
		s.Terms = r.codeTerms(s)
		if err := s.checkTerms(); err != nil {
			return s, r.misusef("%w", err)
		}
		r.keepDigits(&s, held)
	}
	return s, r.checkSize(s)
}

func (r *reader) describeColumns(held []*chunk) (columns []Column, err error) {
	alone := map[string]bool{} // the columns that are terms
	for _, t := range r.terms {
		if len(t.Factors) == 1 && t.Factors[0].plain() {
			alone[t.Factors[0].Column] = true
		}
	}
	columns = make([]Column, 0, len(r.predictors))
	observed, hasConstant := r.observedLevels(held), !r.spec.NoIntercept
	for _, c := range r.columns {
		described := Column{Name: c.name, Kind: c.kind, Origin: c.origin}
		switch {
		case c.role != predictor || c.leftOut():
			continue
		case c.kind == Number:
			described.Unit = Escape(c.unit)
			if c.fits == decimalComma && !c.onlyPlain() {
				described.Decimal = "comma"
			}
		case c.kind != Category:
			described.Order = map[notation]string{dayFirst: "dmy", monthFirst: "mdy"}[c.fits]
		case len(c.levels) == 0: // an empty factor
			described.Kind = Number
		case r.streaming:
			return nil, r.errorf(0, "column %s is a category, with levels such as %s, and -stream reads only numbers and dates; drop -stream, or name the other predictors with -x", quote(c.name), quote(c.levels[0]))
		default:
			c.byValue = r.indexByValue(c.levels)
			described.Levels = r.keptLevels(c, observed[c.index])
			// A lone level keeps its dummy, for the fit to find it constant.
			described.AllLevels = !hasConstant && alone[c.name] || r.spec.AllLevels || len(described.Levels) == 1
			hasConstant = hasConstant || alone[c.name]
			r.noteLevels(described, alone[c.name] && !r.spec.Screen)
		}
		columns = append(columns, described)
	}
	return columns, nil
}

// codeTerms returns the terms of the columns that are kept. As in R, a category in an
// interaction has a baseline only if the rest of that term is in the model.
func (r *reader) codeTerms(s Schema) (terms []Term) {
	index, model := s.index(), keysOf(r.terms)
	if r.spec.Screen {
		model = r.required
	}
	for _, t := range r.terms {
		if index[t.Factors[0].Column] == nil { // left out
			continue
		}
		for i, f := range t.Factors {
			if c := index[f.Column]; len(t.Factors) == 1 {
				t.Factors[i].AllLevels = c.AllLevels
			} else if c.Kind == Category {
				t.Factors[i].AllLevels = len(c.Levels) == 1 || !model[t.lowered(i).key()]
			}
		}
		terms = append(terms, t)
	}
	return terms
}

// checkSize refuses categories whose dummies would make the design too large.
func (r *reader) checkSize(s Schema) error {
	dummies, most, index := 0, 0, s.index()
	var widest Term
	for _, t := range s.terms() {
		if n := index.width(t); n > 1 && !(r.spec.Screen && len(t.Factors) == 1) {
			dummies = min(dummies+n, maxCells)
			if n > most {
				most, widest = n, t
			}
		}
	}
	const squares = 4 // that a fit holds, each of dummies × dummies
	if dummies > maxDummyCells/(r.rows+squares*min(dummies, maxColumns)) {
		return r.errorf(0, "the categories need %d dummies on %d rows, which is past the limit of %d MiB for them; leave out %s or merge some of its levels",
			dummies, r.rows, maxDummyCells>>17, quote(widest.Name))
	}
	return nil
}
