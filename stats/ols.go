package stats

import (
	"cmp"
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

const olsOptions = naming | option.Weights | option.NoIntercept | option.Covariance | option.Group | option.Context

// OLS fits y on an intercept and the columns of x by least squares, over the
// rows that hold no NaN. It takes [Names], [Response], [Weights], [NoIntercept],
// [Covariance], [Group], [Context] and [Threads].
func OLS(x *mat.Dense, y []float64, opts ...Option) (*Fit, error) {
	c, m, err := readModel("OLS", x, y, opts)
	if err != nil {
		return nil, err
	}
	defer c.release()
	defer m.Release()
	return c.fit(m, nil)
}

// readModel takes the arguments of OLS to the triangle and its rank.
func readModel(function string, x *mat.Dense, y []float64, opts []Option) (*call, *solver.Model, error) {
	c, err := newCall(function, opts, olsOptions)
	if err != nil {
		return nil, nil, err
	}
	data, err := c.problem(x, y)
	if err == nil {
		err = c.planTests()
	}
	if err != nil {
		return nil, nil, err
	}
	m, err := c.model(&data)
	return c, m, err
}

// fit returns the fit of a model. Powers is nil unless that is a polynomial.
func (c *call) fit(m *solver.Model, powers *infer.Powers) (*Fit, error) {
	f := new(Fit)
	r := infer.Regress(m, powers, &f.solution)
	defer r.Release()
	if err := c.describe(f, m, r); err != nil {
		return nil, err
	}
	return f, nil
}

// describe sets the figures and the notes of f, in the order of the notes.
func (c *call) describe(f *Fit, m *solver.Model, r *infer.Regression) error {
	if err := c.cancelled(); err != nil {
		return err
	}
	g := r.Goodness()
	f.Response, f.Names, f.Weighted = c.Response, c.coefficientNames(), m.Weighted()
	f.N, f.Rank, f.DFModel, f.DFResid, f.HasConstant = g.N, g.Rank, g.DFModel, g.DFResid, g.HasConstant
	f.R2, f.AdjR2, f.F, f.FP, f.RSS, f.Sigma, f.LogLik = g.R2, g.AdjR2, g.F, g.FP, g.RSS, g.Sigma, g.LogLik
	f.AIC, f.BIC = 2*float64(f.Rank)-2*f.LogLik, math.Log(float64(f.N))*float64(f.Rank)-2*f.LogLik
	f.ConditionNumber = r.ConditionNumber()
	c.describeResiduals(f, r, g.Perfect)
	cause, err := c.useCovariance(f, r)
	if err = cmp.Or(c.cancelled(), err); err != nil {
		return err
	}
	if err := f.describeCoefficients(r, cause); err != nil {
		return err
	}
	relatives := r.Relatives()
	f.noteAliased(relatives)
	c.testTerms(f, r, relatives)
	f.noteModel(g)
	return c.cancelled()
}

// describeResiduals sets the residuals, their tests and the count of dropped rows.
func (c *call) describeResiduals(f *Fit, r *infer.Regression, perfect bool) {
	s := r.ResidualTests()
	f.DurbinWatson, f.Skew, f.Kurtosis = s.DurbinWatson, s.Skew, s.Kurtosis
	f.JarqueBera, f.JarqueBeraP, f.Omnibus, f.OmnibusP = s.JarqueBera, s.JarqueBeraP, s.Omnibus, s.OmnibusP
	f.Residuals, f.Fitted = r.Residuals()
	if f.Residuals == nil {
		f.note("Omnibus, Durbin-Watson, Jarque-Bera, skew and kurtosis are unavailable: they need the residuals, which an accumulator does not keep.")
		return
	}
	for i := 0; i < len(c.Weights) && f.N < int64(len(c.Weights)); i++ {
		if c.Weights[i] == 0 {
			f.weightless = append(f.weightless, i)
		}
	}
	f.Dropped = int64(len(f.Residuals)-len(f.weightless)) - f.N
	if f.Dropped > 0 && !c.NamesGaps {
		f.note("Dropped %s with missing values.", plain.Count(f.Dropped, "row"))
	}
	if f.weightless != nil {
		f.note("Left out %s of weight 0.", plain.Count(len(f.weightless), "row"))
	}
	switch {
	case perfect:
	case math.IsNaN(f.Skew):
		f.note("The residuals are all equal, so their shape is undefined.")
	case f.N < infer.OmnibusNeeds:
		f.note("The Omnibus test needs %d observations.", infer.OmnibusNeeds)
	}
}

// describeCoefficients sets their table. The cause is why a robust error may be missing.
func (f *Fit) describeCoefficients(r *infer.Regression, cause string) error {
	p := len(f.Names)
	table := make([]float64, 4*p)
	f.Coef, f.StdErr, f.T, f.P, f.Aliased = table[:p:p], table[p:2*p:2*p], table[2*p:3*p:3*p], table[3*p:], make([]bool, p)
	r.Coefficients(f.Coef, f.StdErr, f.T, f.P)
	var unknown []int
	for j, coef := range f.Coef {
		switch f.Aliased[j] = f.solution.Aliased(j); {
		case f.Aliased[j]:
		case coef-coef != 0:
			return fmt.Errorf("%w: the coefficient of %q overflows; change its units or those of %q", mat.ErrNotFinite, f.Names[j], f.Response)
		case cause != "" && math.IsNaN(f.StdErr[j]):
			unknown = append(unknown, j)
		}
	}
	if unknown != nil {
		f.note("There is no standard error for %s: %s.", f.list(unknown), cause)
	}
	return nil
}
