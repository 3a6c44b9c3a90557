package line

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// zeros reports whether x holds only those and NaN, which its squares cannot tell.
func zeros(x []float64) bool { return fold.Largest(x) == 0 }

type points struct{ x, y []float64 }

var idlePoints scratch.Pool[points]

// setRescaled is the slow way, for bad values and extreme scales. It fits a copy of the
// complete points, in units that bring them near 1.
func (f *Fit) setRescaled(x, y []float64) error {
	p := idlePoints.Get()
	defer idlePoints.Put(p)
	if err := p.gather(x, y); err != nil {
		return err
	}
	xUnit, yUnit := normalize(p.x), normalize(p.y)
	g, outcome := guess{centre: p.x[0], intercept: p.y[0]}, unsettled // a level line is never far out
	for pass := 0; pass < 5 && outcome == unsettled; pass++ {
		g, outcome = f.refine(p.x, p.y, g, pass)
	}
	f.Slope, f.SlopeStdErr = math.Ldexp(f.Slope, yUnit-xUnit), math.Ldexp(f.SlopeStdErr, yUnit-xUnit)
	f.Intercept, f.InterceptStdErr = math.Ldexp(f.Intercept, yUnit), math.Ldexp(f.InterceptStdErr, yUnit)
	f.MeanX, f.MeanXRest = math.Ldexp(f.MeanX, xUnit), math.Ldexp(f.MeanXRest, xUnit)
	f.MeanY, f.Sigma = math.Ldexp(f.MeanY, yUnit), math.Ldexp(f.Sigma, yUnit)
	if math.IsInf(f.Slope, 0) || math.IsInf(f.Intercept, 0) {
		return fmt.Errorf("%w: a coefficient of the line overflows; change the units of x or y", mat.ErrNotFinite)
	}
	return nil
}

func (p *points) gather(x, y []float64) error {
	p.x, p.y = scratch.Aligned(p.x, len(x))[:0], scratch.Aligned(p.y, len(y))[:0]
	for i, v := range y {
		switch {
		case math.IsInf(x[i], 0):
			return &mat.ValueError{Input: "x", Row: i, Column: -1, Value: x[i]}
		case math.IsInf(v, 0):
			return &mat.ValueError{Input: "y", Row: i, Column: -1, Value: v}
		case !math.IsNaN(x[i]) && !math.IsNaN(v):
			p.x, p.y = append(p.x, x[i]), append(p.y, v)
		}
	}
	if len(p.x) == 0 {
		return fmt.Errorf("%w: 0 of %d are complete, and at least 1 must be", mat.ErrTooFewRows, len(x))
	}
	return nil
}

// normalize divides x by the power of two that brings it near 1, and returns the exponent.
func normalize(x []float64) int {
	_, unit := math.Frexp(fold.Largest(x))
	fold.Rescale(x, -unit)
	return unit
}
