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

// OLS fits y on an intercept and the columns of x by least squares, over the
// rows that hold no NaN. It takes [Names], [Response], [Weights], [NoIntercept],
// [Covariance] and [Threads].
func OLS(x *mat.Dense, y []float64, opts ...Option) (*Fit, error) {
	a, err := analyseMatrix("OLS", x, y, opts)
	if err != nil {
		return nil, err
	}
	return a.fit()
}

// analyseMatrix starts a function that takes the arguments of OLS.
func analyseMatrix(function string, x *mat.Dense, y []float64, opts []Option) (*analysis, error) {
	c, err := configure(function, opts, "Weights", "NoIntercept", "Covariance")
	if err != nil {
		return nil, err
	}
	data, err := c.problem(x, y)
	if err != nil {
		return nil, err
	}
	return c.analyse(data)
}

// analyse reads the data and decides the rank.
func (c *config) analyse(data *solver.Problem) (*analysis, error) {
	a := &analysis{config: c, data: data, weighted: c.weights != nil}
	if err := a.model.Reduce(data); err != nil {
		return nil, c.named(err)
	}
	if a.model.N == 0 {
		return nil, c.tooFewRows(data, 0, 1)
	}
	a.model.Decide(1, !c.noIntercept)
	return a, nil
}

// tooFewRows returns an error that names the columns with most gaps.
func (c *config) tooFewRows(data *solver.Problem, have, need int64) error {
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
	check(c.response, data.Y.Col(0))
	for j, name := range c.names {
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
