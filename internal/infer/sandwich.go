package infer

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/mat"
)

// A Kind is a way to estimate the covariance.
type Kind int

// The kinds: the classical one; White's, and MacKinnon and White's refinements of it;
// Newey and West's; and Liang and Zeger's.
const (
	Nonrobust Kind = iota
	HC0
	HC1
	HC2
	HC3
	NeweyWest
	Clustered
)

// KindNames are those that statsmodels gives them.
var KindNames = [...]string{"nonrobust", "HC0", "HC1", "HC2", "HC3", "HAC", "cluster"}

// A Sandwich is a choice of covariance.
type Sandwich struct {
	Kind Kind
	Lags int   // for NeweyWest, fewer than the observations
	IDs  []int // for Clustered, one for each row
}

// ErrOneCluster is a failure of [Regression.UseSandwich].
var ErrOneCluster = errors.New("all the observations are in one cluster, and there must be two")

// UseSandwich makes the covariance robust. The model must have its rows. It returns
// the rows, or for clusters a row of each, that determine some direction alone.
func (r *Regression) UseSandwich(s Sandwich) (lone []int, err error) {
	c, e := &r.solution.covariance, r.weighted()
	n, dfResid := float64(r.model.N()), float64(r.dfResid())
	var groups *clusters
	if s.Kind == Clustered {
		groups = numberClusters(s.IDs, e)
		if groups.count < 2 {
			return nil, ErrOneCluster
		}
		c.df = int64(groups.count - 1)
	}
	if r.squares.Residual == 0 || r.model.Rank() == 0 {
		return nil, nil
	}
	z, factor, size := r.basis.Orthonormal(), 1.0, math.Sqrt(r.squares.Residual)
	fittedExactly := func(e float64) bool { return math.Abs(e) <= 1e-12*size+1e-9*c.sigma }
	if s.Kind == HC2 || s.Kind == HC3 || s.Kind != Clustered && slices.ContainsFunc(e, fittedExactly) {
		l := newLeverages(z, e)
		lone, c.lone = l.loneRows, l.lone
		if s.Kind == HC2 || s.Kind == HC3 {
			e = l.inflated(s.Kind)
		}
	}
	var meat *mat.Dense
	switch s.Kind {
	case NeweyWest:
		meat, factor = serialMeat(z, e, s.Lags), 1/float64(s.Lags+1)
	case Clustered:
		meat, factor = r.clusterMeat(z, e, groups), float64(groups.count)/float64(c.df)*(n-1)/dfResid
	case HC1:
		factor = n / dfResid
		fallthrough
	default:
		meat = scoreMeat(scores{z, e}, c.lone != nil, r.model.Data().Threads)
	}
	if err := r.model.Data().Cancelled(); err != nil || meat == nil {
		return nil, cmp.Or(err, errors.New("a residual overflows"))
	}
	if s.Kind == Clustered && nearlySingular(meat, size) {
		lone, c.lone = loneClusters(z, groups)
	}
	c.meat = elements(meat)
	for i := range c.meat {
		c.meat[i] *= math.Sqrt(factor)
	}
	c.floor = 1e-12 * max(size, norm(c.meat))
	return lone, nil
}

// weighted returns the residuals as solver.Estimate.Weigh leaves them, to be read only.
func (r *Regression) weighted() []float64 {
	if !r.model.Weighted() && r.estimate.Unit() == 0 {
		return r.residuals
	}
	e := slices.Clone(r.residuals)
	r.estimate.Weigh(e, 0)
	return e
}

// RobustF tests that the fit has no part at right angles to the constant. Unlike a
// test of chosen coefficients, that is the same in whatever guise the model has its
// constant. There must be terms to test.
func (r *Regression) RobustF() (f, p float64) {
	ones, response := r.basis.Orthonormal().Coordinates()
	rank, terms, threads := r.model.Rank(), r.squares.DFModel, r.model.Data().Threads
	mirror := make([]float64, rank) // the reflector I − mirror·mirrorᵀ takes the ones to the first axis
	if terms < rank {
		ones[0] += math.Copysign(norm(ones), ones[0])
		asm.Axpy(math.Sqrt2/norm(ones), ones, mirror)
	}
	tested := mat.NewDense(terms, rank, nil)
	for i := range terms {
		axis := i + rank - terms
		for k, v := range mirror {
			tested.Set(i, k, -mirror[axis]*v)
		}
		tested.Set(i, axis, 1+tested.At(i, axis))
	}
	return r.solution.covariance.wald(tested, mat.MulVec(tested, response, mat.Threads(int(threads))), threads)
}
