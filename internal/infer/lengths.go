package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// orthogonal is the cosine below which two sets of coordinates count as being at
// right angles. Rounding leaves less than 1e-12.
const orthogonal = 1e-10

// norm returns the Euclidean norm without overflow.
func norm(x []float64) float64 {
	if squares := asm.Dot(x, x); squares > 0 && fold.Moderate(squares) {
		return math.Sqrt(squares)
	}
	exp := fold.Exponent(fold.Largest(x))
	return fold.Ldexp(math.Sqrt(asm.Moments(x, fold.Ldexp(1, -exp))[1]), exp)
}

// rowNorms sets dst to the norm of each row of a, and returns it.
func rowNorms(dst []float64, a *mat.Dense) []float64 {
	_, cols := a.Dims()
	data, rowStride, colStride := a.Raw()
	clear(dst)
	for k := range cols {
		for i := range dst {
			v := data[i*rowStride+k*colStride]
			dst[i] += v * v
		}
	}
	for i, squares := range dst {
		dst[i] = math.Sqrt(squares)
		if squares == 0 || !fold.Moderate(squares) {
			dst[i] = norm(a.Row(i))
		}
	}
	return dst
}

// along returns the products of each row of coordinates with each of some vectors,
// which lie end to end.
func along(coordinates *mat.Dense, vectors []float64, threads parallel.Limit) *mat.Dense {
	_, rank := coordinates.Dims()
	return mat.Mul(coordinates, mat.NewDenseColMajor(rank, len(vectors)/max(rank, 1), vectors), mat.Threads(int(threads)))
}

// elements returns a copy of a's elements, row by row.
func elements(a *mat.Dense) []float64 {
	data, _, _ := a.Clone().Raw()
	return data
}

// triangle returns the R of some rows, or nil if one is not finite.
func triangle(src fold.Source, threads parallel.Limit) *mat.Dense {
	_, cols := src.Dims()
	t := fold.NewTriangle(cols)
	defer t.Release()
	if !t.Fold(src, threads) {
		return nil
	}
	return t.R()
}
