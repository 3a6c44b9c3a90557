package stats

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/internal/infer"
)

func (f *Fit) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// noteAliased names the aliased columns, and those that they are made of.
func (f *Fit) noteAliased(relatives [][]int) {
	const spelledOut = 6 // relations
	var aliased []int
	for j := range f.Names {
		if f.Aliased[j] {
			aliased = append(aliased, j)
		}
	}
	if aliased == nil {
		return
	}
	f.note("Aliased with other columns, and so not estimated: %s.", f.list(aliased))
	shown, others := 0, map[int]bool{}
	for k, parts := range relatives {
		if parts != nil && shown < spelledOut {
			f.note("%q is a combination of %s, whose coefficients depend on which one of these columns was dropped.", f.Names[aliased[k]], f.list(parts))
			shown++
			continue
		}
		for _, j := range parts {
			others[j] = true
		}
	}
	if len(others) > 0 {
		f.note("The other aliased columns are combinations of %s, whose coefficients likewise depend on which were dropped.", f.list(slices.Sorted(maps.Keys(others))))
	}
}

// noteModel adds the notes on the model as a whole.
func (f *Fit) noteModel(g infer.Goodness) {
	if !f.HasConstant {
		f.note("The model has no constant, so R-squared and F are uncentered: they compare it with 0, not with the mean.")
	}
	switch {
	case f.DFResid == 0:
		f.note("No residual degrees of freedom are left, so only the coefficients and R-squared exist.")
	case g.Perfect:
		f.note("The fit is perfect to the rounding of the data, so standard errors are 0, and p is 0 for each effect that is clearly there. Other tests and the likelihood are undefined.")
	case f.DFModel == 0:
		f.note("The model has no terms to test, so F is undefined.")
	}
	if g.ConstantResponse {
		f.note("The response is constant, so R-squared is undefined.")
	}
	if f.ConditionNumber > 1000 {
		f.note("The condition number is large, %.3g: columns are nearly collinear, far from 0 or unlike in scale.", f.ConditionNumber)
	}
}

const mostListed = 12

// list names some coefficients. It shows only the first few of a family, such as
// x1, x2, … or the dummies of a category, so that those hide no other name.
func (f *Fit) list(coefficients []int) string {
	var names []string
	families := map[string]int{}
	for _, j := range coefficients {
		family, _, _ := strings.Cut(strings.TrimRight(f.Names[j], "0123456789"), "[")
		families[family]++
		if families[family] <= mostListed && len(names) < 5*mostListed {
			names = append(names, strconv.Quote(f.Names[j]))
		}
	}
	return andMore(names, len(coefficients))
}

// shortList joins the first few items and counts the rest.
func shortList(items []string) string {
	return andMore(items[:min(len(items), mostListed)], len(items))
}

func andMore(shown []string, total int) string {
	if total > len(shown) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), total-len(shown))
	}
	return strings.Join(shown, ", ")
}

// nameRows lists rows by the name that the caller has for them, or else by their
// numbers, after the noun.
func nameRows(rows []int, noun string, name func(row int) string, number func(row int) int) string {
	var names []string
	for _, row := range rows[:min(len(rows), mostListed)] {
		if name != nil {
			names = append(names, name(row))
		} else {
			names = append(names, fmt.Sprint(noun, " ", number(row)))
		}
	}
	return andMore(names, len(rows))
}

// rows names some rows.
func (c *call) rows(rows []int) string {
	return nameRows(rows, "row", c.RowName, func(row int) int { return row })
}

// clusters names the clusters of some rows.
func (c *call) clusters(rows []int) string {
	return nameRows(rows, "cluster", c.ClusterName, func(row int) int { return c.Covariance.IDs[row] })
}
