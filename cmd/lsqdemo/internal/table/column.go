package table

import (
	"cmp"
	"math"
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
	name     string
	field    int // in a row of the file
	index    int // in a row of a chunk
	role     role
	literal  bool   // every cell is a level, even if it reads as a number
	optional bool   // not asked for by name, so it may be left out
	saved    Column // the zero value, unless a schema describes it

	style               // of all cells so far
	narrowed     []cell // the cells that narrowed the style
	waiting      []cell // for the notation to be settled
	gaps, texts  int    // cells that are missing, and that are not plain numbers
	placeholders int    // among the texts
	placeholder  string // the first of them

	// The first plain number, and the first whose mark was presumed to be the decimal one.
	firstNumber, presumed cell
	padded                bool // some number has leading zeros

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

// learn takes what a cell shows of the column's notation.
func (c *column) learn(s cell) {
	s.text, s.value = strings.Clone(s.text), nil
	if s.form != text {
		c.firstNumber, c.padded = cmp.Or(c.firstNumber, s), c.padded || s.form == padded
	}
	if s.form == pointOrThousands || s.form == commaOrThousands {
		c.presumed = cmp.Or(c.presumed, s)
	}
	if next, _ := c.with(s.text); next != c.style {
		c.style, c.narrowed = next, append(c.narrowed, s)
	}
}

// addText gives a cell the code of its level, and keeps it while it may prove a value.
func (r *reader) addText(c *column, s cell) {
	c.texts++
	if doubled := c.texts&(c.texts-1) == 0; doubled && c.texts > maxLevels && !c.settled {
		c.settled = c.needsNoWait()
	}
	if c.settled && s.fits == c.fits {
		return
	}
	if s.placeholder {
		if c.placeholders == 0 {
			c.placeholder = strings.Clone(s.text)
		}
		c.placeholders++
	}
	if c.fits != 0 && (s.placeholder || !c.literal) && c.saved.Kind != Category {
		s.text = strings.Clone(s.text)
		c.waiting = append(c.waiting, s)
	}
	level := Escape(s.text)
	code, known := c.codes[level]
	switch {
	case known:
	case c.saved.Kind == Category && s.placeholder:
		*s.value = math.NaN()
		return
	case c.saved.Kind == Category:
		if code, known = r.codeByValue(c, level); !known {
			code, c.unseen = unseenCode, cmp.Or(c.unseen, cell{text: strings.Clone(level), line: s.line})
		}
	case len(c.levels) > maxLevels && c.role != identifier:
		return // which bounds the memory of row labels
	default:
		code, level = len(c.levels), strings.Clone(level)
		if c.codes == nil {
			c.codes = map[string]int{}
		}
		c.codes[level], c.levels = code, append(c.levels, level)
	}
	*s.value = float64(code)
	c.coded++
}

// needsNoWait reports whether a long column has just one notation left, and no dates that may need an origin.
func (c *column) needsNoWait() bool {
	if !c.fits.single() || c.literal || !c.origin.IsZero() || c.holdsCodes() {
		return false
	}
	_, days := c.span(c.fits, 1)
	return c.fits&anyDate == 0 || days >= 1
}

// onlyPlain reports whether all the column's values are plain numbers.
func (c *column) onlyPlain() bool { return c.texts == c.placeholders }

func (c *column) leftOut() bool { return c.kind == labels || c.kind == empty || c.kind == ignored }
