package infer

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A Solution is what a fit keeps of its model. It gives the value and the
// coordinates of any combination of the coefficients.
type Solution struct {
	intercept    bool
	place        []int // each coefficient's index when the kept ones come first; from the rank on it is aliased
	units        []int // the column of coefficient j is held divided by 2^units[j],
	responseUnit int   // the response by 2^responseUnit,
	weightUnit   int   // and the weights by 4^weightUnit
	polynomial   bool
	powers       Powers

	coef       []wide.Float // of the kept columns
	inverse    []wide.Float // R⁻¹ for the kept columns as given, each column down to the diagonal
	correction []float64    // solver.Basis.Correction by columns, or nil

	covariance covariance
	relations  relations

	// The logarithms of the weighted norms of the ones, of the response and of the
	// response about its mean. They tell one set of observations from another.
	fingerprint [3]float64
}

func (r *Regression) keepSolution(powers *Powers) {
	m, e, s := r.model, r.estimate, r.solution
	width, rank := m.Width(), m.Rank()
	ints, wides := make([]int, 2*width), make([]wide.Float, rank+rank*(rank+1)/2)
	*s = Solution{
		intercept: m.Data().Intercept, place: ints[:width], units: ints[width:], responseUnit: e.Unit(),
		coef: wides[:rank], inverse: wides[rank:],
	}
	s.polynomial = powers != nil
	if s.polynomial {
		s.powers = *powers
	}
	for j := range s.units {
		s.units[j] = m.Unit(j)
	}
	for k := range rank {
		s.coef[k] = e.Scaled(m.Kept(k))
		r.basis.Column(s.column(k), k)
	}
	s.arrange(m.Aliased)
	if r.basis.Correction != nil {
		s.correction = elements(r.basis.Correction.T())
	}
	ones, weightUnit := m.Weights()
	s.weightUnit = weightUnit
	log := func(norm float64, exp int) float64 { return math.Log(norm) + float64(exp)*math.Ln2 }
	s.fingerprint = [3]float64{log(ones, weightUnit), log(e.Norms().Raw, s.residualUnit()), log(e.Norms().Centred, s.residualUnit())}
	s.covariance = covariance{sigma: math.Sqrt(r.squares.Residual / float64(r.dfResid())), df: r.dfResid()}
	if s.covariance.sigma == 0 && !r.squares.Constant {
		s.covariance.floor = e.Resolution()
	}
	r.keepRelations()
}

// arrange fills in s.place.
func (s *Solution) arrange(aliased func(j int) bool) {
	kept, lost := 0, s.rank()
	for j := range s.place {
		if aliased(j) {
			s.place[j], lost = lost, lost+1
		} else {
			s.place[j], kept = kept, kept+1
		}
	}
}

func (s *Solution) rank() int { return len(s.coef) }

// Aliased reports whether coefficient j is aliased.
func (s *Solution) Aliased(j int) bool { return s.place[j] >= s.rank() }

// Coefficient returns the number of the coefficient that goes with column j of x.
func (s *Solution) Coefficient(j int) int {
	if s.intercept {
		return j + 1
	}
	return j
}

// DF returns the degrees of freedom of t, and of the denominator of F.
func (s *Solution) DF() int64 { return s.covariance.df }

// Critical returns the half-width, in standard errors, of an interval of the given level.
func Critical(level float64, df int64) float64 { return dist.TQuantile((1-level)/2, float64(df)) }

// residualUnit returns the e for which weighted residuals are held divided by 2^e.
func (s *Solution) residualUnit() int { return s.responseUnit + s.weightUnit }

// columnUnit returns the e for which the caller's column j is held divided by 2^e.
func (s *Solution) columnUnit(j int) int {
	degree := j + 1 - s.Coefficient(0)
	return s.units[j] + degree*s.powers.exp // that exponent is 0 unless the model is a polynomial
}

// exponent returns the e for which expanded coefficient j is held divided by 2^e.
func (s *Solution) exponent(j int) int { return s.responseUnit - s.columnUnit(j) }

// column returns column k of R⁻¹.
func (s *Solution) column(k int) []wide.Float { return s.inverse[k*(k+1)/2:][:k+1] }

// expanded returns coefficients of the model's columns as those that the caller
// sees. They differ only in a polynomial.
func (s *Solution) expanded(coef []wide.Float) []wide.Float {
	if s.polynomial {
		coef = slices.Clone(coef)
		s.powers.expand(coef, s.units)
	}
	return coef
}

// root returns a square root of (XᵀWX)⁻¹, in the given memory. Its rows are the
// coordinates of the coefficients, and zero for those aliased.
func (s *Solution) root(room *[]float64, threads parallel.Limit) mat.Dense {
	width := len(s.place)
	*room = scratch.Zeros(*room, width*s.rank())
	for k := range s.coef {
		from, to := s.expanded(s.column(k)), (*room)[k*width:][:width]
		for j, i := range s.place {
			if i <= k {
				to[j] = from[i].Hi
			}
		}
	}
	return s.corrected(*mat.NewDenseColMajor(width, s.rank(), *room), threads)
}

// corrected turns rows that have been multiplied by R⁻¹ into coordinates.
func (s *Solution) corrected(rows mat.Dense, threads parallel.Limit) mat.Dense {
	if s.correction == nil {
		return rows
	}
	return *along(&rows, s.correction, threads)
}

// Cov returns the covariance of the coefficients, whose standard errors say which have one.
func (s *Solution) Cov(stdErr []float64) *mat.Dense {
	coordinates := s.root(new([]float64), 0)
	root := s.covariance.root(&coordinates, 0)
	cov := mat.Mul(root, root.T())
	for i := range s.place {
		for j := range s.place {
			cov.Set(i, j, fold.Ldexp(cov.At(i, j), s.exponent(i)+s.exponent(j)))
			if math.IsNaN(stdErr[i] + stdErr[j]) {
				cov.Set(i, j, math.NaN())
			}
		}
	}
	return cov
}
