package table

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// judge sets the kind of a column from its cells so far, or finds a fault in them.
func (r *reader) judge(c *column) error {
	c.changed = false
	if c.forms.has(text) || c.literal {
		return r.judgeText(c)
	}
	c.kind = Number
	if c.forms.has(date) {
		c.kind = Date
	}
	switch {
	case c.forms.has(infinite):
		s := c.first(1 << infinite)
		return r.cellError(c, s.line, "%s is infinite; correct it, or leave the cell empty if the value is missing", quote(s.text))
	case c.forms.has(date) && c.forms&anyNumber != 0:
		return r.clash(c, 1<<date, anyNumber, "a column holds either dates (YYYY-MM-DD) or numbers")
	case c.forms&anyPoint != 0 && c.forms&anyComma != 0:
		return r.clash(c, anyPoint, anyComma, "use one decimal mark, and no thousands separators")
	case c.saved != "" && c.saved != c.kind && c.forms&^(1<<missing) != 0:
		s := c.first(anyNumber | 1<<date)
		return r.cellError(c, s.line, "%s is a %s, but the model was fitted on %ss", quote(s.text), c.kind, c.saved)
	}
	return nil
}

// clash reports two cells of forms that cannot share a column.
func (r *reader) clash(c *column, a, b formSet, mend string) error {
	early, late := c.first(a), c.first(b)
	if early.line > late.line {
		early, late = late, early
	}
	return r.cellError(c, late.line, "%s does not go with %s on line %d; %s", quote(late.text), quote(early.text), early.line, mend)
}

func (r *reader) judgeText(c *column) error {
	c.kind = Category
	if c.role == identifier || c.saved == Category || c.texts == 0 {
		return nil
	}
	if !c.literal {
		mixed := c.forms&(anyNumber|1<<date) != 0
		// Some labels, such as a car called 911, read as numbers.
		isLabels := c.optional && !c.repeats && (!mixed || c.texts >= r.rows-r.rows/5)
		if cause := disguised(c.levels, !c.repeats); cause != "" {
			return r.strayError(c, cause)
		}
		if isLabels {
			c.kind = labels
			return nil
		}
		if mixed || c.role == measure || c.saved != "" {
			return r.strayError(c, diagnose(c.levels[0], true))
		}
	}
	if i := slices.IndexFunc(c.levels, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 {
		return r.errorf(0, "column %s: %s %s", quote(c.name), quote(c.levels[i]), notUTF8)
	}
	if len(c.levels) > maxLevels {
		return r.errorf(0, "column %s has more than the limit of %d levels; merge some, or name the other predictors with -x", quote(c.name), maxLevels)
	}
	return nil
}

// strayError reports the first text of a column that should have none.
func (r *reader) strayError(c *column, cause string) error {
	if cause == "" && c.role == measure && c.forms&(anyNumber|1<<date) == 0 {
		use := "response"
		if c == r.weights {
			use = "weights"
		}
		cause = "is not a number; the " + use + " must be numeric, and this column is text"
	}
	if cause == "" {
		cause = "is not a number"
		if c.forms.has(date) || c.saved == Date {
			cause = "is not a date (YYYY-MM-DD)"
		}
		if others := c.forms & (anyNumber | 1<<date); others != 0 {
			s := c.first(others)
			cause += fmt.Sprintf(", unlike %s on line %d", quote(s.text), s.line)
		}
		cause += "; correct it, or leave the cell empty if the value is missing"
	}
	if c.role == predictor && c.saved == "" {
		cause += " (if the column is a category, name it with -factor)"
	}
	return r.cellError(c, c.first(1<<text).line, "%s %s", quote(c.levels[0]), cause)
}

// judgeAll judges every column once the whole file has been seen.
func (r *reader) judgeAll() error {
	var forms formSet
	for _, c := range r.columns {
		if err := r.judge(c); err != nil {
			return err
		}
		if c.kind == Number {
			forms |= c.forms
		}
	}
	return r.checkDecimalMark(forms)
}

// checkDecimalMark refuses a column whose marks may all be thousands
// separators, unless the rest of the file shows that they are not.
func (r *reader) checkDecimalMark(forms formSet) error {
	const sure formSet = 1<<point | 1<<comma
	switch forms &= sure; {
	case r.Decimal == '.':
		forms = 1 << point
	case r.Decimal == ',':
		forms = 1 << comma
	case forms == 0 && r.header.separator != ',':
		forms = r.header.forms & sure
	}
	var doubtful formSet
	if forms != 1<<comma {
		doubtful |= 1 << commaOrThousands
	}
	if forms.has(comma) || forms == 0 && r.header.separator == ';' {
		doubtful |= 1 << pointOrThousands
	}
	for _, c := range r.columns {
		if c.kind == Number && c.forms&sure == 0 && c.forms&doubtful != 0 {
			s, mark := c.first(doubtful), "point"
			if s.form == commaOrThousands {
				mark = "comma"
			}
			return r.cellError(c, s.line, "%s is ambiguous; if the %s is a thousands separator, save the file without those, and if it is a decimal mark, pass -decimal %[2]s", quote(s.text), mark)
		}
	}
	return nil
}
