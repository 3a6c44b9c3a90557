package solver

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A smallTile is a few rows by columns: too few to repay the setting up of a fold.
type smallTile [smallCols][smallRows]float64

const smallRows, smallCols = 4, 32

var idleReductions scratch.Pool[Reduction]

// Extend adds rows lo to hi−1 of p, which has one response and no value that
// Reduce would refuse. It uses one thread.
func (r *Reduction) Extend(p *Problem, lo, hi int) {
	if hi-lo <= 4*smallRows && r.Cols <= smallCols {
		var h smallTile
		for lo < hi && r.take(&h, p, lo, min(lo+smallRows, hi)) {
			r.reflect(&h)
			lo += smallRows
		}
	}
	if lo >= hi {
		return
	}
	rows := p.Rows(lo, hi)
	rows.Threads = 1
	part := idleReductions.Get()
	defer idleReductions.Put(part)
	if err := part.Reduce(&rows); err != nil {
		panic(err) // the caller has checked the values
	}
	r.Merge(part, 1)
}

// take loads rows lo to hi−1 into h and counts them, unless they call for
// another shift or scale than r has.
func (r *Reduction) take(h *smallTile, p *Problem, lo, hi int) (suited bool) {
	if r.N == 0 {
		return false
	}
	x, rowStride, colStride := p.X.Raw()
	y, yStride, _ := p.Y.Raw()
	clear(h[:r.Cols])
	n, last, logWeights := 0, r.Cols-1, 0.0
	for i := lo; i < hi; i++ {
		root := 1.0
		if p.Weights != nil {
			root = math.Sqrt(p.Weights[i])
		}
		h[0][n], suited = fold.Ldexp(root, -r.Exponent(0)), root > 0
		for j := 1; j <= last; j++ {
			v := y[i*yStride]
			if j < last {
				v = x[i*rowStride+(j-1)*colStride]
			}
			v -= r.Shift[j]
			scaled := v
			if r.Exp != nil {
				scaled = fold.Ldexp(v, -r.Unit(j))
			}
			h[j][n] = scaled * h[0][n]
			if size := math.Abs(h[j][n]); v != 0 && (size == 0 || !fold.Moderate(size)) {
				suited = false
			}
		}
		switch {
		case suited && h[0][n] <= 4*math.Abs(r.Data[0]): // a heavier row should set the shift
			if n++; root != 1 {
				logWeights += 2 * math.Log(root)
			}
		case p.Usable(i):
			return false
		default:
			for j := range r.Cols {
				h[j][n] = 0
			}
		}
	}
	r.N, r.Weighted, r.LogWeights = r.N+int64(n), r.Weighted || logWeights != 0, r.LogWeights+logWeights
	return true
}

// reflect folds h into the triangle, with the reflectors of package fold.
func (r *Reduction) reflect(h *smallTile) {
	r.Grow(r.Cols)
	for k := range r.Cols {
		v0, v1, v2, v3 := h[k][0], h[k][1], h[k][2], h[k][3]
		squares := (v0*v0 + v1*v1) + (v2*v2 + v3*v3)
		if squares < fold.Negligible*fold.Negligible {
			continue
		}
		row := r.Row(k)
		norm, head, beta := fold.Reflector(row[k], squares)
		row[k] = norm
		for j := k + 1; j < len(row); j++ {
			a := &h[j]
			w := beta * ((v0*a[0] + v1*a[1]) + (v2*a[2] + v3*a[3]) + head*row[j])
			row[j] -= head * w
			a[0], a[1], a[2], a[3] = a[0]-w*v0, a[1]-w*v1, a[2]-w*v2, a[3]-w*v3
		}
	}
}
