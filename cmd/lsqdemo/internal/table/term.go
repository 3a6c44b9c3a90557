package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/wide"
)

// A Term is a product of factors, such as g:log(a). It has a column in the design for
// each combination of the dummies of its categories, the first varying fastest.
type Term struct {
	Name    string   `json:"name"` // as typed
	Factors []Factor `json:"factors"`
}

// A Factor is a category, or a power of a column or of a function of one.
type Factor struct {
	Column    string `json:"column"`
	Function  string `json:"function,omitempty"` // "log" or "sqrt"
	Power     int    `json:"power"`
	AllLevels bool   `json:"all_levels,omitempty"` // the baseline has a dummy too
}

const maxPower = 1000

func plainTerm(name string) Term { return Term{name, []Factor{{Column: name, Power: 1}}} }

func (f Factor) plain() bool { return f.Function == "" && f.Power == 1 }

// plain reports whether t is just a column of the file.
func (t Term) plain() bool {
	return len(t.Factors) == 1 && t.Factors[0].plain() && t.Name == t.Factors[0].Column
}

// columns returns the names of those that t uses.
func (t Term) columns() (names []string) {
	for _, f := range t.Factors {
		names = append(names, f.Column)
	}
	return names
}

var (
	powerSyntax    = regexp.MustCompile(`^(.+?)\s*\^\s*(-?\d+)$`)
	functionSyntax = regexp.MustCompile(`^(log|sqrt)\(\s*(.+?)\s*\)$`)
)

// parseTerm takes the longest text that names a column for that column. What is left
// at the end is taken for a name too, whether or not a column has it.
func parseTerm(text string, fields map[string]int) Term {
	if _, ok := fields[text]; ok {
		return plainTerm(text)
	}
	t := Term{Name: text}
	for pieces := strings.Split(text, ":"); len(pieces) > 0; {
		n := len(pieces)
		f, found := parseFactor(strings.Join(pieces, ":"), fields)
		for !found && n > 1 {
			n--
			f, found = parseFactor(strings.Join(pieces[:n], ":"), fields)
		}
		t.Factors, pieces = append(t.Factors, f), pieces[n:]
	}
	return t
}

func parseFactor(text string, fields map[string]int) (f Factor, found bool) {
	f = Factor{Column: strings.TrimSpace(text), Power: 1}
	known := func() bool { _, ok := fields[f.Column]; return ok }
	if m := powerSyntax.FindStringSubmatch(f.Column); m != nil && !known() {
		f.Column = m[1]
		f.Power, _ = strconv.Atoi(m[2]) // which saturates
	}
	if m := functionSyntax.FindStringSubmatch(f.Column); m != nil && !known() {
		f.Function, f.Column = m[1], m[2]
	}
	return f, known()
}

// check finds the faults of a term that do not depend on its columns.
func (t Term) check() error {
	for i, f := range t.Factors {
		switch {
		case f.Power == 0 || f.Power < -maxPower || f.Power > maxPower:
			return fmt.Errorf("the term %s needs a power from -%d to %[2]d, other than 0", quote(t.Name), maxPower)
		case !slices.Contains([]string{"", "log", "sqrt"}, f.Function):
			return fmt.Errorf("the term %s has the unknown function %s", quote(t.Name), quote(f.Function))
		case slices.ContainsFunc(t.Factors[:i], func(g Factor) bool { return g.Column == f.Column && g.Function == f.Function }):
			return fmt.Errorf("the term %s has %s twice; write a power as in a^2", quote(t.Name), quote(f.Column))
		}
	}
	if len(t.Factors) == 0 {
		return fmt.Errorf("the term %s has no factors", quote(t.Name))
	}
	return nil
}

// key is the same for a:b and b:a. That of the intercept is empty.
func (t Term) key() string {
	keys := make([]string, len(t.Factors))
	for i, f := range t.Factors {
		keys[i] = f.Function + strconv.Quote(f.Column) + strconv.Itoa(f.Power)
	}
	slices.Sort(keys)
	return strings.Join(keys, ":")
}

// keysOf returns the set of the keys of some terms.
func keysOf(terms []Term) map[string]bool {
	keys := make(map[string]bool, len(terms))
	for _, t := range terms {
		keys[t.key()] = true
	}
	return keys
}

// lowered returns t with one power less of factor i.
func (t Term) lowered(i int) Term {
	factors := slices.Clone(t.Factors)
	factors[i].Power--
	if factors[i].Power == 0 {
		factors = slices.Delete(factors, i, i+1)
	}
	return Term{Factors: factors}
}

// HasPart reports whether t is an interaction of part with something.
func (t Term) HasPart(part Term) bool {
	for _, f := range part.Factors {
		same := func(g Factor) bool { return g.Column == f.Column && g.Function == f.Function && g.Power == f.Power }
		if !slices.ContainsFunc(t.Factors, same) {
			return false
		}
	}
	return len(part.Factors) < len(t.Factors)
}

// String writes f as it is typed.
func (f Factor) String() string {
	text := f.Column
	if f.Function != "" {
		text = f.Function + "(" + text + ")"
	}
	if f.Power != 1 {
		text += "^" + strconv.Itoa(f.Power)
	}
	return text
}

// at returns the factor's value for a number in its column, with the power in doubled precision.
func (f Factor) at(x float64) (wide.Float, error) {
	switch {
	case f.Function == "log" && x <= 0:
		return wide.Float{}, errors.New("a logarithm needs a number above 0")
	case f.Function == "log":
		x = math.Log(x)
	case f.Function == "sqrt" && x < 0:
		return wide.Float{}, errors.New("a square root needs 0 or more")
	case f.Function == "sqrt":
		x = math.Sqrt(x)
	}
	base, power := wide.Float{Hi: x}, wide.Float{Hi: 1}
	if f.Power < 0 {
		if x == 0 {
			return wide.Float{}, errors.New("it divides by 0")
		}
		base.Hi = 1 / x
		if one := wide.Product(base.Hi, x); !math.IsNaN(one.Lo) {
			base.Lo = (1 - one.Hi - one.Lo) / x
		}
	}
	for k := max(f.Power, -f.Power); k > 1; k /= 2 { // by repeated squaring
		if k%2 == 1 {
			power = times(power, base)
		}
		base = times(base, base)
	}
	return times(power, base), nil
}

// times falls back on plain precision near overflow, where the doubled one fails.
func times(x, y wide.Float) wide.Float {
	if product := x.Mul(y); numeric.Finite(product.Hi) {
		return product
	}
	return wide.Float{Hi: x.Hi * y.Hi}
}
