package stats

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/mat"
)

// A CovarianceType is a way to estimate the covariance of the coefficients. The
// zero value is the default, for independent errors of variance σ²/weight.
type CovarianceType struct{ sandwich infer.Sandwich }

// String returns the name that [Fit.CovType] has.
func (t CovarianceType) String() string { return infer.KindNames[t.sandwich.Kind] }

// The covariances for independent errors of unknown, unequal variance. They
// differ in what they take for the variance of a row of residual e and leverage h.
var (
	HC0 = CovarianceType{infer.Sandwich{Kind: infer.HC0}} // e²
	HC1 = CovarianceType{infer.Sandwich{Kind: infer.HC1}} // e²·N/DFResid
	HC2 = CovarianceType{infer.Sandwich{Kind: infer.HC2}} // e²/(1−h)
	HC3 = CovarianceType{infer.Sandwich{Kind: infer.HC3}} // e²/(1−h)²
)

// NeweyWest also allows for correlation between observations up to lags apart,
// with Bartlett's weights and no small-sample factor. Dropped rows do not count
// towards the distance.
func NeweyWest(lags int) CovarianceType {
	return CovarianceType{infer.Sandwich{Kind: infer.NeweyWest, Lags: lags}}
}

// Cluster allows for any correlation between rows of the same id. For G
// clusters it has the factor G/(G−1)·(N−1)/DFResid, and tests have G−1 degrees
// of freedom. What rests on one cluster alone, as the effect of a dummy within it
// does, has no standard error.
func Cluster(ids []int) CovarianceType {
	return CovarianceType{infer.Sandwich{Kind: infer.Clustered, IDs: ids}}
}

// Covariance chooses the covariance behind standard errors, t, p, F and intervals.
func Covariance(t CovarianceType) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Covariance = t.sandwich; return option.Covariance })
}

// useCovariance gives the fit the covariance that was asked for, and its F. It returns
// why a robust standard error would be missing.
func (c *call) useCovariance(f *Fit, r *infer.Regression) (cause string, err error) {
	s := c.Covariance
	switch f.CovType = infer.KindNames[s.Kind]; {
	case s.Kind == infer.Nonrobust:
		return "", nil
	case s.Kind == infer.NeweyWest && (s.Lags < 0 || int64(s.Lags) >= f.N):
		return "", fmt.Errorf("%w: %s allow from 0 to %d lags, not %d", mat.ErrOption, plain.Count(f.N, "observation"), f.N-1, s.Lags)
	case s.Kind == infer.Clustered && len(s.IDs) != len(f.Residuals):
		return "", fmt.Errorf("%w: x has %d rows and the clusters have %d ids", mat.ErrShape, len(f.Residuals), len(s.IDs))
	}
	lone, err := r.UseSandwich(s)
	switch {
	case err == infer.ErrOneCluster:
		return "", fmt.Errorf("%w: %v", mat.ErrTooFewRows, err)
	case err != nil:
		return "", fmt.Errorf("%w: %v; change the units of %q", mat.ErrNotFinite, err, f.Response)
	case s.Kind == infer.NeweyWest:
		f.note("Standard errors are robust to heteroscedasticity and autocorrelation (Newey-West, %s).", plain.Count(s.Lags, "lag"))
	case s.Kind == infer.Clustered:
		f.note("Standard errors are robust to correlation within %d clusters, and tests have %s of freedom.", f.solution.DF()+1, plain.Count(f.solution.DF(), "degree"))
	default:
		f.note("Standard errors are robust to heteroscedasticity (%s).", f.CovType)
	}
	if f.solution.Cause() == infer.NoNoise {
		return "", nil
	}
	cause = f.explain(f.solution.Cause())
	if lone != nil && s.Kind == infer.Clustered {
		cause += " (" + c.clusters(lone) + ")"
	} else if lone != nil {
		cause += " (" + c.rows(lone) + ")"
	}
	if f.DFModel > 0 {
		f.F, f.FP = r.RobustF()
		if math.IsNaN(f.F) {
			f.note("F is undefined: %s.", cause)
		}
	}
	return cause, nil
}

// explain puts in words why a test or a standard error is undefined.
func (f *Fit) explain(cause infer.Cause) string {
	switch {
	case cause == infer.NoNoise:
		return "the fit is perfect, and leaves no noise to compare with"
	case cause == infer.Correlated:
		return "the estimates are too closely correlated to tell the restrictions apart"
	case cause == infer.Singular:
		return "the robust covariance is singular, from too few clusters or a group of rows that is fitted exactly"
	case f.CovType == infer.KindNames[infer.Clustered]:
		return "a row of leverage 1, or an effect within one cluster, has no residual to show its noise"
	}
	return "a row of leverage 1 has no residual to show its noise"
}
