package table

import "slices"

// describe returns the schema of the judged predictors, and notes what a user
// might not expect of it.
func (r *reader) describe(all []*chunk) (Schema, error) {
	s, spec := Schema{Missing: r.Missing}, r.spec
	var observed [][]bool
	keepBaseline, alone := spec.NoIntercept, map[string]bool{}
	for _, t := range r.terms {
		if t.Factors[0].plain() && len(t.Factors) == 1 {
			alone[t.Factors[0].Column] = true
		}
	}
	for _, c := range r.predictors {
		if c.leftOut() {
			continue
		}
		described := Column{Name: c.name, Kind: c.kind, Origin: c.origin}
		if c.kind == Number {
			described.Unit = Escape(c.unit)
			if c.fits == decimalComma && c.texts > c.gapSigns {
				described.Decimal = "comma"
			}
		} else if c.kind != Category {
			described.Order = map[notation]string{dayFirst: "dmy", monthFirst: "mdy"}[c.fits]
		}
		if c.kind == Category && len(c.levels) == 0 { // an empty factor
			described.Kind = Number
		} else if c.kind == Category {
			if observed == nil {
				observed = r.observedLevels(all)
			}
			c.byValue = r.indexByValue(c.levels)
			described.Levels = r.keptLevels(c, observed[c.index])
			// A lone level keeps its dummy, for the fit to find it constant.
			described.AllLevels = keepBaseline && alone[c.name] || spec.AllLevels || len(described.Levels) == 1
			keepBaseline = keepBaseline && !alone[c.name]
			r.noteLevels(described, alone[c.name] && !spec.Screen)
		}
		s.Columns = append(s.Columns, described)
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
		r.keepDigits(&s, all)
	}
	return s, r.checkSize(s)
}

// codeTerms returns the terms of the columns that are kept. As in R, a category in an
// interaction has a baseline only if the rest of that term is in the model.
func (r *reader) codeTerms(s Schema) (terms []Term) {
	index, model := s.index(), keysOf(r.terms)
	if r.spec.Screen {
		model = r.required
	}
	for _, t := range r.terms {
		if _, kept := index[t.Factors[0].Column]; !kept {
			continue
		}
		for i, f := range t.Factors {
			if c := s.Columns[index[f.Column]]; len(t.Factors) == 1 {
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
		if n := s.width(t, index); n > 1 && !(r.spec.Screen && len(t.Factors) == 1) {
			if dummies = min(dummies+n, maxCells); n > most {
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
