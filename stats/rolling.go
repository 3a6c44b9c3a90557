package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/rolling"
	"github.com/qrfit/qrfit/mat"
)

// A RollingFit has a fit for each row of x: that of the window which ends
// there. Until the first window is full its figures are NaN and N is 0. Any
// other NaN is one that [OLS] would give, and one of the Notes says why.
type RollingFit struct {
	Response string
	Names    []string // of the coefficients, as in a [Fit]
	Window   int

	Coef, StdErr *mat.Dense // with a column for each coefficient
	R2           []float64
	N            []int // observations: complete rows with a weight above 0

	Notes []string
}

// Rolling fits [OLS] to every run of window successive rows, at a cost for each
// that does not grow with the window. A row has no effect at all on the windows
// that do not hold it. Unlike OLS, it does not refine ill-conditioned fits.
//
// It takes [Names], [Response], [Weights], [NoIntercept] and [Threads].
func Rolling(x *mat.Dense, y []float64, window int, opts ...Option) (*RollingFit, error) {
	c, err := newCall("Rolling", opts, naming|option.Weights|option.NoIntercept)
	if err != nil {
		return nil, err
	}
	data, err := c.problem(x, y)
	switch {
	case err != nil:
		return nil, err
	case window < 1:
		return nil, fmt.Errorf("%w: a window must have at least 1 row, not %d", mat.ErrOption, window)
	case window > len(y):
		return nil, fmt.Errorf("%w: x has %d and the window has %d", mat.ErrTooFewRows, len(y), window)
	}
	whole, err := c.model(&data) // refuses what OLS would
	if err != nil {
		return nil, err
	}
	whole.Release()
	fits, names := rolling.Fit(&data, window), c.coefficientNames()
	f := &RollingFit{
		Response: c.Response, Names: names, Window: window, R2: fits.R2, N: fits.N,
		Coef: mat.NewDense(len(y), len(names), fits.Coef), StdErr: mat.NewDense(len(y), len(names), fits.StdErr),
	}
	var present rolling.Traits
	for _, t := range fits.Traits {
		present |= t
	}
	if present&rolling.Overflowed != 0 {
		return nil, f.overflow()
	}
	for _, n := range windowNotes {
		if present&n.trait != 0 {
			first, windows := tally(fits.Traits, n.trait)
			f.Notes = append(f.Notes, fmt.Sprintf("In %s, first at row %d, %s.", plain.Count(windows, "window"), first, n.text))
		}
	}
	return f, nil
}

// overflow returns an error for the first coefficient that is out of range.
func (f *RollingFit) overflow() error {
	coef, _, _ := f.Coef.Raw()
	i, p := slices.IndexFunc(coef, func(v float64) bool { return math.IsInf(v, 0) }), len(f.Names)
	return fmt.Errorf("%w: the coefficient of %q overflows in the window that ends at row %d; change its units or those of %q",
		mat.ErrNotFinite, f.Names[i%p], i/p, f.Response)
}

var windowNotes = [...]struct {
	trait rolling.Traits
	text  string
}{
	{rolling.Empty, "there are no observations, and so no fit"},
	{rolling.Aliased, "columns are aliased with others, and so not estimated"},
	{rolling.Uncentred, "the model has no constant, so R-squared is uncentered"},
	{rolling.Saturated, "no residual degrees of freedom are left, so standard errors are undefined"},
	{rolling.Perfect, "the fit is perfect to the rounding of the data, so standard errors are 0"},
	{rolling.Constant, "the response is constant, so R-squared is undefined"},
}

// tally returns the first fit that has a trait, and how many have it.
func tally(traits []rolling.Traits, trait rolling.Traits) (first, n int) {
	for i, t := range slices.Backward(traits) {
		if t&trait != 0 {
			first, n = i, n+1
		}
	}
	return first, n
}
