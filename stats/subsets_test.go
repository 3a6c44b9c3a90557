package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// A wide group of noise has the least RSS of its size, and must not hide a better model.
func TestBestSubsetsChargeGroupsForTheirWidth(t *testing.T) {
	terms := [][]int{{0}, {1}, {2, 3}, {4, 5, 6}, {7}, nil}
	for j := range 20 {
		terms[5] = append(terms[5], 8+j)
	}
	for seed := range testkit.Trials(24) {
		x, y := selectHarmonic(60+seed, 28, 0.5, 0.3)
		most, criterion := 1+seed%6, []stats.CriterionType{stats.BIC, stats.AIC}[seed/6%2]
		value := func(f *stats.Fit) float64 { return []float64{f.BIC, f.AIC}[seed/6%2] }
		opts, want := []stats.Option{stats.MaxTerms(most), stats.Criterion(criterion)}, slices.Repeat([]float64{math.Inf(1)}, len(terms)+1)
		for k, term := range terms {
			opts = append(opts, stats.Group(fmt.Sprint(k), term...))
		}
		for set := range 1 << len(terms) {
			size, columns := 0, []int{}
			for k, term := range terms {
				if set>>k&1 == 1 {
					size, columns = size+1, append(columns, term...)
				}
			}
			want[size] = min(want[size], value(testkit.Must(stats.OLS(selectTake(x, columns), y))))
		}
		s := testkit.Must(stats.BestSubsets(x, y, opts...))
		testkit.Close(t, "the chosen model", value(s.Fit), slices.Min(want[:most+1]), 1e-12)
		for size, m := range s.Models {
			testkit.Close(t, fmt.Sprint("size ", size), m.Criterion, want[size], 1e-12)
		}
	}
}
