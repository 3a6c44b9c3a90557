package stats

import (
	"cmp"
	"math"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/mat"
)

// Diagnostics show how a fit depends on each row and each column. None depends
// on the [Covariance]. A figure that is undefined is NaN, and one of the Notes
// says why.
type Diagnostics struct {
	Fit *Fit

	// These have an element for each row of x, NaN if it is no observation.
	Leverage     []float64
	Standardized []float64 // the residual over its standard error
	Studentized  []float64 // the same, with σ from the fit without this row
	Cook         []float64 // Cook's distance

	// PRESS is the weighted sum of squared errors in predicting each row from the others.
	PRESS float64

	// VIF is the variance inflation factor of each coefficient, 1/(1−R²) for its
	// column on the others. It is NaN for the intercept and for aliased columns.
	VIF []float64

	// Koenker's form of the Breusch-Pagan test: N·R² for the squared weighted
	// residuals on an intercept and the columns of x.
	BreuschPagan, BreuschPaganP float64

	Notes []string
}

// Diagnose is [OLS] with diagnostics, which need the data that a [Fit] does not keep.
func Diagnose(x *mat.Dense, y []float64, opts ...Option) (*Diagnostics, error) {
	c, m, err := readModel("Diagnose", x, y, opts)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	f := new(Fit)
	r := infer.Regress(m, nil, &f.solution)
	defer r.Release()
	if err := c.describe(f, m, r); err != nil {
		return nil, err
	}
	rows, err := r.Influence()
	vif := r.InflationFactors()
	if err = cmp.Or(c.cancelled(), err); err != nil {
		return nil, err
	}
	d := &Diagnostics{
		Fit: f, Leverage: rows.Leverage, Standardized: rows.Standardized, Studentized: rows.Studentized, Cook: rows.Cook,
		PRESS: rows.PRESS, VIF: vif, BreuschPagan: rows.BreuschPagan, BreuschPaganP: rows.BreuschPaganP,
	}
	note := func(holds bool, text string) {
		if holds {
			d.Notes = append(d.Notes, text)
		}
	}
	if f.solution.Cause() == infer.NoNoise {
		note(true, "The fit is perfect, so the figures that come from its residuals are undefined.")
		return d, nil
	}
	note(math.IsNaN(d.BreuschPagan), "The Breusch-Pagan test needs a column that varies, and residuals that vary in size.")
	note(f.DFResid == 1, "Studentized residuals need two residual degrees of freedom.")
	note(f.Rank == 0, "The model has no coefficients, so Cook's distance is undefined.")
	note(rows.Lone != nil, "Rows of leverage 1 cannot be predicted from the others, so their scaled residuals, their Cook's distance and PRESS are undefined: "+c.rows(rows.Lone)+".")
	return d, nil
}
