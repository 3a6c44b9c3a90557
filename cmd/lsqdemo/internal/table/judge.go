package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// judgeAll returns the first fault, but judges every column.
func (r *reader) judgeAll(held []*chunk) (fault error) {
	for _, c := range r.columns {
		if !c.literal && !c.leftOut() {
			r.marks |= c.fits.mark()
		}
	}
	for _, c := range r.columns {
		if err := r.judge(c, held); err != nil && r.predicting() && c.role == measure {
			c.kind, c.fits, r.response.kind = ignored, 0, ignored
			r.notef("The predictions are not scored: %v.", err)
		} else {
			fault = cmp.Or(fault, err)
		}
	}
	return fault
}

// judge sets the kind of a column, or finds a fault in it, and gives its cells
// in the held chunks their values. A stream is judged again for each later
// chunk, and then the kind must stay.
func (r *reader) judge(c *column, held []*chunk) (err error) {
	was, filled := cmp.Or(c.kind, c.saved.Kind), r.rows-c.gaps
	switch {
	case c.kind == labels || c.kind == ignored: // for good
	case c.literal:
		c.kind, err = Category, r.checkLevels(c)
	case was == "" && filled == c.texts && c.holdsCodes():
		c.fits = 0
		err = r.judgeText(c, was, filled)
	case c.style == anyStyle && c.optional && !r.spec.Screen:
		c.kind = empty
	case was == empty:
		err = r.errorf(0, "column %s was left out for having no values, but they start on line %d; name the predictors with -x", quote(c.name), c.narrowed[0].line)
	case c.fits == 0:
		err = r.judgeText(c, was, filled)
	default:
		err = r.judgeValues(c, was, held)
	}
	if err == nil && c.fits != 0 && !c.leftOut() {
		c.resolve()
	}
	c.waiting = nil
	return err
}

// holdsCodes reports whether a predictor's several texts are all codes, though they
// would read as values: signs such as * and **, or else those of isCode.
func (c *column) holdsCodes() bool {
	return c.role == predictor && len(c.levels) > 1 &&
		(c.fits&signsOnly != 0 || !slices.ContainsFunc(c.levels, func(s string) bool { return !isCode(s) && !isPlaceholder(s) }))
}

// isCode holds for a digit and a capital, as in 4G, and for a season such as 2010-11.
func isCode(s string) bool {
	switch n := leadingDigits(s); {
	case n == 1 && len(s) == 2:
		return 'A' <= s[1] && s[1] <= 'Z'
	case n == 4 && len(s) == 7 && (s[4] == '-' || s[4] == '/'):
		year, _ := strconv.Atoi(s[:4])
		return s[5:] == fmt.Sprintf("%02d", (year+1)%100)
	}
	return false
}

// judgeText tells labels from a category, and both from values with a flaw.
func (r *reader) judgeText(c *column, was Kind, filled int) error {
	distinct := mostlyDistinct(len(c.levels), c.coded)
	switch {
	case was != "" || c.settled || c.role == measure || len(c.narrowed) > 0 && !c.holdsCodes() && mostlyValues(c.levels, distinct):
		// It must hold values, or was meant to.
	case c.optional && distinct && 4*c.texts > 3*filled: // some labels, such as a car called 911, read as numbers
		c.kind = labels
		return nil
	case c.texts == filled:
		c.kind = Category
		return r.checkLevels(c)
	}
	return r.strayError(c)
}

func (r *reader) checkLevels(c *column) error {
	if len(c.levels) > maxLevels && c.role != identifier {
		return r.errorf(0, "column %s has more than the limit of %d levels; merge some, or name the other predictors with -x", quote(c.name), maxLevels)
	}
	return nil
}

// unreadValue matches what is surely a number or a date, though no notation
// reads it: a time alone, a month in another language, a number among marks.
var unreadValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?:\d\d.{0,9}|\d{4}[-/]\d\d[-/]\d\d\b.*|\d\d?[-./ ]+(\pL{3,9}|\d\d?)[-./ ]+(19|20)\d\d\b.*|[-<>≤≥~'="–]*\p{Nd}+([.,．]\p{Nd}+)?[-'"]?)$`)
})

// mostlyValues reports whether most levels are numbers or dates of one sort.
// A few amounts that repeat, such as doses beside a placebo, are a category.
func mostlyValues(levels []string, distinct bool) bool {
	const sample, fewAmounts = 100, 12
	many, units := distinct || len(levels) > fewAmounts, map[string]int{}
	levels = levels[:min(len(levels), sample)]
	for _, level := range levels {
		s := styleOf(level)
		v, _, _ := s.fits.read(level)
		switch {
		case s.fits&anyDate != 0, isInfinite(level), many && (v != math.Trunc(v) || unreadValue().MatchString(level)):
			s.unit = ""
		case s.fits&anyNumber == 0 || !many && (s.unit != "" || s.fits&signsOnly != 0):
			continue
		}
		units[s.unit]++
		if 2*units[s.unit] > len(levels) {
			return true
		}
	}
	return false
}

const mendCell = "correct it, or name it with -na if it marks a missing value"

// strayError reports the cell that left a column without a notation.
func (r *reader) strayError(c *column) error {
	stray, other := c.narrowed[len(c.narrowed)-1], c.firstNumber
	if len(c.narrowed) > 1 {
		other = c.narrowed[len(c.narrowed)-2]
	}
	cause := "is not a number or a date in a known form; " + mendCell
	switch {
	case isInfinite(stray.text):
		cause = "is infinite; correct it, or leave the cell empty if the value is missing"
	case other.line > 0 && styleOf(stray.text).fits != 0:
		cause = fmt.Sprintf("does not go with %s on line %d; a column has one unit and one decimal mark, or dates in one order", quote(other.text), other.line)
	case other.line > 0:
		cause = fmt.Sprintf("is not a %s, unlike %s on line %d; %s", styleOf(other.text).fits.kind(), quote(other.text), other.line, mendCell)
	case c == r.weights:
		cause = "is not a number; the weights must be numeric"
	case c.role == measure:
		cause = "is not a number; the response must be numeric"
	}
	if c.role == predictor && !r.predicting() {
		cause += " (if the column is a category, name it with -factor)"
	}
	return r.cellError(c, stray.line, "%s %s", quote(stray.text), cause)
}
