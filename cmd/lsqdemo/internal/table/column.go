package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// A role is what a column is used for.
type role uint8

const (
	predictor  role = iota
	measure         // the response or the weights: never text
	identifier      // the cluster: any number of levels
)

// The kinds of column that are left out.
const (
	labels  Kind = "labels"
	empty   Kind = "empty"
	ignored Kind = "ignored" // a response that cannot be read, in a file to predict
)

// A column gathers the evidence of what one column of the file holds.
type column struct {
	name      string
	field     int // in a row of the file
	index     int // in a row of a chunk
	role      role
	literal   bool   // every cell is a level, even if it reads as a number
	optional  bool   // not asked for by name, so it may be left out
	inProduct bool   // some term other than the column itself has it
	saved     Column // the zero value, unless a schema describes it

	style              // of all cells so far
	sightings   []cell // the first plain number of each form
	narrowed    []cell // the cells that narrowed the style
	waiting     []cell // for the notation to be settled
	gaps, texts int    // cells that are missing, and that are not plain numbers
	gapSigns    int    // texts that isGap accepts
	gapSign     string // the first of them

	codes   map[string]int
	levels  []string        // by code
	coded   int             // cells that have one of those levels
	byValue map[float64]int // codes, once all levels are known to be numbers
	unseen  cell            // the first with a level that a saved category lacks

	settled bool // its cells keep the values that the blocks give them
	kind    Kind // once judged
	compact bool // its dates are numbers such as 20230102
	origin  time.Time
}

// unseenCode stands for a level that a saved category lacks.
const unseenCode = -1

func (c *column) sight(s cell) {
	s.text, s.value = strings.Clone(s.text), nil
	if s.form != text && c.first(1<<s.form).line == 0 {
		c.sightings = append(c.sightings, s)
	}
	if next, _ := c.with(s.text); next != c.style {
		c.style, c.narrowed = next, append(c.narrowed, s)
	}
}

// first returns the first plain number that has one of the forms, if there is one.
func (c *column) first(forms formSet) cell {
	if i := slices.IndexFunc(c.sightings, func(s cell) bool { return forms.has(s.form) }); i >= 0 {
		return c.sightings[i]
	}
	return cell{}
}

// addText gives a cell the code of its level, and keeps it while it may prove a value.
func (r *reader) addText(c *column, s cell) {
	// A long column of one notation need not wait, unless its dates may need an origin.
	if c.texts++; c.texts > maxLevels && c.texts&(c.texts-1) == 0 && !c.settled && c.fits.single() && !c.literal && c.origin.IsZero() && !c.holdsCodes() {
		_, days := c.span(c.fits, 1)
		c.settled = c.fits&anyDate == 0 || days >= 1
	}
	if c.settled && s.fits == c.fits {
		return
	}
	if c.gapSigns += oneIf(s.gap); s.gap && c.gapSign == "" {
		c.gapSign = strings.Clone(s.text)
	}
	if c.fits != 0 && (s.gap || !c.literal) && c.saved.Kind != Category {
		s.text = strings.Clone(s.text)
		c.waiting = append(c.waiting, s)
	}
	level := Escape(s.text)
	code, known := c.codes[level]
	switch {
	case known:
	case c.saved.Kind == Category && s.gap:
		*s.value = math.NaN()
		return
	case c.saved.Kind == Category:
		if code, known = r.codeByValue(c, level); !known {
			code, c.unseen = unseenCode, cmp.Or(c.unseen, cell{text: strings.Clone(level), line: s.line})
		}
	case len(c.levels) > maxLevels && c.role != identifier:
		return // which bounds the memory of row labels
	default:
		if code, level = len(c.levels), strings.Clone(level); code == 0 {
			c.codes = map[string]int{}
		}
		c.codes[level], c.levels = code, append(c.levels, level)
	}
	*s.value = float64(code)
	c.coded++
}

func (c *column) leftOut() bool { return c.kind == labels || c.kind == empty || c.kind == ignored }
