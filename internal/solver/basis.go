package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A Basis makes the design orthonormal. With U the kept columns less their
// origin, Z = √W·U·Inverse·Correction has ZᵀZ = I, and so
//
//	(UᵀWU)⁻¹ = (Inverse·Correction)·(Inverse·Correction)ᵀ.
//
// The computed R⁻¹ alone leaves ZᵀZ off by ε·condition. Where that matters, Z is
// formed in doubled precision and folded, and Correction is the inverse of that
// second triangle. The two stay apart, since their product would round away
// what was gained.
type Basis struct {
	Inverse    *mat.Dense // rank × rank, upper triangular
	Correction *mat.Dense // the same, or nil for the identity

	pass    pass
	columns [][]wide.Float // of Inverse, unanchored, where plain products would cancel
	spread  []float64      // Inverse by columns, with a row for each column of a block
	shift   []float64
}

// R returns the triangle of the kept columns less their origin.
func (m *Model) R() *mat.Dense {
	r := mat.NewDense(len(m.Kept), len(m.Kept), nil)
	for i := range m.Kept {
		for k := i; k < len(m.Kept); k++ {
			r.Set(i, k, m.Row(i)[m.Kept[k]])
		}
	}
	return r
}

// Invert returns the inverse of an upper triangle.
func Invert(r *mat.Dense, threads parallel.Limit) (*mat.Dense, error) {
	n, _ := r.Dims()
	identity := mat.NewDense(n, n, nil)
	for i := range n {
		identity.Set(i, i, 1)
	}
	return mat.SolveUpper(r, identity, mat.Threads(int(threads)))
}

func invert(r *mat.Dense, threads parallel.Limit) *mat.Dense {
	inverse, err := Invert(r, threads)
	if err != nil {
		panic(err) // the rank test admits no zero to the diagonal
	}
	return inverse
}

// Basis inverts the triangle. Without data it cannot correct the inverse, and
// is no source of rows.
func (m *Model) Basis(data *Problem, threads parallel.Limit) *Basis {
	b := &Basis{Inverse: invert(m.R(), threads)}
	if data == nil {
		return b
	}
	b.pass = m.pass(data, m.Response)
	b.shift = b.pass.anchoredShift()
	b.spread, b.columns = make([]float64, m.Response*len(m.Kept)), make([][]wide.Float, len(m.Kept))
	for k := range m.Kept {
		squares := 0.0
		for i, j := range m.Kept[:k+1] {
			v := b.Inverse.At(i, k)
			b.spread[k*m.Response+j] = v
			squares += v * m.norms[j] * v * m.norms[j]
		}
		if data.Low != nil || math.Sqrt(squares) > m.tolerance()/4 {
			b.columns[k] = m.Column(b.Inverse, k, nil)
		}
	}
	if len(m.Kept) > 0 && (data.Low != nil || m.Condition > m.tolerance()) {
		second := fold.NewTriangle(len(m.Kept))
		second.Fold(b, threads)
		b.Correction = invert(second.R(), threads)
		second.Release()
	}
	return b
}

// Column returns column k of a matrix with a row for each kept column, as
// coefficients of the columns as given. It reuses the memory of old.
func (m *Model) Column(a *mat.Dense, k int, old []wide.Float) []wide.Float {
	coef := append(old[:0], make([]wide.Float, m.Cols)...)
	for i, j := range m.Kept {
		coef[j].Hi = a.At(i, k)
	}
	m.Unanchor(coef)
	return coef
}

// Dims returns the shape of Z, which has a row for each row of the data.
func (b *Basis) Dims() (rows, cols int) {
	rows, _ = b.pass.Dims()
	return rows, len(b.columns)
}

// Load fills a tile with rows of Z. Those that are no observations are zero.
func (b *Basis) Load(z *fold.Tile, first int) (observations int) { return b.load(z, first, nil) }

// load also multiplies each row by the size of its factor, if there are factors.
func (b *Basis) load(z *fold.Tile, first int, factors []float64) (observations int) {
	p, rows := &b.pass, idleBlocks.Get()
	defer idleBlocks.Put(rows)
	rows.place(first, z.Rows)
	p.load(rows, b.shift)
	z.Ahead = rows.Ahead
	triangularProduct(z, &rows.Tile, b.spread, p.model.Response, p.model.Kept)
	b.redoCancelled(z, rows)
	observations = b.weigh(z, rows, factors)
	if b.Correction != nil {
		corrected := mat.Mul(z.Matrix(), b.Correction, mat.Threads(1))
		z.Matrix().Copy(corrected)
	}
	return observations
}

// redoCancelled forms again, in doubled precision, the columns of z that need it.
func (b *Basis) redoCancelled(z *fold.Tile, rows *block) {
	shifted := true
	for k, coef := range b.columns {
		if coef == nil {
			continue
		}
		if shifted {
			b.pass.load(rows, nil)
			shifted = false
		}
		b.pass.negated(rows, coef)
		clear(z.Column(k))
		asm.Axpy(-1, rows.hi, z.Column(k))
	}
}

// weigh multiplies each row of z by √w and by the size of any factor.
func (b *Basis) weigh(z *fold.Tile, rows *block, factors []float64) (observations int) {
	p, roots := &b.pass, rows.room
	if height, _ := p.Dims(); p.Weights != nil || p.model.N < int64(height) {
		observations = p.rowFactors(roots, &rows.Tile, rows.first)
	} else if observations = copy(roots, ones[:]); factors == nil {
		return observations
	}
	for i, factor := range factors {
		roots[i] *= math.Abs(factor)
	}
	for k := range z.Cols {
		asm.Weigh(z.Column(k), roots)
	}
	return observations
}

// triangularProduct sets z = u·s, where column k of s ends at row last[k].
func triangularProduct(z, u *fold.Tile, s []float64, lds int, last []int) {
	const width = 12
	clear(z.Data[:z.Cols*z.Stride])
	for k := 0; k < z.Cols; k += width {
		n := min(width, z.Cols-k)
		asm.Product(z.Padded(), n, last[k+n-1]+1, 1, u.Data, u.Stride, s[k*lds:], lds, z.Data[k*z.Stride:], z.Stride)
	}
}
