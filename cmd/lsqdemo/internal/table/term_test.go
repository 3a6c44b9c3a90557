package table

import (
	"slices"
	"testing"
)

// A term's factors, written out, parse to themselves.
func FuzzTerm(f *testing.F) {
	for _, seed := range []string{"a", "log(a)^2:b", "t:s:sqrt( a ) ^ -3", "a^2^3", "log(", "::"} {
		f.Add(seed)
	}
	fields := map[string]int{"a": 0, "b": 1, "t:s": 2, "b^2": 3}
	f.Fuzz(func(t *testing.T, text string) {
		for _, factor := range parseTerm(text[:min(len(text), 200)], fields).Factors {
			_, known := fields[factor.Column]
			_, shadowed := fields[factor.String()]
			if again := parseTerm(factor.String(), fields).Factors; known && !shadowed && !slices.Equal(again, []Factor{factor}) {
				t.Errorf("%q has the factor %v, which parses to %v", text, factor, again)
			}
		}
	})
}
