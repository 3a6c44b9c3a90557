package table

import (
	"cmp"
	"math"
	"slices"
)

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
			described.AllLevels, keepBaseline = keepBaseline && alone[c.name] || spec.AllLevels || len(described.Levels) == 1, keepBaseline && !alone[c.name]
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
			return s, specError{r.errorf(0, "%w", err)}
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

// observedLevels finds, by column and code, the levels of the rows that a fit will use.
func (r *reader) observedLevels(all []*chunk) [][]bool {
	observed := make([][]bool, len(r.columns))
	var needed, categories []int
	for j, c := range r.columns {
		if c.gaps+c.gapSigns > 0 && !c.leftOut() && (c.role != predictor || !r.spec.Pairwise) {
			needed = append(needed, j)
		}
		if c.role == predictor && c.kind == Category {
			categories, observed[j] = append(categories, j), make([]bool, len(c.levels))
		}
	}
	for _, chunk := range all {
		for row := range slices.Chunk(chunk.values, len(r.columns)) {
			if r.weights != nil && row[r.weights.index] == 0 || slices.ContainsFunc(needed, func(j int) bool { return math.IsNaN(row[j]) }) {
				continue
			}
			for _, j := range categories {
				if !math.IsNaN(row[j]) {
					observed[j][int(row[j])] = true
				}
			}
		}
	}
	return observed
}

// keptLevels returns the observed levels in order. If none is observed no fit
// is possible, and it keeps them all for the fit to say why.
func (r *reader) keptLevels(c *column, observed []bool) []string {
	var kept, dropped []string
	for code, seen := range observed {
		if seen {
			observed[r.mainCode(c, code)] = true
		}
	}
	for code, level := range c.levels {
		if r.mainCode(c, code) != code {
			continue
		}
		if observed[code] {
			kept = append(kept, level)
		} else {
			dropped = append(dropped, level)
		}
	}
	if kept == nil {
		kept, dropped = dropped, nil
	}
	if dropped != nil {
		r.notef("Column %s: left out %s with no usable row (%s).", quote(c.name), count(len(dropped), "level"), quoteList(dropped))
	}
	sortLevels(kept)
	return kept
}

// sortLevels sorts by value if all levels are numbers, and otherwise by code
// point, which is the same in every locale.
func sortLevels(levels []string) {
	slices.Sort(levels)
	values := map[string]float64{}
	for _, level := range levels {
		v, f := plainNumber(level)
		if f == text {
			return
		}
		values[level] = v
	}
	slices.SortStableFunc(levels, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
}

// levelValue returns the number that a level is, unless that is in doubt: 1,000
// may not be 1, and long identifiers can share a float64.
func (r *reader) levelValue(level string) (v float64, sure bool) {
	v, f := plainNumber(level)
	doubtful := f == commaOrThousands || f == pointOrThousands && r.header.separator != ','
	return v, f != text && !doubtful && math.Abs(v) < 1<<53
}

// indexByValue maps each value to the code of its shortest spelling, or is nil
// unless all the levels are numbers.
func (r *reader) indexByValue(levels []string) map[float64]int {
	index := map[float64]int{}
	for code, level := range levels {
		if _, f := plainNumber(level); f == text && !isGap(level) {
			return nil
		}
		v, sure := r.levelValue(level)
		if best, known := index[v]; sure && (!known || cmp.Or(len(level)-len(levels[best]), cmp.Compare(level, levels[best])) < 0) {
			index[v] = code
		}
	}
	return index
}

// codeByValue returns the code of the level that is the same number as s.
func (r *reader) codeByValue(c *column, s string) (code int, ok bool) {
	v, sure := r.levelValue(s)
	code, ok = c.byValue[v]
	return code, ok && sure
}

// mainCode returns the code that stands for every spelling of a level.
func (r *reader) mainCode(c *column, code int) int {
	if main, ok := r.codeByValue(c, c.levels[code]); ok {
		return main
	}
	return code
}

// noteLevels names any baseline, if the category has coefficients of its own.
func (r *reader) noteLevels(c Column, estimated bool) {
	if len(c.Levels) == 1 {
		r.notef("Column %s is a category with only 1 level, %s, so its dummy is constant.", quote(c.Name), quote(c.Levels[0]))
		return
	}
	var coding string
	if estimated && c.AllLevels {
		coding = ", each with its dummy"
	} else if estimated {
		coding = ", against the baseline " + quote(c.Levels[0])
	}
	r.notef("Column %s is a category of %s%s.", quote(c.Name), count(len(c.Levels), "level"), coding)
	if a, b, found := lookAlikes(c.Levels); found {
		r.notef("Column %s: %s and %s are nearly the same, but count as two levels.", quote(c.Name), quote(a), quote(b))
	}
}
