package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// tooFewRows returns an error that names the columns with most gaps.
func (c *call) tooFewRows(data *solver.Problem, have, need int64) error {
	type column struct {
		name string
		gaps int
	}
	var gappy []column
	check := func(name string, values []float64) {
		if gaps := len(values) - len(slices.DeleteFunc(values, math.IsNaN)); gaps > 0 {
			gappy = append(gappy, column{name, gaps})
		}
	}
	check(c.Response, data.Y.Col(0))
	for j, name := range c.Names {
		check(name, data.X.Col(j))
	}
	check("weights", slices.Clone(data.Weights))
	slices.SortStableFunc(gappy, func(a, b column) int { return cmp.Compare(b.gaps, a.gaps) })
	var worst []string
	for _, g := range gappy[:min(len(gappy), 5)] {
		worst = append(worst, fmt.Sprintf("%q (%d)", g.name, g.gaps))
	}
	rows, _ := data.Dims()
	usable, cause := "complete", ""
	if data.Weights != nil {
		usable = "complete with a weight above 0"
	}
	if worst != nil {
		cause = "; most gaps are in " + strings.Join(worst, ", ")
	}
	return fmt.Errorf("%w: %d of %d are %s, and at least %d must be%s", mat.ErrTooFewRows, have, rows, usable, need, cause)
}
