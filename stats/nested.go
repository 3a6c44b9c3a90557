package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/mat"
)

// ErrNotNested is the cause of failure when two fits cannot be compared.
var ErrNotNested = errors.New("models are not nested")

// Compare is the F test of a model against a larger one that contains it. It
// returns [ErrNotNested] for fits of different rows, responses or weights, and
// where the fits show that small is no special case of large. Under a robust
// covariance, use [Fit.Test].
func Compare(small, large *Fit) (FTest, error) {
	for _, f := range []*Fit{small, large} {
		if f.CovType != infer.KindNames[infer.Nonrobust] {
			return FTest{}, fmt.Errorf("%w: Compare cannot heed the covariance %q; use the larger fit's Test", mat.ErrOption, f.CovType)
		}
	}
	if cause := differenceInData(small, large); cause != "" {
		return FTest{}, fmt.Errorf("%w: the fits have different %s", ErrNotNested, cause)
	}
	t := FTest{DF: large.Rank - small.Rank, DFResid: large.DFResid}
	gain := large.solution.Gain(&small.solution)
	slack := 1e-4 + 1e-9*(gain+float64(large.DFResid))
	overlap, known := overlapOfResiduals(small, large)
	switch {
	case t.DF <= 0:
		return FTest{}, fmt.Errorf("%w: the first has rank %d, and must be smaller than the second, of rank %d", ErrNotNested, small.Rank, large.Rank)
	case small.HasConstant && !large.HasConstant:
		return FTest{}, fmt.Errorf("%w: only the smaller has a constant", ErrNotNested)
	case math.IsNaN(gain):
		return t.undefined(large.explain(infer.NoNoise)), nil
	case gain < -slack || math.Abs(overlap) > slack:
		return FTest{}, fmt.Errorf("%w: the smaller explains something that the larger does not", ErrNotNested)
	}
	if !known {
		t.Notes = append(t.Notes, "The test assumes that the larger model contains the smaller, which weighted fits and those without residuals cannot confirm.")
	}
	t.F = max(gain, 0) / float64(t.DF)
	t.P = dist.FTail(t.F, float64(t.DF), float64(t.DFResid))
	return t, nil
}

// differenceInData names what two fits do not share, if anything.
func differenceInData(a, b *Fit) string {
	if a.N != b.N {
		return fmt.Sprintf("rows: %d and %d observations", a.N, b.N)
	}
	for i := 0; i < len(a.Residuals) && len(a.Residuals) == len(b.Residuals); i++ {
		ea, eb, fa, fb := a.Residuals[i], b.Residuals[i], a.Fitted[i], b.Fitted[i]
		if a.uses(i) != b.uses(i) {
			return fmt.Sprintf("rows: only one has row %d", i)
		}
		if a.uses(i) && math.Abs((fa+ea)-(fb+eb)) > 1e-15*(math.Abs(fa)+math.Abs(ea)+math.Abs(fb)+math.Abs(eb)) {
			return fmt.Sprintf("responses in row %d", i)
		}
	}
	switch weights, observations := a.solution.Differs(&b.solution); {
	case weights:
		return "weights"
	case observations:
		return "rows, responses or weights"
	}
	return ""
}

// uses reports whether a row was an observation.
func (f *Fit) uses(row int) bool {
	_, weightless := slices.BinarySearch(f.weightless, row)
	return !weightless && !math.IsNaN(f.Residuals[row])
}

// overlapOfResiduals returns the product of the larger fit's residuals with the
// change in the fitted values, over σ². It is 0 if the models are nested. It
// cannot always be known, since a fit keeps no weights.
func overlapOfResiduals(small, large *Fit) (sum float64, known bool) {
	if large.Sigma == 0 { // its residuals are only rounding
		return 0, true
	}
	if large.Weighted || len(small.Residuals) != len(large.Residuals) || large.Residuals == nil {
		return 0, false
	}
	for i, e := range large.Residuals {
		if term := e / large.Sigma * ((small.Residuals[i] - e) / large.Sigma); !math.IsNaN(term) {
			sum += term
		}
	}
	return sum, true
}
