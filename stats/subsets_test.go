package stats_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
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

// selectDependent returns columns with the given kind of dependence among them.
func selectDependent(kind string, rows, cols, seed int) (*mat.Dense, []float64) {
	x, y := selectHarmonic(rows+seed, cols, 0, 0)
	random := testkit.Random(seed)
	for i := range y {
		row := x.Row(i)
		switch kind {
		case "dummies":
			clear(row)
			for j := 0; j < cols; j += 4 {
				row[j+random.IntN(4)] = 1
			}
		case "sums":
			row[cols/2], row[0] = row[1]+row[2], row[cols-1]-row[cols-2]+row[2]
		case "nearly":
			row[cols/2] = row[cols-3] + row[cols-2] + 1e-8*row[cols/2]
		}
		for j, v := range row {
			if x.Set(i, j, v); j < 8 {
				y[i] += v / float64(j+1)
			}
		}
	}
	return x, y
}

func TestBestSubsetsOfDependentColumns(t *testing.T) {
	for _, kind := range []string{"dummies", "sums", "nearly"} {
		for seed := range testkit.Trials(4) {
			const cols = 12
			x, y := selectDependent(kind, 40, cols, seed)
			best, least := make([][]int, cols+1), slices.Repeat([]float64{math.Inf(1)}, cols+1)
			var visit func(columns []int, next int)
			visit = func(columns []int, next int) { // earlier columns first
				f, size := testkit.Must(stats.OLS(selectTake(x, columns), y)), len(columns)
				if f.Rank <= size {
					return
				}
				if f.RSS < least[size]*(1-1e-13) {
					best[size], least[size] = slices.Clone(columns), f.RSS
				}
				for j := next; j < cols; j++ {
					visit(append(columns, j), j+1)
				}
			}
			visit(nil, 0)
			for size, m := range testkit.Must(stats.BestSubsets(x, y)).Models {
				if kind == "nearly" { // such a triple determines the RSS to eight digits
					testkit.Close(t, "RSS", m.RSS, least[size], 1e-7)
				} else if !slices.Equal(m.Columns, best[size]) {
					t.Errorf("%s, seed %d: columns %v, want %v", kind, seed, m.Columns, best[size])
				}
			}
		}
	}
}

func TestBestSubsetsPruneDependentColumns(t *testing.T) {
	for kind, cols := range map[string]int{"dummies": 28, "sums": 36, "nearly": 36} {
		x, y := selectDependent(kind, 1000, cols, 0)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := stats.BestSubsets(x, y, stats.Context(ctx), stats.Progress(func(stage string, done, _ int64) {
			if stage == "branches" && done > 10_000 {
				cancel()
			}
		}))
		if cancel(); err != nil {
			t.Errorf("%s: more than 10,000 branches: %v", kind, err)
		}
	}
}
