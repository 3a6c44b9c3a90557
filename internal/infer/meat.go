package infer

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// The meat of a sandwich is SᵀS, for rows S made of the scores eᵢ·zᵢ of the weighted
// residuals. The functions here reduce those rows, and so return a square root of the
// meat, or nil if a residual is infinite.

// scores is the fold.Source of |eᵢ|·zᵢ. The sign of a row changes no triangle.
type scores struct {
	*solver.Orthonormal
	e []float64
}

func (s scores) Load(tile *fold.Tile, first int) int {
	return s.LoadTimes(tile, first, s.e[first:][:tile.Rows])
}

// scoreMeat returns the triangle of the scores. Z is orthonormal, so their Gram matrix
// is nearly always safe, unless some direction is known to rest on a lone row.
func scoreMeat(s scores, lone bool, threads parallel.Limit) *mat.Dense {
	if rows, cols := s.Dims(); !lone && rows >= 8*cols {
		t := fold.NewTriangle(cols)
		defer t.Release()
		if t.CholeskyQR(s, fold.SafeMagnification, threads) {
			return t.R()
		}
	}
	return triangle(s, threads)
}

// clusterMeat folds the sums of the scores in each cluster.
func (r *Regression) clusterMeat(z *solver.Orthonormal, e []float64, groups *clusters) *mat.Dense {
	_, rank := z.Dims()
	sums := z.Sum(groups.count*rank, func(tile *fold.Tile, first int, sums []float64) {
		data, stride := tile.Data, tile.Stride
		for i, group := range groups.of[first:][:tile.Rows] {
			if group < 0 {
				continue
			}
			sum, v := sums[group*rank:][:rank], e[first+i]
			for k := range sum {
				sum[k] += v * data[k*stride+i]
			}
		}
	})
	return triangle(fold.Matrix{Dense: mat.NewDense(groups.count, rank, sums)}, r.model.Data().Threads)
}

// serialMeat folds the sums of the scores in every window of lags+1 successive
// observations, those that hang over the ends included. Two observations d
// apart share lags+1−d windows, which is lags+1 times Bartlett's weight.
func serialMeat(z *solver.Orthonormal, e []float64, lags int) *mat.Dense {
	if lo, hi := asm.Extremes(e); math.IsInf(hi-lo, 0) {
		return nil
	}
	_, rank := z.Dims()
	_, workers := z.Leaves()
	stretches := cutStretches(e, lags, max(1<<14, 4*min(lags, math.MaxInt/8)))
	return parallel.Reduce(len(stretches), workers, func(i int) *fold.Triangle {
		t, s := fold.NewTriangle(rank), stretches[i]
		w := window{make([]float64, (lags+1)*rank), make([]float64, rank), lags + 1, 0, s.overlap}
		z.Each(s.from, s.to, func(tile *fold.Tile, first int) {
			w.slide(tile.Matrix(), e[first:][:tile.Rows])
			t.Fold(fold.Matrix{Dense: tile.Matrix()}, 1)
		})
		if s.to == len(e) && lags > 0 {
			past := mat.NewDense(lags, rank, nil)
			w.slide(past, make([]float64, lags))
			t.Fold(fold.Matrix{Dense: past}, 1)
		}
		return t
	}, func(left, right *fold.Triangle) *fold.Triangle {
		left.Merge(right, 1)
		right.Release()
		return left
	}).R()
}

// A stretch is a range of rows. Its first overlap observations belong to the
// stretch before, and serve only to fill the window.
type stretch struct{ from, to, overlap int }

// cutStretches gives each stretch size observations of its own.
func cutStretches(e []float64, lags, size int) []stretch {
	stretches, left, from := []stretch{{0, len(e), 0}}, size, 0
	for i, v := range e {
		if math.IsNaN(v) {
			continue
		}
		if left == lags {
			from = i
		}
		if left == 0 {
			stretches[len(stretches)-1].to = i
			stretches, left = append(stretches, stretch{from, len(e), lags}), size
		}
		left--
	}
	return stretches
}

// A window is the sum of the last few scores.
type window struct {
	ring, sums     []float64
	length, oldest int
	filling        int // observations still to come before a sum counts
}

// slide replaces each row of z by the window that ends at its score.
func (w *window) slide(z *mat.Dense, e []float64) {
	data, rowStride, colStride := z.Raw()
	sums := w.sums
	for i, v := range e {
		if math.IsNaN(v) {
			continue
		}
		row, leaving, shown := data[i*rowStride:], w.ring[w.oldest*len(sums):][:len(sums)], 1.0
		if w.filling > 0 {
			w.filling, shown = w.filling-1, 0
		}
		for k := range sums {
			score := float64(v * row[k*colStride]) // rounded alike as it comes and as it goes
			sums[k] += score - leaving[k]
			leaving[k], row[k*colStride] = score, shown*sums[k]
		}
		w.oldest++
		if w.oldest == w.length {
			w.oldest = 0
		}
	}
}
