package plain

import (
	"fmt"
	"slices"
	"strings"
)

// Plural returns a regular noun in the form that suits n of them.
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Count returns a number with its noun, as in "1 row" and "2 rows".
func Count[N int | int64](n N, noun string) string { return fmt.Sprint(n, " ", Plural(n, noun)) }

// A Tally is a count that belongs to a name.
type Tally struct {
	Name  string
	Count int
}

// Largest lists the few largest tallies, as in `"a" (7), "b" (2)`, and counts the others.
func Largest(tallies []Tally) (list string, others int) {
	const limit = 5
	tallies = slices.SortedStableFunc(slices.Values(tallies), func(a, b Tally) int { return b.Count - a.Count })
	var items []string
	for _, t := range tallies[:min(len(tallies), limit)] {
		items = append(items, fmt.Sprintf("%q (%d)", t.Name, t.Count))
	}
	return strings.Join(items, ", "), len(tallies) - len(items)
}
