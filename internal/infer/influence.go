package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// Influence shows how a fit depends on each row, as in Belsley, Kuh and Welsch (1980).
type Influence struct {
	Leverage, Standardized, Studentized, Cook []float64 // NaN for a row that is no observation
	PRESS                                     float64
	Lone                                      []int // the rows of leverage 1

	BreuschPagan, BreuschPaganP float64 // in Koenker's form
}

// Influence needs a model that has its rows.
func (r *Regression) Influence() (*Influence, error) {
	l := newLeverages(r.basis.Orthonormal(), r.weighted())
	f := &Influence{Leverage: l.hat, Studentized: make([]float64, len(l.hat)), Lone: l.loneRows}
	err := r.testVariance(f, l.residuals)
	f.Standardized, f.Cook = l.residuals, l.complement // each overwritten once it has been read
	rss, sigma, df, rank := r.squares.Residual, r.solution.covariance.sigma, float64(r.dfResid()), float64(r.model.Rank())
	for i := 0; i < len(l.hat) && err == nil; i++ {
		if rss == 0 {
			l.residuals[i] = 0
		}
		deleted := l.residuals[i] / l.complement[i] // the error of the fit without this row
		if !math.IsNaN(l.hat[i]) {
			f.PRESS += deleted * deleted
		}
		scaled, t := deleted*math.Sqrt(l.complement[i]), deleted/sigma
		rest := rss - scaled*scaled // the RSS without this row
		if df == 1 {
			rest = math.NaN()
		} else if rest < 1e-4*rss {
			rest, err = r.rssWithout(i)
		}
		f.Standardized[i], f.Studentized[i], f.Cook[i] = scaled/sigma, scaled*math.Sqrt((df-1)/rest), t*t*l.hat[i]/rank
	}
	f.PRESS = fold.Ldexp(f.PRESS, 2*r.solution.residualUnit())
	return f, err
}

// rssWithout fits the data again, less an outlier whose share of the RSS is too
// large to subtract. What is left counts even if it is as small as rounding.
func (r *Regression) rssWithout(row int) (float64, error) {
	data := *r.model.Data()
	y := data.Y.Col(0)
	y[row] = math.NaN()
	data.Y = *mat.NewDenseColMajor(len(y), 1, y)
	m, err := solver.New(&data)
	if err != nil {
		return 0, err
	}
	defer m.Release()
	e := m.Estimate(0, solver.Residuals)
	_, weightUnit := m.Weights()
	residual := fold.Ldexp(e.Remainder(), e.Unit()+weightUnit-r.solution.residualUnit())
	return residual * residual, nil
}

// testVariance sets the Breusch-Pagan test, with f.Studentized for room. It needs
// a column that varies, and residuals that vary in size.
func (r *Regression) testVariance(f *Influence, e []float64) error {
	f.BreuschPagan, f.BreuschPaganP = math.NaN(), math.NaN()
	if r.squares.Residual == 0 {
		return nil
	}
	squares, data := f.Studentized, r.model.Data()
	for i, v := range e {
		squares[i] = v * v
	}
	m, err := solver.New(&solver.Problem{X: data.X, Y: *mat.NewDenseColMajor(len(e), 1, squares), Intercept: true, SkipMissing: true, Threads: data.Threads, Context: data.Context})
	if err != nil {
		return err
	}
	defer m.Release()
	if fit := m.Estimate(0, solver.Residuals); m.Rank() > 1 && fit.Norms().Centred >= 1e-12*fit.Norms().Raw {
		f.BreuschPagan = float64(m.N()) * fit.Squares().R2()
		f.BreuschPaganP = dist.ChiSquareTail(f.BreuschPagan, float64(m.Rank()-1))
	}
	return nil
}

// InflationFactors returns the VIF of each coefficient, NaN if it is aliased or its
// column is constant. The diagonal of (XᵀWX)⁻¹ holds the reciprocal of each column's
// RSS on the others. Its R² is centred if those span a constant, which they do if the
// constant has no need of this column.
func (r *Regression) InflationFactors() []float64 {
	m, vif := r.model, make([]float64, r.model.Width())
	ones, _ := r.basis.Orthonormal().Coordinates()
	onesNorm, _ := m.Weights()
	for j := range vif {
		vif[j] = math.NaN()
		if r.solution.Aliased(j) || m.Constant(j) {
			continue
		}
		row, size := r.root.Row(j), m.Norms(j).Raw
		if r.squares.DFModel < m.Rank() && math.Abs(asm.Dot(row, ones)) < orthogonal*norm(row)*onesNorm {
			size = m.Norms(j).Centred
		}
		vif[j] = math.Pow(size*norm(row), 2)
	}
	return vif
}
