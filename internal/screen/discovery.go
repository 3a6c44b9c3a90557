package screen

import (
	"cmp"
	"math"
	"slices"
)

// QValues returns Benjamini and Hochberg's adjustment of each P, among those
// that are not NaN.
func QValues(results []Result) []float64 {
	type test struct {
		p      float64
		column int
	}
	tests := make([]test, 0, len(results))
	for j := range results {
		if p := results[j].P; !math.IsNaN(p) {
			tests = append(tests, test{p, j})
		}
	}
	// Numbers that are not negative have the order of their bits, which compare faster.
	slices.SortFunc(tests, func(a, b test) int { return cmp.Compare(math.Float64bits(a.p), math.Float64bits(b.p)) })
	q, least := slices.Repeat([]float64{math.NaN()}, len(results)), 1.0
	for i, t := range slices.Backward(tests) {
		least = min(least, float64(len(tests))/float64(i+1)*t.p)
		q[t.column] = least
	}
	return q
}
