package stats

import (
	"fmt"
	"math"
	"strconv"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/plain"
)

// A TermTest is the F test that a model can do without one term as a whole, under the
// fit's covariance. It is R's drop1.
type TermTest struct {
	Name string // of a [Group], or of a column in none
	DF   int    // the rank that the model would lose; with none, F and P are NaN
	F, P float64
}

// testTerms sets f.Terms, if the call has groups.
func (c *call) testTerms(f *Fit, r *infer.Regression, relatives [][]int) {
	var redundant, unknown []string
	var cause infer.Cause
	for _, term := range c.tested {
		t, coefficients := TermTest{Name: term.Name}, make([]int, len(term.Columns))
		for k, j := range term.Columns {
			coefficients[k] = f.solution.Coefficient(j)
		}
		why := f.solution.Cause()
		if j := coefficients[0]; len(coefficients) == 1 && relatives == nil {
			t.DF, t.F, t.P = 1, f.T[j]*f.T[j], f.P[j]
		} else {
			t.DF, t.F, t.P, why = r.TestTerm(coefficients, relatives)
		}
		f.Terms = append(f.Terms, t)
		if t.DF == 0 {
			redundant = append(redundant, strconv.Quote(t.Name))
		} else if math.IsNaN(t.F) && len(coefficients) > 1 { // a column's own t has its note
			unknown, cause = append(unknown, strconv.Quote(t.Name)), why
		}
	}
	if redundant != nil {
		f.note("These have no test of their own, since the other terms span them: %s.", shortList(redundant))
	}
	if unknown != nil {
		f.note("There is no F test of %s: %s.", shortList(unknown), f.explain(cause))
	}
}

// termTable returns the analysis of variance, or nothing if it would only repeat the t tests.
func (f *Fit) termTable() string {
	if f.Terms == nil || len(f.Terms) == len(f.Names)-f.solution.Coefficient(0) {
		return ""
	}
	var rows [][]string
	for _, t := range f.Terms {
		rows = append(rows, []string{t.Name, strconv.Itoa(t.DF), significant(t.F, 4), significant(t.P, 3)})
	}
	return fmt.Sprintf("\nAnalysis of variance: F(df, %d) for dropping each term\n\n%s",
		f.solution.DF(), plain.Table([]string{"term", "df", "F", "p"}, rows))
}
