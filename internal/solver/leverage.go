package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// Orthogonal is the cosine below which two directions of the basis count as
// being at right angles. Rounding leaves less than 1e-12.
const Orthogonal = 1e-10

// Leverages are the diagonal of the hat matrix H = ZZᵀ.
type Leverages struct {
	Hat   []float64 // NaN for a row that is no observation
	Slack []float64 // 1 − Hat without cancellation; 0 for a row that the fit must pass through
	Blind []float64 // the rows of Z that have no slack, end to end

	// Residuals are those given, but keep their digits when divided by the slack.
	Residuals []float64
}

// Leverages takes the [Basis.Weighted] residuals.
func (b *Basis) Leverages(e []float64) *Leverages {
	l := &Leverages{Hat: make([]float64, len(e)), Slack: make([]float64, len(e)), Residuals: make([]float64, len(e))}
	b.sum(0, func(z *fold.Tile, first int, _ []float64) {
		hat := l.Hat[first:][:z.Rows]
		copy(l.Residuals[first:], e[first:][:z.Rows])
		asm.Axpy(0, e[first:][:z.Rows], hat) // NaN where e is
		for k := range z.Cols {
			for i, v := range z.Column(k)[:len(hat)] {
				hat[i] += v * v
			}
		}
		for i, h := range hat {
			l.Slack[first+i] = 1 - h
		}
	})
	var high []int // about as many as the rank at most, which is the sum of the leverages
	for i, slack := range l.Slack {
		if slack < 1e-3 {
			high = append(high, i)
		}
	}
	if high != nil {
		b.sharpen(l, high)
	}
	return l
}

// sharpen finds the slack and the residual of some rows from the other rows.
// Since H² = H and He = 0, sums over k ≠ i give
//
//	Hᵢᵢ·(1 − Hᵢᵢ) = Σ Hₖᵢ²,   Hᵢᵢ·eᵢ = −Σ Hₖᵢ·eₖ.
func (b *Basis) sharpen(l *Leverages, high []int) {
	_, rank := b.Dims()
	e, chosen := l.Residuals, mat.NewDense(len(high), rank, nil)
	for k, i := range high {
		b.each(i, i+1, func(z *fold.Tile, _ int) { chosen.Slice(k, k+1, 0, rank).Copy(z.Matrix()) })
	}
	rows, _, _ := chosen.Raw()
	sums := b.sum(2*len(high), func(z *fold.Tile, first int, sums []float64) {
		var room, residuals [fold.MaxTileRows]float64
		column, known := room[:z.Rows], zeroGaps(residuals[:z.Rows], e[first:])
		for k, i := range high {
			clear(column)
			asm.Product(z.Rows, 1, rank, 1, z.Data, z.Stride, rows[k*rank:], 0, column, 0)
			if first <= i && i < first+z.Rows {
				column[i-first] = 0
			}
			sums[2*k] += asm.Dot(column, column)
			sums[2*k+1] += asm.Dot(column, known)
		}
	})
	for k, i := range high {
		l.Slack[i], e[i] = sums[2*k]/l.Hat[i], -sums[2*k+1]/l.Hat[i]
		if l.Slack[i] < Orthogonal*Orthogonal {
			l.Slack[i], e[i] = 0, 0
			l.Blind = append(l.Blind, rows[k*rank:][:rank]...)
		}
		l.Hat[i] = 1 - l.Slack[i]
	}
}

// zeroGaps fills dst from src, with 0 for NaN.
func zeroGaps(dst, src []float64) []float64 {
	for i := range dst {
		if dst[i] = src[i]; math.IsNaN(src[i]) {
			dst[i] = 0
		}
	}
	return dst
}
