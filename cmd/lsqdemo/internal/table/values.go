package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// judgeValues settles the notation of a column of numbers or dates.
func (r *reader) judgeValues(c *column, was Kind, held []*chunk) error {
	c.kind = cmp.Or(was, Number)
	if c.style == anyStyle { // it has no values yet
		return nil
	}
	first, kind := c.narrowed[0], c.fits.kind()
	datesAllowed := was == Date || was == Time || was == "" && r.Dates != "none"
	if kind == Number && c.onlyPlain() && datesAllowed && c != r.weights {
		dates, stray := c.compactDates(held, len(r.columns))
		switch evident := evidentDates(dates, stray); {
		case stray.line == 0 && (evident || was != ""):
			kind, c.compact, c.waiting = Date, true, dates
		case evident && was == "":
			return r.cellError(c, stray.line, "%s is not a date, unlike %.0f; %s (if they are all numbers, pass -dates none)", quote(stray.text), *dates[0].value, mendCell)
		default:
			first = stray
		}
	}
	switch {
	case was == "":
		c.kind = kind
	case (was == Number) != (kind == Number):
		return r.cellError(c, first.line, "%s is a %s, but the model is fitted on %ss", quote(first.text), kind, was)
	case c.unit != "" && c.saved.Unit != "" && !sameUnit(Escape(c.unit), c.saved.Unit):
		return r.cellError(c, first.line, "%s is not in %s, on which the model is fitted", quote(first.text), quote(c.saved.Unit))
	}
	if err := r.settle(c); err != nil {
		return err
	}
	// Days since 1970 resolve a third of a microsecond, which leaves few digits
	// to a short span. Another origin changes nothing but the intercept.
	if was == "" && kind == Date && c.role == predictor && !r.spec.NoIntercept {
		if earliest, days := c.span(c.notation(), 1); 0 < days && days < 1 {
			c.kind, c.origin = Time, earliest
		}
	}
	return nil
}

// notation returns that of the waiting cells.
func (c *column) notation() notation {
	if c.compact {
		return yearFirst
	}
	return c.fits.first()
}

// settle leaves a column one notation, if those that fit it read some cell differently.
func (r *reader) settle(c *column) error {
	options := c.fits &^ signsOnly
	if c.compact || options.single() && options&anyNumber == 0 {
		return nil
	}
	doubt := c.presumed
	if !options.single() {
		if i := slices.IndexFunc(c.waiting, func(s cell) bool { return !s.placeholder && options.differOn(s.text) }); i >= 0 {
			doubt = c.waiting[i]
		}
	}
	if doubt.line == 0 {
		return nil
	}
	for _, hint := range r.hints(c, doubt.text) {
		if options&hint != 0 {
			options &= hint
		}
	}
	switch {
	case options&anyDate != 0 && !options.single():
		return r.cellError(c, doubt.line, "%s is ambiguous, and no other date settles the order; pass -dates dmy, -dates mdy or -dates ymd", quote(doubt.text))
	case !options.single() || c.presumed.line > 0 && options != r.presumedMark():
		return r.cellError(c, doubt.line, "%s is ambiguous, since its mark may separate thousands; name the decimal mark with -decimal point or -decimal comma", quote(doubt.text))
	}
	c.fits = options
	return nil
}

func (n notation) differOn(cell string) bool {
	v, _, _ := n.read(cell)
	for n &= n - 1; n != 0; n &= n - 1 {
		if other, _, _ := n.read(cell); other != v {
			return true
		}
	}
	return false
}

// hints lists, best first, the evidence on a column's notation that its cells do not give.
func (r *reader) hints(c *column, doubt string) []notation {
	if c.fits&anyNumber == 0 {
		// Days of the month, taken for years of two digits, span three decades.
		const years = 25 * 365
		hints := []notation{notations[r.Dates], notations[c.saved.Order]}
		if c.fits&yearFirst != 0 {
			_, early := c.span(yearFirst, math.Inf(1))
			if _, late := c.span(c.fits&^yearFirst, math.Inf(1)); early > max(late, years) {
				hints = append(hints, dayFirst|monthFirst)
			}
		}
		return hints
	}
	marks := r.marks
	if marks == 0 && r.header.separator != ',' {
		marks = r.header.marks
	}
	if marks == 0 && r.header.separator != ';' && !strings.Contains(doubt, ",") && c.saved.Decimal == "" {
		marks = decimalPoint
	}
	return []notation{notations[r.Decimal], marks}
}

// presumedMark returns the mark, if any, that is taken for the decimal one in
// 1.234 or 1,234 without waiting. If the file then shows otherwise, it is refused.
func (r *reader) presumedMark() notation {
	h := r.header
	if r.Decimal == "" && (h.marks == 0 && h.separator != ';' || h.marks == anyNumber && h.separator == ',') {
		return decimalPoint
	}
	return cmp.Or(notations[r.Decimal], h.marks)
}

// span returns the earliest of the waiting dates and the days to the latest,
// but stops once those are enough.
func (c *column) span(order notation, enough float64) (earliest time.Time, days float64) {
	var ends []time.Time
	for _, s := range c.waiting {
		if t, ok := readDate(s.text, order.first()); ok {
			ends = append(ends, t)
			ends = append(ends[:0], slices.MinFunc(ends, time.Time.Compare), slices.MaxFunc(ends, time.Time.Compare))
			earliest, days = ends[0], daysBetween(ends[0], ends[1])
		}
		if days >= enough {
			break
		}
	}
	return earliest, days
}

// resolve gives the waiting cells their values.
func (c *column) resolve() {
	for _, s := range c.waiting {
		if s.placeholder {
			*s.value = math.NaN()
		} else if c.kind == Time {
			t, _ := readDate(s.text, c.notation())
			*s.value = daysBetween(c.origin, t)
		} else {
			*s.value, _, _ = c.notation().read(s.text)
		}
	}
}
