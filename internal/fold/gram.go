package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// Gram returns AᵀA for the rows of src, in half the flops of a fold. It scales
// nothing: NaN, Inf and overflow show on the diagonal.
func Gram(src Source, threads parallel.Limit) *gram.Matrix { return gram.Sum(gramSource{src}, threads) }

type gramSource struct{ Source }

func (s gramSource) AddTiles(g *gram.Matrix, first int, tiles parallel.Split) {
	l := idleLinks.Get()
	defer idleLinks.Put(l)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		l.Resize(hi-lo, g.Cols)
		g.N += int64(s.Load(&l.Tile, first+lo))
		g.Add(l.Padded(), l.Data, l.Stride, l.Ahead)
	}
}

// Cholesky makes t the triangle whose Gram matrix is g. A column of zeros gets a
// row of zeros. It reports false, and leaves t spoiled, at any other pivot that
// is not positive.
func (t *Triangle) Cholesky(g *gram.Matrix, threads parallel.Limit) bool {
	t.Reset(g.Cols)
	t.Grow(g.Cols)
	t.N = g.N
	for i := range t.Cols {
		copy(t.Row(i)[i:], g.Row(i)[i:])
	}
	for top := 0; top < t.Cols; top += choleskyRows {
		end := min(top+choleskyRows, t.Cols)
		if top > 0 {
			r := mat.NewDense(t.Cols, t.Stride, t.Data[:t.Cols*t.Stride])
			r.Slice(top, end, top, t.Stride).AddMul(-1, r.Slice(0, top, top, end).T(), r.Slice(0, top, top, t.Stride), mat.Threads(int(threads)))
		}
		for i := top; i < end; i++ {
			if g.Row(i)[i] != 0 && !t.eliminate(top, i) {
				return false
			}
		}
	}
	return true
}

// choleskyRows rows at a time get what the rows above them owe in one product.
const choleskyRows = 24

// eliminate finishes row i, from which only rows top to i−1 are still to be taken.
func (t *Triangle) eliminate(top, i int) bool {
	var column [choleskyRows]float64
	for k := top; k < i; k++ {
		column[k-top] = t.Data[k*t.Stride+i]
	}
	left, row := i&^(asm.Lanes-1), t.Data[i*t.Stride:][:t.Stride]
	asm.Product(t.Stride-left, 1, i-top, -1, t.Data[top*t.Stride+left:], t.Stride, column[:], 0, row[left:], 0)
	if !(row[i] > 0) {
		return false
	}
	clear(row[top:i])
	scale := 1 / math.Sqrt(row[i])
	for j := i; j < t.Cols; j++ {
		row[j] *= scale
	}
	return true
}
