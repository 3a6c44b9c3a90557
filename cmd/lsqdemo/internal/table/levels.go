package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
)

// observedLevels finds, by column and code, the levels of the rows that a fit will use.
func (r *reader) observedLevels(held []*chunk) [][]bool {
	observed := make([][]bool, len(r.columns))
	var needed, categories []int
	for j, c := range r.columns {
		if c.gaps+c.placeholders > 0 && !c.leftOut() && (c.role != predictor || !r.spec.Pairwise) {
			needed = append(needed, j)
		}
		if c.role == predictor && c.kind == Category {
			categories, observed[j] = append(categories, j), make([]bool, len(c.levels))
		}
	}
	if categories == nil {
		return nil
	}
	for _, k := range held {
		for row := range slices.Chunk(k.values, len(r.columns)) {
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
		switch {
		case r.mainCode(c, code) != code: // another spelling
		case observed[code]:
			kept = append(kept, level)
		default:
			dropped = append(dropped, level)
		}
	}
	if kept == nil {
		kept, dropped = dropped, nil
	}
	if dropped != nil {
		r.notef("Column %s: left out %s with no usable row (%s).", quote(c.name), plain.Count(len(dropped), "level"), quoteList(dropped))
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
		if _, f := plainNumber(level); f == text && !isPlaceholder(level) {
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
	r.notef("Column %s is a category of %s%s.", quote(c.Name), plain.Count(len(c.Levels), "level"), coding)
	if a, b, found := lookAlikes(c.Levels); found {
		r.notef("Column %s: %s and %s are nearly the same, but count as two levels.", quote(c.Name), quote(a), quote(b))
	}
}
