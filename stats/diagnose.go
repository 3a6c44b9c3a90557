package stats

import (
	"math"
	"strconv"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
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
	a, err := analyseMatrix("Diagnose", x, y, opts)
	if err != nil {
		return nil, err
	}
	f, err := a.fit()
	if err != nil {
		return nil, err
	}
	d := &Diagnostics{Fit: f, VIF: a.inflationFactors(f)}
	l := a.basis.Leverages(a.basis.Weighted(f.Residuals))
	d.Leverage = l.Hat
	if a.perfect {
		d.Standardized, d.Studentized, d.Cook = nans(len(y)), nans(len(y)), nans(len(y))
		if undefine(&d.BreuschPagan, &d.BreuschPaganP); l.Blind != nil {
			undefine(&d.PRESS)
		}
		d.Notes = []string{"The fit is perfect, so the figures that come from its residuals are undefined."}
		return d, nil
	}
	d.Studentized = make([]float64, len(y))
	if err := a.testVariance(d, l.Residuals); err != nil {
		return nil, err
	}
	return d, a.measureInfluence(d, l.Residuals, l.Slack)
}

// measureInfluence sets the figures of each row, in the memory of its weighted
// residual and its slack.
func (a *analysis) measureInfluence(d *Diagnostics, e, slack []float64) error {
	f := d.Fit
	sigma, df, rank := f.solution.noise.sigma, float64(f.DFResid), float64(f.Rank)
	d.Standardized, d.Cook = e, slack
	var pinned []string
	for i, h := range d.Leverage {
		if slack[i] == 0 {
			pinned = append(pinned, strconv.Itoa(i))
		}
		deleted := e[i] / slack[i] // the error of the fit without this row
		if !math.IsNaN(h) {
			d.PRESS += deleted * deleted
		}
		scaled, t := deleted*math.Sqrt(slack[i]), deleted/sigma
		rest := a.rss - scaled*scaled // the RSS without this row
		if rest < 1e-4*a.rss && df > 1 {
			var err error
			if rest, err = a.rssWithout(i); err != nil {
				return err
			}
		}
		d.Standardized[i], d.Studentized[i], d.Cook[i] = scaled/sigma, scaled*math.Sqrt((df-1)/rest), t*t*h/rank
	}
	d.PRESS = fold.Ldexp(d.PRESS, 2*a.model.Exponent(a.model.Response))
	if df == 1 {
		d.Studentized = nans(len(e))
		d.Notes = append(d.Notes, "Studentized residuals need two residual degrees of freedom.")
	}
	if rank == 0 {
		d.Notes = append(d.Notes, "The model has no coefficients, so Cook's distance is undefined.")
	}
	if pinned != nil {
		d.Notes = append(d.Notes, "Rows of leverage 1 cannot be predicted from the others, so their scaled residuals, their Cook's distance and PRESS are undefined: "+shortList(pinned)+".")
	}
	return nil
}

// rssWithout fits the data again, less an outlier whose share of the RSS is too
// large to subtract.
func (a *analysis) rssWithout(row int) (float64, error) {
	y := a.data.Y.Col(0)
	y[row] = math.NaN()
	data := *a.data
	data.Y = *mat.NewDenseColMajor(len(y), 1, y)
	rest, err := a.analyse(&data)
	if err != nil {
		return 0, err
	}
	m := &rest.model
	_, rss := m.SumsOfSquares(m.Estimate(0, &data, solver.Residuals))
	return fold.Ldexp(rss, 2*(m.Exponent(m.Response)-a.model.Exponent(m.Response))), nil
}

// testVariance sets the Breusch-Pagan test, with d.Studentized for room.
func (a *analysis) testVariance(d *Diagnostics, e []float64) error {
	squares := d.Studentized
	for i, v := range e {
		squares[i] = v * v
	}
	data := solver.Problem{X: a.data.X, Y: *mat.NewDenseColMajor(len(e), 1, squares), SkipMissing: true, Threads: a.threads}
	var m solver.Model
	if err := m.Reduce(&data); err != nil {
		return err
	}
	m.Decide(1, true)
	if len(m.Kept) == 1 || m.Centred[m.Response] < 1e-12*m.Raw[m.Response] {
		undefine(&d.BreuschPagan, &d.BreuschPaganP)
		d.Notes = append(d.Notes, "The Breusch-Pagan test needs a column that varies, and residuals that vary in size.")
		return nil
	}
	explained, rss := m.SumsOfSquares(m.Estimate(0, &data, solver.Residuals))
	d.BreuschPagan = float64(m.N) * explained / (explained + rss)
	d.BreuschPaganP = dist.ChiSquareTail(d.BreuschPagan, float64(len(m.Kept)-1))
	return nil
}

// inflationFactors uses that the diagonal of (XᵀWX)⁻¹ holds the reciprocal of
// each column's RSS on the others. Its R² is centred if those span a constant,
// which they do if the constant has no need of this column.
func (a *analysis) inflationFactors(f *Fit) []float64 {
	m, vif, root := &a.model, nans(len(f.Coef)), f.solution.root(a.threads)
	ones, _ := a.basis.Coordinates()
	for _, column := range m.Kept {
		if m.Constant(column) {
			continue
		}
		row, size := root.Row(column-a.first()), m.Raw[column]
		if m.HasConstant && math.Abs(asm.Dot(row, ones)) < solver.Orthogonal*norm(row)*m.Raw[0] {
			size = m.Centred[column]
		}
		vif[column-a.first()] = math.Pow(size*norm(row), 2)
	}
	return vif
}
