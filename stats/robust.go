package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

type robustConfig struct{ covariance CovarianceType }

// A CovarianceType is a way to estimate the covariance of the coefficients. The
// zero value is the default, for independent errors of variance σ²/weight.
type CovarianceType struct {
	kind covarianceKind
	lags int
	ids  []int
}

type covarianceKind int

const (
	nonrobust covarianceKind = iota
	hc0
	hc1
	hc2
	hc3
	neweyWest
	clustered
)

var covarianceNames = [...]string{"nonrobust", "HC0", "HC1", "HC2", "HC3", "HAC", "cluster"}

// String returns the name that [Fit.CovType] has.
func (t CovarianceType) String() string { return covarianceNames[t.kind] }

// The covariances for independent errors of unknown, unequal variance. They
// differ in what they take for the variance of a row of residual e and leverage h.
var (
	HC0 = CovarianceType{kind: hc0} // e²
	HC1 = CovarianceType{kind: hc1} // e²·N/DFResid
	HC2 = CovarianceType{kind: hc2} // e²/(1−h)
	HC3 = CovarianceType{kind: hc3} // e²/(1−h)²
)

// NeweyWest also allows for correlation between observations up to lags apart,
// with Bartlett's weights and no small-sample factor. Dropped rows do not count
// towards the distance.
func NeweyWest(lags int) CovarianceType { return CovarianceType{kind: neweyWest, lags: lags} }

// Cluster allows for any correlation between rows of the same id. For G
// clusters it has the factor G/(G−1)·(N−1)/DFResid, and tests have G−1 degrees
// of freedom.
func Cluster(ids []int) CovarianceType { return CovarianceType{kind: clustered, ids: ids} }

// Covariance chooses the covariance behind standard errors, t, p, F and intervals.
func Covariance(t CovarianceType) Option {
	return Option{"Covariance", func(c *config) { c.covariance = t }}
}

// estimateNoise sets the noise of the solution and, if that is robust, F.
func (a *analysis) estimateNoise(f *Fit) error {
	n := &f.solution.noise
	*n = noise{sigma: math.Sqrt(a.rss / float64(f.DFResid)), df: f.DFResid}
	if f.CovType = covarianceNames[a.covariance.kind]; a.covariance.kind == nonrobust {
		return nil
	}
	if a.data == nil {
		return fmt.Errorf("%w: a robust covariance needs the residuals, which an accumulator does not keep", mat.ErrOption)
	}
	r := &sandwich{CovarianceType: a.covariance, e: a.basis.Weighted(f.Residuals), factor: 1}
	if err := r.prepare(f); err != nil || a.perfect || f.Rank == 0 {
		return err
	}
	if r.kind != hc2 && r.kind != hc3 && nearlyZero(r.e, 1e-12*math.Sqrt(a.rss)+1e-9*n.sigma) {
		n.blind = a.basis.Leverages(r.e).Blind
	}
	root := r.meat(a.basis, n)
	if root == nil {
		return fmt.Errorf("%w: a residual overflows; change the units of %q", mat.ErrNotFinite, f.Response)
	}
	n.meat = elements(root)
	for i := range n.meat {
		n.meat[i] *= math.Sqrt(r.factor)
	}
	n.floor = 1e-12 * max(math.Sqrt(a.rss), norm(n.meat))
	if f.DFModel > 0 {
		a.testRobustly(f)
	}
	return nil
}

// nearlyZero reports whether some residual is small enough for its row to have leverage 1.
func nearlyZero(residuals []float64, size float64) bool {
	return slices.ContainsFunc(residuals, func(e float64) bool { return math.Abs(e) <= size })
}

// A sandwich is a robust covariance in the making.
type sandwich struct {
	CovarianceType
	e        []float64 // the weighted residuals
	factor   float64   // of the meat
	cluster  []int     // of each row
	clusters int
}

