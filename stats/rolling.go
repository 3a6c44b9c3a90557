package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/rolling"
	"github.com/qrfit/qrfit/internal/solver"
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
	f := newRollingFit(c.Response, c.coefficientNames(), len(y), window)
	traits := make([]windowTraits, len(y))
	rolling.Each(&data, window, func() rolling.Visitor {
		room := make([]float64, len(f.Names))
		return func(last int, rows *solver.Reduction) { traits[last] = f.fit(last, rows, data.Intercept, room) }
	})
	if err := f.overflow(); err != nil {
		return nil, err
	}
	f.explain(traits)
	return f, nil
}

func newRollingFit(response string, names []string, rows, window int) *RollingFit {
	p := len(names)
	return &RollingFit{
		Response: response, Names: names, Window: window,
		Coef: mat.NewDense(rows, p, nans(rows*p)), StdErr: mat.NewDense(rows, p, nans(rows*p)),
		R2: nans(rows), N: make([]int, rows),
	}
}

// fit sets the figures of the window that ends at row last.
func (f *RollingFit) fit(last int, rows *solver.Reduction, intercept bool, room []float64) windowTraits {
	if rows.N == 0 {
		return windowEmpty
	}
	m, p := solver.FromReduction(rows, intercept, 1), len(f.Names)
	defer m.Release()
	coef, _, _ := f.Coef.Raw()
	stdErr, _, _ := f.StdErr.Raw()
	squares, saturated := infer.Brief(m, coef[last*p:][:p], stdErr[last*p:][:p], room), m.N() == int64(m.Rank())
	f.N[last], f.R2[last] = int(m.N()), squares.R2()
	return windowAliased.when(m.Rank() < p) | windowUncentred.when(squares.Terms == m.Rank()) | windowSaturated.when(saturated) |
		windowPerfect.when(squares.Residual == 0 && !saturated) | windowConstant.when(squares.Constant)
}

func nans(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// overflow returns an error for the first coefficient that is out of range.
func (f *RollingFit) overflow() error {
	coef, _, _ := f.Coef.Raw()
	i, p := slices.IndexFunc(coef, func(v float64) bool { return math.IsInf(v, 0) }), len(f.Names)
	if i < 0 {
		return nil
	}
	return fmt.Errorf("%w: the coefficient of %q overflows in the window that ends at row %d; change its units or those of %q",
		mat.ErrNotFinite, f.Names[i%p], i/p, f.Response)
}

// windowTraits is a set of the things that call for a note.
type windowTraits uint8

const (
	windowEmpty windowTraits = 1 << iota
	windowAliased
	windowUncentred
	windowSaturated
	windowPerfect
	windowConstant
)

func (t windowTraits) when(holds bool) windowTraits {
	if holds {
		return t
	}
	return 0
}

// explain adds a note for each trait that some window has.
func (f *RollingFit) explain(traits []windowTraits) {
	for bit, text := range [...]string{
		"there are no observations, and so no fit",
		"columns are aliased with others, and so not estimated",
		"the model has no constant, so R-squared is uncentered",
		"no residual degrees of freedom are left, so standard errors are undefined",
		"the fit is perfect to the rounding of the data, so standard errors are 0",
		"the response is constant, so R-squared is undefined",
	} {
		first := slices.IndexFunc(traits, func(t windowTraits) bool { return t>>bit&1 != 0 })
		if first < 0 {
			continue
		}
		windows := 0
		for _, t := range traits[first:] {
			windows += int(t >> bit & 1)
		}
		f.Notes = append(f.Notes, fmt.Sprintf("In %s, first at row %d, %s.", count(windows, "window"), first, text))
	}
}
