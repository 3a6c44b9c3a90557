package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// tooFewRows returns an error that names the columns with most gaps, unless the caller will.
func (c *call) tooFewRows(data *solver.Problem, have, need int64) error {
	rows, _ := data.Dims()
	usable := "complete"
	if data.Weights != nil {
		usable = "complete with a weight above 0"
	}
	err := fmt.Errorf("%w: %d of %d are %s, and at least %d must be", mat.ErrTooFewRows, have, rows, usable, need)
	if c.NamesGaps {
		return err
	}
	var gappy []plain.Tally
	check := func(name string, values []float64) {
		if gaps := len(values) - len(slices.DeleteFunc(values, math.IsNaN)); gaps > 0 {
			gappy = append(gappy, plain.Tally{Name: name, Count: gaps})
		}
	}
	check(c.Response, data.Y.Col(0))
	for j, name := range c.Names {
		check(name, data.X.Col(j))
	}
	check("weights", slices.Clone(data.Weights))
	if gappy == nil {
		return err
	}
	worst, _ := plain.Largest(gappy)
	return fmt.Errorf("%w; most gaps are in %s", err, worst)
}