// prepare checks the choice of covariance, notes it, and sets its factor and
// its degrees of freedom.
func (r *sandwich) prepare(f *Fit) error {
	switch r.kind {
	case neweyWest:
		if r.lags < 0 || int64(r.lags) >= f.N {
			return fmt.Errorf("%w: %s allow from 0 to %d lags, not %d", mat.ErrOption, count(f.N, "observation"), f.N-1, r.lags)
		}
		r.factor = 1 / float64(r.lags+1)
		f.note("Standard errors are robust to heteroscedasticity and autocorrelation (Newey-West, %s).", count(r.lags, "lag"))
	case clustered:
		if len(r.ids) != len(r.e) {
			return fmt.Errorf("%w: x has %d rows and the clusters have %d ids", mat.ErrShape, len(r.e), len(r.ids))
		}
		if r.cluster, r.clusters = numberClusters(r.ids, r.e); r.clusters < 2 {
			return fmt.Errorf("%w: all the observations are in one cluster, and there must be two", mat.ErrTooFewRows)
		}
		df := int64(r.clusters - 1)
		r.factor, f.solution.noise.df = float64(r.clusters)/float64(df)*float64(f.N-1)/float64(f.DFResid), df
		f.note("Standard errors are robust to correlation within %d clusters, and tests have %s of freedom.", r.clusters, count(df, "degree"))
	case hc1:
		r.factor = float64(f.N) / float64(f.DFResid)
		fallthrough
	default:
		f.note("Standard errors are robust to heteroscedasticity (%s).", f.CovType)
	}
	return nil
}

// meat returns a square root of the meat without its factor, and sets
// n.blind if it needs the leverages.
func (r *sandwich) meat(basis *solver.Basis, n *noise) *mat.Dense {
	switch r.kind {
	case neweyWest:
		return basis.SerialMeat(r.e, r.lags)
	case clustered:
		return basis.ClusterMeat(r.e, r.cluster, r.clusters)
	case hc2, hc3:
		l := basis.Leverages(r.e)
		n.blind = l.Blind
		for i, slack := range l.Slack {
			if r.kind == hc2 {
				slack = math.Sqrt(slack)
			}
			l.Residuals[i] /= slack // 0/0 leaves the row out
		}
		return basis.IndependentMeat(l.Residuals)
	}
	return basis.IndependentMeat(r.e)
}

// numberClusters numbers the ids from 0, in the rows that have a residual.
func numberClusters(ids []int, e []float64) (cluster []int, clusters int) {
	// Ids close to the least, as nearly all are, need no hashing. Both hold the number plus 1.
	least, near, far := slices.Min(ids), make([]int, len(ids)), map[int]int{}
	cluster = make([]int, len(ids))
	for i, id := range ids {
		switch offset := uint(id - least); {
		case math.IsNaN(e[i]):
		case offset < uint(len(near)):
			if near[offset] == 0 {
				clusters++
				near[offset] = clusters
			}
			cluster[i] = near[offset] - 1
		default:
			if cluster[i] = far[id] - 1; cluster[i] < 0 {
				cluster[i], far[id] = clusters, clusters+1
				clusters++
			}
		}
	}
	return cluster, clusters
}

// testRobustly sets F to the test that the fit has no part at right angles to
// the constant. Unlike a test of chosen coefficients, that is the same in
// whatever guise the model has its constant.
func (a *analysis) testRobustly(f *Fit) {
	ones, response := a.basis.Coordinates()
	mirror := make([]float64, f.Rank) // I − mirror·mirrorᵀ takes the ones to the first axis
	if f.HasConstant {
		ones[0] += math.Copysign(norm(ones), ones[0])
		asm.Axpy(math.Sqrt2/norm(ones), ones, mirror)
	}
	tested := mat.NewDense(f.DFModel, f.Rank, nil)
	for i := range f.DFModel {
		axis := i + f.Rank - f.DFModel
		for k, v := range mirror {
			tested.Set(i, k, -mirror[axis]*v)
		}
		tested.Set(i, axis, 1+tested.At(i, axis))
	}
	n := &f.solution.noise
	if f.F, f.FP = n.wald(tested, mat.MulVec(tested, response, mat.Threads(int(a.threads))), a.threads); math.IsNaN(f.F) {
		f.note("F is undefined: %s.", n.blindSpot())
	}
}
