package infer

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// leverages are the diagonal h of the hat matrix H = ZZᵀ.
type leverages struct {
	hat        []float64 // NaN for a row that is no observation
	complement []float64 // 1 − h, without cancellation
	residuals  []float64 // weighted, with the digits to be divided by 1 − h

	loneRows []int     // of leverage 1, through which the fit must pass
	lone     []float64 // their rows of Z, end to end
}

// newLeverages takes the weighted residuals.
func newLeverages(z *solver.Orthonormal, e []float64) *leverages {
	l := &leverages{hat: make([]float64, len(e)), complement: make([]float64, len(e)), residuals: slices.Clone(e)}
	z.Sum(0, func(tile *fold.Tile, first int, _ []float64) {
		hat := l.hat[first:][:tile.Rows]
		asm.Axpy(0, e[first:][:tile.Rows], hat) // NaN where e is
		addRowSquares(hat, tile)
		for i, h := range hat {
			l.complement[first+i] = 1 - h
		}
	})
	var high []int // about as many as the rank at most, which is the sum of the leverages
	for i, complement := range l.complement {
		if complement < 1e-3 {
			high = append(high, i)
		}
	}
	if high != nil {
		l.recompute(z, high)
	}
	return l
}

// addRowSquares adds the sum of squares of each row of a tile to sums.
func addRowSquares(sums []float64, tile *fold.Tile) {
	var sizes [fold.MaxTileRows]float64
	asm.Measure(tile.Rows, tile.Cols, tile.Data, tile.Stride, sizes[:], sums)
}

// recompute finds 1 − h and the residual of some rows from the other rows.
// Since H² = H and He = 0, sums over k ≠ i give
//
//	Hᵢᵢ·(1 − Hᵢᵢ) = Σ Hₖᵢ²,   Hᵢᵢ·eᵢ = −Σ Hₖᵢ·eₖ.
func (l *leverages) recompute(z *solver.Orthonormal, high []int) {
	_, rank := z.Dims()
	e, chosen := l.residuals, mat.NewDense(len(high), rank, nil)
	for k, i := range high {
		z.Each(i, i+1, func(tile *fold.Tile, _ int) { chosen.Slice(k, k+1, 0, rank).Copy(tile.Matrix()) })
	}
	rows, _, _ := chosen.Raw()
	sums := z.Sum(2*len(high), func(tile *fold.Tile, first int, sums []float64) {
		var room, residuals [fold.MaxTileRows]float64
		column, known := room[:tile.Rows], zeroGaps(residuals[:tile.Rows], e[first:])
		for k, i := range high {
			clear(column)
			asm.Product(tile.Rows, 1, rank, 1, tile.Data, tile.Stride, rows[k*rank:], 0, column, 0)
			if first <= i && i < first+tile.Rows {
				column[i-first] = 0
			}
			sums[2*k] += asm.Dot(column, column)
			sums[2*k+1] += asm.Dot(column, known)
		}
	})
	for k, i := range high {
		l.complement[i], e[i] = sums[2*k]/l.hat[i], -sums[2*k+1]/l.hat[i]
		if l.complement[i] < orthogonal*orthogonal {
			l.complement[i], e[i] = 0, 0
			l.loneRows, l.lone = append(l.loneRows, i), append(l.lone, rows[k*rank:][:rank]...)
		}
		l.hat[i] = 1 - l.complement[i]
	}
}

// zeroGaps fills dst from src, with 0 for NaN.
func zeroGaps(dst, src []float64) []float64 {
	for i := range dst {
		dst[i] = src[i]
		if math.IsNaN(src[i]) {
			dst[i] = 0
		}
	}
	return dst
}

// inflated divides the residuals by √(1 − h) for HC2, or by 1 − h for HC3, and returns them.
func (l *leverages) inflated(kind Kind) []float64 {
	for i, complement := range l.complement {
		if kind == HC2 {
			complement = math.Sqrt(complement)
		}
		l.residuals[i] /= complement // 0/0 leaves the row out
	}
	return l.residuals
}
