package pairwise

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// values returns column j as one slice, which is only to be read.
func (s *job) values(j int) []float64 {
	if data, rowStride, colStride := s.x.Raw(); rowStride == 1 {
		return data[j*colStride:][:s.rows]
	}
	c := &s.columns[j]
	c.once.Do(func() { c.values = s.x.Col(j) })
	return c.values
}

// A reader holds the rows of one pair.
type reader struct {
	list asm.RowList
	x, y []float64
}

// correlate reads columns i and j again.
func (r *reader) correlate(s *job, i, j int) float64 {
	r.list.Reset(1)
	for t := range s.tiles {
		r.list.Add(&s.columns[i].present[t], &s.columns[j].present[t], true, t)
	}
	rows := r.list.Starts()
	r.x, r.y = gather(r.x, s.values(i), rows), gather(r.y, s.values(j), rows)
	norms := centre(r.x) * centre(r.y)
	return asm.Dot(r.x, r.y) / norms
}

func gather(old, x []float64, rows []int) []float64 {
	picked := scratch.Aligned(old, len(rows))
	for k, i := range rows {
		picked[k] = x[i]
	}
	return picked
}

// centre scales x and takes away its mean. It returns the norm, or NaN if x is constant.
func centre(x []float64) float64 {
	fold.Rescale(x, -fold.Exponent(fold.Largest(x)))
	norms := verdict.Norms{Data: math.Sqrt(asm.Dot(x, x))}
	for range 2 { // the second time for the rounding of the first mean
		mean := asm.Moments(x, 1)[0] / float64(len(x))
		for lo := 0; lo < len(x); lo += len(ones) {
			part := x[lo:min(lo+len(ones), len(x))]
			asm.Axpy(-mean, ones[:len(part)], part)
		}
	}
	norms.Centred = math.Sqrt(asm.Dot(x, x))
	if norms.Constant() {
		return math.NaN()
	}
	return norms.Centred
}
