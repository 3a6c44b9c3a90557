package stats

import (
	"math"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// noise is the covariance of a fit's coordinates in the orthonormal basis: σ²·I,
// or meatᵀ·meat if it is robust. The matrices are rows of coordinates, end to end.
type noise struct {
	sigma float64
	df    int64 // for t and F
	meat  []float64
	floor float64   // what rounding may leave of the meat along a direction that has none
	blind []float64 // the rows of leverage 1, whose residuals say nothing of their noise
}

// along returns the products of each row of coordinates with each of the vectors.
func along(coordinates *mat.Dense, vectors []float64, threads parallel.Limit) *mat.Dense {
	_, rank := coordinates.Dims()
	return mat.Mul(coordinates, mat.NewDenseColMajor(rank, len(vectors)/max(rank, 1), vectors), mat.Threads(int(threads)))
}

// spread returns a square root of the covariance of some combinations.
func (n *noise) spread(coordinates *mat.Dense, threads parallel.Limit) *mat.Dense {
	if n.meat != nil {
		return along(coordinates, n.meat, threads)
	}
	root := coordinates.Clone()
	data, _, _ := root.Raw()
	for i := range data {
		data[i] *= n.sigma
	}
	return root
}

// stdErrs returns the standard error of each of some combinations.
func (n *noise) stdErrs(coordinates *mat.Dense, threads parallel.Limit) []float64 {
	se, spread, blind := rowNorms(coordinates), []float64(nil), []float64(nil)
	if n.meat != nil {
		spread, blind = rowNorms(along(coordinates, n.meat, threads)), rowNorms(along(coordinates, n.blind, threads))
	}
	for i, size := range se {
		if se[i] = n.sigma * size; n.meat != nil {
			se[i] = n.vet(spread[i], size, blind[i])
		}
	}
	return se
}

// vet returns a robust standard error if it is known. The combination has
// coordinates of the given size, and so much of that along the blind rows.
func (n *noise) vet(se, size, blind float64) float64 {
	if blind > solver.Orthogonal*size || se < n.floor*size {
		return math.NaN()
	}
	return se
}

// blindSpot says why the noise is unknown along some direction.
func (n *noise) blindSpot() string {
	if n.blind != nil {
		return "a row of leverage 1 has no residual to show its noise"
	}
	return "the robust covariance is singular, from too few clusters or a group of rows that is fitted exactly"
}

// wald tests that some combinations, whose coordinates are close to orthonormal,
// miss their targets by chance. It gives NaN if their covariance is singular.
func (n *noise) wald(coordinates *mat.Dense, misses []float64, threads parallel.Limit) (f, p float64) {
	q := float64(len(misses))
	if norm(elements(along(coordinates, n.blind, threads))) > solver.Orthogonal {
		return math.NaN(), math.NaN()
	}
	root := solver.Triangle(fold.Matrix{Dense: n.spread(coordinates, threads).T()}, threads)
	if root == nil {
		return math.NaN(), math.NaN()
	}
	inverse, err := solver.Invert(root, threads)
	if err != nil || !(norm(elements(inverse))*n.floor < 1) {
		return math.NaN(), math.NaN()
	}
	size := norm(mat.MulVec(inverse.T(), misses, mat.Threads(int(threads))))
	f = size * size / q
	return f, dist.FTail(f, q, float64(n.df))
}

func rowNorms(a *mat.Dense) []float64 {
	rows, cols := a.Dims()
	data, rowStride, colStride := a.Raw()
	if colStride != 1 {
		data, rowStride = elements(a), cols
	}
	norms := make([]float64, rows)
	for i := 0; i < rows && cols > 0; i++ {
		norms[i] = norm(data[i*rowStride:][:cols])
	}
	return norms
}
