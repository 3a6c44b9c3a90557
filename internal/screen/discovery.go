package screen

import (
	"cmp"
	"math"
	"slices"
)

// QValues returns Benjamini and Hochberg's adjustment of each P, among those
// that are not NaN.
func QValues(results []Result) []float64 {
	q, least := slices.Repeat([]float64{math.NaN()}, len(results)), 1.0
	tests := sortedTests(results)
	for i, t := range slices.Backward(tests) {
		least = min(least, float64(len(tests))/float64(i+1)*t.p)
		q[t.column] = least
	}
	return q
}

type test struct {
	p      float64
	column int
}

// sortedTests orders the tests by p. Most are null, and so uniform, which suits a bucket
// sort. Comparisons alone would add half to the time of a screen of few rows.
func sortedTests(results []Result) []test {
	bucket := func(p float64) int { return int(min(p, 1) * float64(len(results))) }
	next := make([]int, len(results)+2) // the next free place in each bucket
	for j := range results {
		if p := results[j].P; p >= 0 {
			next[bucket(p)+1]++
		}
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	tests := make([]test, next[len(next)-1])
	for j := range results {
		if p := results[j].P; p >= 0 {
			tests[next[bucket(p)]] = test{p, j}
			next[bucket(p)]++
		}
	}
	start := 0
	for _, end := range next {
		if end-start > 1 {
			slices.SortFunc(tests[start:end], func(a, b test) int { return cmp.Compare(a.p, b.p) })
		}
		start = end
	}
	return tests
}
