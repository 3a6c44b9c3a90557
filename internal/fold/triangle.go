package fold

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// A Triangle is an upper-triangular R for which RᵀR = AᵀA, where A is all the
// rows folded so far. With few rows it is a trapezoid.
type Triangle struct {
	Data                 []float64 // row-major, zero below the diagonal
	Height, Cols, Stride int
	Exp                  []int // column j of R is that of Data times 2^Exp[j]; nil is all 0
	N                    int64 // observations

	squares []float64 // of each column, after [Triangle.Cholesky]
	sizes   []float64 // working memory
}

var idleTriangles scratch.Pool[Triangle]

// NewTriangle returns an empty triangle.
func NewTriangle(cols int) *Triangle {
	t := idleTriangles.Get()
	t.Reset(cols)
	return t
}

// Release offers t's memory for reuse. It is optional.
func (t *Triangle) Release() { idleTriangles.Put(t) }

// Reset empties t and keeps its memory.
func (t *Triangle) Reset(cols int) {
	t.Data = t.Data[:0]
	t.Height, t.Cols, t.Stride, t.Exp, t.N = 0, cols, scratch.Stride(cols), nil, 0
}

// Grow adds rows of zeros, up to the given height or a square.
func (t *Triangle) Grow(height int) {
	t.Height = min(height, t.Cols)
	if more := roundUp(t.Height, width)*t.Stride - len(t.Data); more > 0 {
		t.Data = append(t.Data, make([]float64, more)...)
	}
}

// Row returns row i of Data.
func (t *Triangle) Row(i int) []float64 { return t.Data[i*t.Stride:][:t.Cols] }

func (t *Triangle) rows() rows { return rows{t.Data, t.Stride} }

// Copy makes t equal to src.
func (t *Triangle) Copy(src *Triangle) {
	t.Data, t.Exp, t.N = append(t.Data[:0], src.Data...), slices.Clone(src.Exp), src.N
	t.Height, t.Cols, t.Stride = src.Height, src.Cols, src.Stride
}

// R returns a copy of the triangle in the units of the data.
func (t *Triangle) R() *mat.Dense {
	r := mat.NewDense(t.Height, t.Cols, nil)
	data, _, _ := r.Raw()
	for i := range t.Height {
		row := data[i*t.Cols:][:t.Cols]
		copy(row, t.Row(i))
		for j, e := range t.Exp {
			row[j] = Ldexp(row[j], e)
		}
	}
	return r
}

// Fold adds the rows of src. If one holds NaN or Inf it reports false and
// leaves t as it was.
func (t *Triangle) Fold(src Source, threads parallel.Limit) (finite bool) {
	part := inRange(src, func(exp []int) *Triangle { return tree(src, exp, threads) })
	if part == nil {
		return false
	}
	if t.Height == 0 {
		t.Data, part.Data = part.Data, t.Data
		t.Height, t.Exp, t.N = part.Height, part.Exp, part.N
	} else {
		t.Merge(part, threads)
	}
	part.Release()
	return true
}

// Continue adds the rows of src to the chain that made t, which spares a merge.
// It reports false, and leaves t as it was, unless all is finite and needs no
// scaling.
func (t *Triangle) Continue(src Source) bool {
	if t.Exp != nil {
		return false
	}
	rows, cols := src.Dims()
	trial := NewTriangle(cols)
	defer trial.Release()
	trial.Copy(t)
	chain{into: trial, src: src, tiles: Tiles(rows, cols)}.run(1)
	if !trial.moderate() {
		return false
	}
	*t, *trial = *trial, *t
	return true
}

// Merge adds the rows of other, which is only read.
func (t *Triangle) Merge(other *Triangle, threads parallel.Limit) {
	t.absorb(other, t.shareScale(other), threads.Workers(Flops(other.Height/3, t.Cols)))
}

// absorb folds in other, with its columns divided by 2^exp.
func (t *Triangle) absorb(other *Triangle, exp []int, workers int) {
	n := t.N + other.N
	chain{into: t, src: (*triangleRows)(other), tiles: Tiles(other.Height, t.Cols), exp: exp, upper: true}.run(workers)
	t.N = n
}

type triangleRows Triangle

func (t *triangleRows) Dims() (rows, cols int) { return t.Height, t.Cols }

func (t *triangleRows) Load(tile *Tile, first int) int {
	asm.Pack(tile.Rows, t.Cols, tile.Data, tile.Stride, t.Data[first*t.Stride:], t.Stride, 1, nil)
	return 0
}

// Solve overwrites v with the inverse of the square Data times v.
func (t *Triangle) Solve(v []float64) {
	for i := len(v) - 1; i >= 0; i-- {
		row := t.Row(i)
		v[i] = (v[i] - asm.Dot(row[i+1:], v[i+1:])) / row[i]
	}
}

// SolveTransposed does the same with the transpose.
func (t *Triangle) SolveTransposed(v []float64) {
	for i := range v {
		row := t.Row(i)
		v[i] /= row[i]
		asm.Axpy(-v[i], row[i+1:], v[i+1:])
	}
}
