package table

import (
	"cmp"
	"math"
	"slices"
)

// describe returns the schema of the judged predictors, and notes what a user
// might not expect of it.
func (r *reader) describe(spec Spec, cells *cells) Schema {
	var s Schema
	var observed [][]bool
	keepBaseline := spec.NoIntercept
	for _, c := range r.predictors {
		if c.kind == labels {
			r.notef("Column %s is text that does not repeat, so it is taken for row labels and left out.", quote(c.name))
			continue
		}
		described := Column{Name: c.name, Kind: c.kind}
		if c.kind == Category && len(c.levels) == 0 { // an empty factor
			described.Kind = Number
		} else if c.kind == Category {
			if observed == nil {
				observed = r.observedLevels(cells, spec.Pairwise)
			}
			c.byValue = r.header.indexByValue(c.levels)
			described.Levels = r.keptLevels(c, observed[c.index])
			// A lone level keeps its dummy, for the fit to find it constant.
			described.AllLevels, keepBaseline = keepBaseline || spec.AllLevels || len(described.Levels) == 1, false
			r.noteLevels(described)
		}
		s.Columns = append(s.Columns, described)
	}
	return s
}

// observedLevels finds, by column and code, the levels of the rows that a fit will use.
func (r *reader) observedLevels(cells *cells, pairwise bool) [][]bool {
	observed := make([][]bool, len(r.columns))
	var needed, categories []int
	for j, c := range r.columns {
		if c.forms.has(missing) && c.kind != labels && (c.role != predictor || !pairwise) {
			needed = append(needed, j)
		}
		if c.role == predictor && c.kind == Category {
			categories, observed[j] = append(categories, j), make([]bool, len(c.levels))
		}
	}
	for _, chunk := range cells.chunks {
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
			observed[r.header.mainCode(c, code)] = true
		}
	}
	for code, level := range c.levels {
		if r.header.mainCode(c, code) != code {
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
		v, f := parseCell(level)
		if !anyNumber.has(f) {
			return
		}
		values[level] = v
	}
	slices.SortStableFunc(levels, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
}

func (r *reader) noteLevels(c Column) {
	if len(c.Levels) == 1 {
		r.notef("Column %s is a category with only 1 level, %s, so its dummy is constant.", quote(c.Name), quote(c.Levels[0]))
		return
	}
	coding := "each with its dummy"
	if !c.AllLevels {
		coding = "against the baseline " + quote(c.Levels[0])
	}
	r.notef("Column %s is a category of %s, %s.", quote(c.Name), count(len(c.Levels), "level"), coding)
	if a, b, found := lookAlikes(c.Levels); found {
		r.notef("Column %s: %s and %s are nearly the same, but count as two levels.", quote(c.Name), quote(a), quote(b))
	}
}
