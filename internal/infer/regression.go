package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// A Regression is the fit of a model's first response.
type Regression struct {
	model    *solver.Model
	estimate *solver.Estimate
	basis    *solver.Basis
	squares  verdict.Squares
	solution *Solution

	residuals, fitted []float64 // nil if the model has no rows
	root              mat.Dense // as [Solution.root] returns it
	room              []float64 // behind root
}

var idleRegressions scratch.Pool[Regression]

// Regress fits the model, and fills in s with the default covariance.
// Powers is nil unless the columns are those of a polynomial.
func Regress(m *solver.Model, powers *Powers, s *Solution) *Regression {
	r := idleRegressions.Get()
	r.model, r.solution = m, s
	r.estimate, r.basis = m.Estimate(0, solver.Residuals), m.Basis()
	r.squares = r.estimate.Squares()
	if m.HasRows() {
		r.residuals, r.fitted = r.estimate.Residuals()
	}
	r.keepSolution(powers)
	r.root = s.root(&r.room, m.Data().Threads)
	return r
}

// Release offers the memory of r for reuse.
func (r *Regression) Release() {
	*r = Regression{room: r.room}
	idleRegressions.Put(r)
}

// Residuals returns them unweighted, with the fitted values, if the model has rows.
func (r *Regression) Residuals() (residuals, fitted []float64) { return r.residuals, r.fitted }

func (r *Regression) dfResid() int64 { return r.model.N() - int64(r.model.Rank()) }

// Goodness is how well a model fits.
type Goodness struct {
	N, DFResid                             int64
	Rank, DFModel                          int
	Perfect, HasConstant, ConstantResponse bool

	R2, AdjR2, F, FP, RSS, Sigma, LogLik float64
}

// Goodness returns the figures that come from the sums of squares.
func (r *Regression) Goodness() Goodness {
	s, m := r.squares, r.model
	g := Goodness{N: m.N(), DFResid: r.dfResid(), Rank: m.Rank(), DFModel: s.DFModel}
	g.Perfect, g.HasConstant, g.ConstantResponse = s.Residual == 0, m.HasConstant(), s.Constant
	terms, df, exp := float64(s.DFModel), float64(g.DFResid), r.solution.residualUnit()
	g.RSS, g.Sigma = fold.Ldexp(s.Residual, 2*exp), fold.Ldexp(math.Sqrt(s.Residual/df), exp)
	g.R2 = s.R2()
	g.AdjR2 = g.R2 - s.Residual/(s.Explained+s.Residual)*terms/df
	g.F = s.Explained / terms / (s.Residual / df)
	if g.Perfect && g.ConstantResponse {
		g.F = math.NaN()
	}
	g.FP = dist.FTail(g.F, terms, df)
	g.LogLik = verdict.LogLikelihood(math.Sqrt(s.Residual), exp, g.N, m.LogWeights())
	return g
}

// Coefficients sets each coefficient, its standard error, and the two-sided test that
// it is 0. An aliased one gets NaN in all four.
func (r *Regression) Coefficients(coef, stdErr, t, p []float64) {
	s := r.solution
	values := s.expanded(s.coef)
	lengths := rowNorms(p, &r.root) // each is read before its p is set
	s.covariance.stdErrs(stdErr, &r.root, lengths, r.model.Data().Threads)
	for j, place := range s.place {
		if place >= s.rank() {
			coef[j], stdErr[j], t[j], p[j] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
			continue
		}
		value, size := values[place].Hi, lengths[j]
		t[j] = value / stdErr[j]
		if stdErr[j] == 0 && !s.covariance.resolves(value/size) {
			t[j] = math.NaN()
		}
		p[j] = 2 * dist.TTail(math.Abs(t[j]), float64(s.covariance.df))
		coef[j], stdErr[j] = fold.Ldexp(value, s.exponent(j)), fold.Ldexp(stdErr[j], s.exponent(j))
	}
}
