package stats

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/mat"
)

// A Fit is a fitted regression. A figure that is undefined is NaN, and one of
// the Notes says why.
type Fit struct {
	Response string

	// These have an element for each coefficient: first the intercept, unless
	// [NoIntercept] was given, and then the columns of x.
	Names   []string
	Coef    []float64
	StdErr  []float64
	T, P    []float64 // the two-sided test that the coefficient is 0
	Aliased []bool    // the column depends on others, and its figures are NaN

	// Terms has a test for each [Group] and each other column, if any Group was given.
	Terms []TermTest

	// CovType names the covariance behind every standard error, test and interval:
	// "nonrobust", "HC0" to "HC3", "HAC" or "cluster".
	CovType string

	N           int64 // observations
	Dropped     int64 // rows left out for missing values
	Rank        int   // coefficients that are not aliased
	DFModel     int
	DFResid     int64
	HasConstant bool // the columns span a constant, and so R² and F are centred
	Weighted    bool

	R2, AdjR2 float64
	F, FP     float64 // the test of the model against a constant, or against 0 if it has none
	RSS       float64 // the weighted sum of squared residuals
	Sigma     float64 // √(RSS/DFResid)
	LogLik    float64
	AIC, BIC  float64 // these count the coefficients, but not σ

	// Tests of the weighted residuals, in the order of the rows.
	Omnibus, OmnibusP       float64
	JarqueBera, JarqueBeraP float64
	DurbinWatson            float64
	Skew                    float64
	Kurtosis                float64 // 3 for a normal distribution

	// ConditionNumber is that of the weighted columns as given, less those aliased.
	ConditionNumber float64

	// These have an element for each row of x, NaN for a dropped one. They are
	// not weighted.
	Residuals, Fitted []float64

	Notes []string

	solution   infer.Solution
	weightless []int // the rows of weight 0
}

// Cov returns the covariance matrix of the coefficients.
func (f *Fit) Cov() *mat.Dense { return f.solution.Cov(f.StdErr) }

// ConfInt returns a confidence interval for each coefficient, at a level such as 0.95.
func (f *Fit) ConfInt(level float64) (lower, upper []float64, err error) {
	t, err := f.critical(level)
	if err != nil {
		return nil, nil, err
	}
	lower, upper = make([]float64, len(f.Coef)), make([]float64, len(f.Coef))
	for j, coef := range f.Coef {
		lower[j], upper[j] = coef-t*f.StdErr[j], coef+t*f.StdErr[j]
	}
	return lower, upper, nil
}

// critical returns the half-width of an interval, in standard errors.
func (f *Fit) critical(level float64) (float64, error) {
	if err := checkLevel(level); err != nil {
		return 0, err
	}
	return infer.Critical(level, f.solution.DF()), nil
}

func checkLevel(level float64) error {
	if !(0 < level && level < 1) {
		return fmt.Errorf("%w: a level must lie between 0 and 1, not at %v", mat.ErrOption, level)
	}
	return nil
}
