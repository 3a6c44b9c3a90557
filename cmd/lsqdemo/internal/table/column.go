package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A role is what a column is used for.
type role uint8

const (
	predictor  role = iota
	measure         // the response or the weights: never text
	identifier      // the cluster: any number of levels
)

// labels is the kind of a column that is left out.
const labels Kind = "labels"

// A column gathers the evidence of what one column of the file holds.
type column struct {
	name     string
	field    int // in a row of the file
	index    int // in a row of parsed values
	role     role
	literal  bool // every cell is text, even if it reads as a number
	optional bool // not asked for by name, so it may be row labels
	saved    Kind // set if a schema fixes the kind and the levels

	forms     formSet
	sightings []sighting // the first cell of each form, in the order of the file
	texts     int
	codes     map[string]int
	levels    []string        // by code
	byValue   map[float64]int // codes, once all levels are known to be numbers
	repeats   bool            // some text occurs twice
	changed   bool            // forms or repeats, since the column was last judged

	kind Kind
}

func (c *column) sight(s sighting) {
	if c.forms.has(s.form) {
		return
	}
	c.forms |= 1 << s.form
	c.changed = true
	c.sightings = append(c.sightings, s)
	slices.SortStableFunc(c.sightings, func(a, b sighting) int { return a.line - b.line })
}

// first returns the first cell that has one of the forms.
func (c *column) first(forms formSet) sighting {
	return c.sightings[slices.IndexFunc(c.sightings, func(s sighting) bool { return forms.has(s.form) })]
}

// code numbers the distinct texts, and reports whether this one is allowed.
// Past the limit only row labels go on, unnumbered, which bounds their memory.
func (c *column) code(s string) (code int, ok bool) {
	code, known := c.codes[s]
	if known && !c.repeats {
		c.repeats, c.changed = true, true
	}
	switch {
	case len(c.levels) > maxLevels && c.role != identifier:
		return 0, c.optional && !c.repeats
	case known || c.saved == Category:
		return code, known
	case c.codes == nil:
		c.codes = map[string]int{}
	}
	s = strings.Clone(s)
	c.codes[s] = len(c.levels)
	c.levels = append(c.levels, s)
	return len(c.levels) - 1, true
}

// levelError explains why code refused a text.
func (r *reader) levelError(c *column, line int, s string) error {
	if c.saved != Category {
		return r.judge(c)
	}
	if !utf8.ValidString(s) {
		return r.cellError(c, line, "%s %s", quote(s), notUTF8)
	}
	return r.cellError(c, line, "the model was not fitted on the level %s; its levels are %s", quote(s), quoteList(c.levels))
}
