package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// An analysis turns a model into a Fit. It works in the model's units, in which
// nothing overflows, and converts each figure last.
type analysis struct {
	*config
	data       *solver.Problem // nil if only the triangle is known
	model      solver.Model
	powers     *powers // nil unless the columns are those of a polynomial
	logWeights float64 // Σ ln w
	weighted   bool

	estimate       *solver.Estimate
	basis          *solver.Basis
	explained, rss float64 // sums of squares
	perfect        bool
}

// first returns the model's column for coefficient 0.
func (a *analysis) first() int {
	if a.noIntercept {
		return 1
	}
	return 0
}

func (a *analysis) coefficientNames() []string {
	return append([]string{"const"}, a.names...)[a.first():]
}

func (a *analysis) fit() (*Fit, error) {
	m := &a.model
	a.estimate, a.basis = m.Estimate(0, a.data, solver.Residuals), m.Basis(a.data, a.threads)
	a.explained, a.rss = m.SumsOfSquares(a.estimate)
	a.perfect = a.rss == 0
	f := &Fit{
		Response: a.response, Names: a.coefficientNames(),
		N: m.N, Rank: len(m.Kept), DFModel: len(m.Kept), DFResid: m.N - int64(len(m.Kept)),
		HasConstant: m.HasConstant, Weighted: a.weighted,
	}
	if f.HasConstant {
		f.DFModel--
	}
	a.examineResiduals(f)
	a.measureFit(f)
	a.keepSolution(f)
	if err := a.estimateNoise(f); err != nil {
		return nil, err
	}
	if err := a.testCoefficients(f); err != nil {
		return nil, err
	}
	a.explain(f)
	return f, nil
}

// measureFit sets the figures that come from the sums of squares.
func (a *analysis) measureFit(f *Fit) {
	m := &a.model
	n, df, exp := float64(f.N), float64(f.DFResid), m.Exponent(m.Response)
	total := a.explained + a.rss
	f.RSS, f.Sigma = fold.Ldexp(a.rss, 2*exp), fold.Ldexp(math.Sqrt(a.rss/df), exp)
	f.R2 = a.explained / total
	f.AdjR2 = f.R2 - a.rss/total*float64(f.DFModel)/df
	f.F = a.explained / float64(f.DFModel) / (a.rss / df)
	f.FP = dist.FTail(f.F, float64(f.DFModel), df)
	f.LogLik = a.logWeights/2 - n/2*(math.Log(2*math.Pi*a.rss/n)+float64(2*exp)*math.Ln2+1)
	f.AIC, f.BIC = 2*float64(f.Rank)-2*f.LogLik, math.Log(n)*float64(f.Rank)-2*f.LogLik
	if a.perfect {
		undefine(&f.F, &f.FP, &f.LogLik, &f.AIC, &f.BIC)
	}
	if m.Constant(m.Response) {
		undefine(&f.R2, &f.AdjR2)
	}
}

// testCoefficients sets the coefficients, their standard errors and their tests.
func (a *analysis) testCoefficients(f *Fit) error {
	s, p := &f.solution, len(f.Names)
	coef, root := s.expanded(s.coef), s.root(a.threads)
	f.ConditionNumber = a.conditionNumber(root)
	f.Coef, f.StdErr, f.T, f.P = nans(p), nans(p), nans(p), nans(p)
	var unknown []string
	for j, se := range s.noise.stdErrs(root, a.threads) {
		if f.Aliased[j] {
			continue
		}
		value := coef[s.place[j]].Hi
		f.Coef[j], f.StdErr[j] = fold.Ldexp(value, s.exponent(j)), fold.Ldexp(se, s.exponent(j))
		if !fold.Finite(f.Coef[j : j+1]) {
			return fmt.Errorf("%w: the coefficient of %q overflows; change its units or those of %q", mat.ErrNotFinite, f.Names[j], f.Response)
		}
		if se > 0 {
			f.T[j] = value / se
			f.P[j] = 2 * dist.TTail(math.Abs(f.T[j]), float64(s.noise.df))
		} else if s.noise.meat != nil {
			unknown = append(unknown, strconv.Quote(f.Names[j]))
		}
	}
	if unknown != nil {
		f.note("There is no standard error for %s: %s.", shortList(unknown), s.noise.blindSpot())
	}
	return nil
}

// exponent returns the e for which the analysis holds a weighted column divided by 2^e.
func (a *analysis) exponent(column int) int {
	return a.model.Exponent(column) + a.powers.exponent(column)
}

// explain adds the notes on the model as a whole.
func (a *analysis) explain(f *Fit) {
	var aliased []string
	for j, name := range f.Names {
		if f.Aliased[j] {
			aliased = append(aliased, strconv.Quote(name))
		}
	}
	if aliased != nil {
		f.note("Aliased with earlier columns, and so not estimated: %s.", shortList(aliased))
	}
	if !f.HasConstant {
		f.note("The model has no constant, so R-squared and F are uncentered: they compare it with 0, not with the mean.")
	}
	switch {
	case f.DFResid == 0:
		f.note("No residual degrees of freedom are left, so only the coefficients and R-squared exist.")
	case a.perfect:
		f.note("The fit is perfect to the rounding of the data, so standard errors are 0, and t, p, F, the likelihood and the residual tests are undefined.")
	case f.DFModel == 0:
		f.note("The model has no terms to test, so F is undefined.")
	}
	if a.model.Constant(a.model.Response) {
		f.note("The response is constant, so R-squared is undefined.")
	}
	if f.ConditionNumber > 1000 {
		f.note("The condition number is large, %.3g: columns are nearly collinear, far from 0 or unlike in scale.", f.ConditionNumber)
	}
}

// shortList joins the first few items and counts the rest.
func shortList(items []string) string {
	const most = 12
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

func nans(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// norm returns the Euclidean norm without overflow.
func norm(x []float64) float64 {
	exp := fold.Exponent(fold.Largest(x))
	return fold.Ldexp(math.Sqrt(asm.Moments(x, fold.Ldexp(1, -exp))[1]), exp)
}
