package stats_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

type selectGolden struct {
	Name, CSV, Response string
	Terms, Forced       []string
	Intercept           bool
	N                   int64
	Paths               []struct {
		Direction, Criterion string
		Steps                []stats.Step
	}
	Subsets []stats.Subset
}

// selectColumns returns a column of a table, or the dummies of one that is text.
func selectColumns(table [][]string, name string) (columns [][]float64) {
	j := slices.Index(table[0], name)
	var levels []string
	for _, row := range table[1:] {
		if _, err := strconv.ParseFloat(row[j], 64); err != nil && row[j] != "" {
			levels = append(levels, row[j])
		}
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)
	columns = make([][]float64, max(len(levels)-1, 1))
	for k := range columns {
		for _, row := range table[1:] {
			v, _ := strconv.ParseFloat(row[j], 64)
			if row[j] == "" {
				v = math.NaN()
			} else if levels != nil && row[j] == levels[k+1] {
				v = 1
			}
			columns[k] = append(columns[k], v)
		}
	}
	return columns
}

func (g selectGolden) data(t *testing.T) (x *mat.Dense, y []float64, opts []stats.Option) {
	if g.CSV == "" {
		g.CSV = string(testkit.Must(os.ReadFile(testkit.Reference(t, "real", g.Name))))
	}
	table := testkit.Must(csv.NewReader(strings.NewReader(g.CSV)).ReadAll())
	opts = append(opts, stats.CompleteRows()) // as R has them
	var columns [][]float64
	for _, term := range g.Terms {
		var group []int
		for _, column := range selectColumns(table, term) {
			group, columns = append(group, len(columns)), append(columns, column)
		}
		if opts = append(opts, stats.Group(term, group...)); slices.Contains(g.Forced, term) {
			opts = append(opts, stats.Force(group...))
		}
	}
	if slices.Contains(table[0], "w") {
		opts = append(opts, stats.Weights(selectColumns(table, "w")[0]))
	}
	if !g.Intercept {
		opts = append(opts, stats.NoIntercept())
	}
	return testkit.Must(mat.FromColumns(columns...)), selectColumns(table, g.Response)[0], slices.Clip(opts)
}

var selectMethods = map[string]selectMethod{"forward": stats.Forward, "backward": stats.Backward, "both": stats.Stepwise}

func selectSteps(s *stats.Selection) []stats.Step {
	return slices.Concat([]stats.Step{s.Start}, s.Steps)
}

func selectCheckSteps(t *testing.T, what string, got, want []stats.Step, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b stats.Step) bool { return a.Action == b.Action && a.Term == b.Term }) {
		t.Fatalf("%s: the path is\n%v, want\n%v", what, got, want)
	}
	for i, step := range got {
		testkit.Close(t, what+": 1 + R²", 1+step.R2, 1+want[i].R2, tolerance)
		testkit.Close(t, what+": criterion", step.Criterion, want[i].Criterion, 100*tolerance)
	}
}

func TestSelectionAgainstR(t *testing.T) {
	var cases []selectGolden
	testkit.ReadJSON(t, "../testdata/select.json", &cases)
	criteria := map[string]stats.CriterionType{"AIC": stats.AIC, "BIC": stats.BIC, "p": stats.PValues(0.05, 0.1)}
	for _, g := range cases {
		t.Run(g.Name, func(t *testing.T) {
			x, y, opts := g.data(t)
			for _, path := range g.Paths {
				s := testkit.Must(selectMethods[path.Direction](x, y, append(opts, stats.Criterion(criteria[path.Criterion]))...))
				if path.Criterion == "p" {
					path.Steps[0].Criterion = math.NaN()
				}
				selectCheckSteps(t, path.Direction+" by "+path.Criterion, selectSteps(s), path.Steps, 1e-11)
				testkit.Close(t, "rows", float64(s.Fit.N), float64(g.N), 0)
				testkit.Close(t, "R² of the fit", s.Fit.R2, path.Steps[len(s.Steps)].R2, 1e-11)
			}
			if g.Subsets == nil {
				return
			}
			models := testkit.Must(stats.BestSubsets(x, y, append(opts, stats.MaxTerms(len(g.Forced)+len(g.Subsets)))...)).Models
			for k, want := range g.Subsets {
				if got := models[k+1]; !slices.Equal(got.Terms, want.Terms) {
					t.Errorf("the best subset is %v, want %v", got.Terms, want.Terms)
				}
				testkit.Close(t, "RSS", models[k+1].RSS, want.RSS, 1e-10)
			}
		})
	}
}
