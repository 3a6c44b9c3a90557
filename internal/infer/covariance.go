package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A covariance is that of Zᵀy: σ²·I, or meatᵀ·meat if it is robust. Its matrices
// are rows of coordinates, end to end.
type covariance struct {
	sigma float64 // 0 for a perfect fit
	df    int64   // for t and F
	meat  []float64

	// What rounding may leave along a unit direction that should have nothing: of the
	// meat or, in a perfect fit, of Zᵀy. It is 0 if that is not known.
	floor float64

	// The directions that one row or one cluster determines alone. Their residuals are
	// 0 whatever the errors were, so a sandwich says nothing of their variance.
	lone []float64
}

// root returns a square root of the covariance of some combinations.
func (c *covariance) root(coordinates *mat.Dense, threads parallel.Limit) *mat.Dense {
	if c.meat != nil {
		return along(coordinates, c.meat, threads)
	}
	root := coordinates.Clone()
	data, _, _ := root.Raw()
	for i := range data {
		data[i] *= c.sigma
	}
	return root
}

// stdErrs sets the standard error of some combinations, given the lengths of their coordinates.
func (c *covariance) stdErrs(dst []float64, coordinates *mat.Dense, lengths []float64, threads parallel.Limit) {
	if c.meat == nil {
		for i, length := range lengths {
			dst[i] = c.sigma * length
		}
		return
	}
	coordinates = coordinates.Clone()
	lone := rowNorms(make([]float64, len(dst)), along(coordinates, c.lone, threads))
	for i, se := range rowNorms(dst, along(coordinates, c.meat, threads)) {
		dst[i] = c.known(se, lengths[i], lone[i])
	}
}

// known returns a robust standard error, or NaN if the data cannot give it. The
// combination has coordinates of the given length, and so much of that is lone.
func (c *covariance) known(se, length, lone float64) float64 {
	if lone > orthogonal*length || se < c.floor*length {
		return math.NaN()
	}
	return se
}

// resolves reports whether a perfect fit clearly misses a target, by so much for each
// unit of length in the coordinates.
func (c *covariance) resolves(miss float64) bool { return c.floor > 0 && math.Abs(miss) > c.floor }

// wald is Wald's test that some combinations, whose coordinates are close to
// orthonormal, miss their targets by chance. It gives NaN if their covariance is
// singular or unknown, or if a perfect fit meets the targets.
func (c *covariance) wald(coordinates *mat.Dense, misses []float64, threads parallel.Limit) (f, p float64) {
	if c.sigma == 0 && c.resolves(norm(misses)) {
		return math.Inf(1), 0
	}
	if !(c.sigma > 0) || norm(elements(along(coordinates, c.lone, threads))) > orthogonal {
		return math.NaN(), math.NaN()
	}
	root := triangle(fold.Matrix{Dense: c.root(coordinates, threads).T()}, threads)
	if root == nil {
		return math.NaN(), math.NaN()
	}
	inverse, err := solver.Invert(root, threads)
	if err != nil || !(norm(elements(inverse))*c.floor < 1) {
		return math.NaN(), math.NaN()
	}
	size, q := norm(mat.MulVec(inverse.T(), misses, mat.Threads(int(threads)))), float64(len(misses))
	f = size * size / q
	return f, dist.FTail(f, q, float64(c.df))
}

// A Cause is why a test or a standard error is undefined.
type Cause int

// The causes.
const (
	NoNoise    Cause = iota // the fit is perfect, or has no degree of freedom
	Lone                    // it rests on one row or one cluster alone
	Singular                // the robust covariance is singular
	Correlated              // the estimates are too closely correlated to tell restrictions apart
)

// Cause says why the covariance fails along some direction, if it does.
func (s *Solution) Cause() Cause {
	switch c := &s.covariance; {
	case !(c.sigma > 0):
		return NoNoise
	case c.lone != nil:
		return Lone
	}
	return Singular
}
