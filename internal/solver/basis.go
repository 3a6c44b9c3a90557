package solver

import (
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A Basis makes the design orthonormal. With X the scaled columns that are kept,
// Z = √W·X·R⁻¹·Correction has ZᵀZ = I, and so
//
//	(XᵀWX)⁻¹ = (R⁻¹·Correction)·(R⁻¹·Correction)ᵀ.
//
// The computed R⁻¹ alone leaves ZᵀZ off by ε·condition. Where that matters, Z is
// formed in doubled precision and factored again, as in CholeskyQR2, and Correction is
// the inverse of that second triangle. The two stay apart, since their product would
// round away what was gained.
type Basis struct {
	Correction *mat.Dense // rank × rank and upper triangular, or nil for the identity

	model   *Model
	inverse []float64 // by columns, for the columns less their origin
}

// Basis inverts the triangle. Without the rows it cannot correct the inverse.
func (m *Model) Basis() *Basis {
	b, rank := &m.basis, m.Rank()
	b.model, b.Correction = m, nil
	b.invert()
	// With no residual degree of freedom there is no standard error to keep digits for.
	if m.HasRows() && rank > 0 && m.r.N > int64(rank) && m.condition > m.tolerance() {
		second := fold.NewTriangle(rank)
		if finite := second.Fold(b.Orthonormal(), m.data.Threads); finite && m.data.Cancelled() == nil {
			b.Correction = mustInvert(second.R(), m.data.Threads)
		}
		second.Release()
	}
	return b
}

func (b *Basis) invert() {
	const worthKernels = 32
	m, rank := b.model, b.model.Rank()
	if rank >= worthKernels {
		b.inverse, _, _ = mustInvert(m.triangle(), m.data.Threads).Raw()
		return
	}
	b.inverse = scratch.Zeros(b.inverse, rank*rank)
	for k, j := range m.echelon.Kept {
		column, reciprocal := b.inverse[k*rank:][:k+1], 1/m.r.Row(k)[j]
		for l := range k {
			factor := reciprocal * m.r.Row(l)[j]
			for i, v := range b.inverse[l*rank:][:l+1] {
				column[i] -= factor * v
			}
		}
		column[k] = reciprocal
	}
}

// triangle returns the R of the kept columns less their origin.
func (m *Model) triangle() *mat.Dense {
	rank := m.Rank()
	r := make([]float64, rank*rank)
	for i := range rank {
		from, to := m.r.Row(i), r[i*rank:][:rank]
		for k, j := range m.echelon.Kept[i:] {
			to[i+k] = from[j]
		}
	}
	return mat.NewDense(rank, rank, r)
}

// Invert returns the inverse of an upper triangle, stored by columns.
func Invert(r *mat.Dense, threads parallel.Limit) (*mat.Dense, error) {
	n, _ := r.Dims()
	inverse, strips := mat.NewDenseColMajor(n, n, nil), parallel.Chunks(n, 192, 1)
	for s := range strips.Parts { // each strip of columns ends at its diagonal
		lo, hi := strips.Part(s)
		strip := inverse.Slice(0, hi, lo, hi)
		for j := range hi - lo {
			strip.Set(lo+j, j, 1)
		}
		solved, err := mat.SolveUpper(r.Slice(0, hi, 0, hi), strip, mat.Threads(int(threads)))
		if err != nil {
			return nil, err
		}
		strip.Copy(solved)
	}
	return inverse, nil
}

func mustInvert(r *mat.Dense, threads parallel.Limit) *mat.Dense {
	inverse, err := Invert(r, threads)
	if err != nil {
		panic(err) // the rank rule admits no zero to the diagonal
	}
	return inverse
}

// Column sets dst to column k of R⁻¹, down to its diagonal, for the kept columns as
// given. Only its first element needs the doubled precision.
func (b *Basis) Column(dst []wide.Float, k int) {
	m := b.model
	for i, v := range b.inverse[k*m.Rank():][:k+1] {
		dst[i] = wide.Float{Hi: v}
		if origin := m.origin[m.echelon.Kept[i]]; origin != 0 { // as in unanchor
			dst[0] = dst[0].Add(wide.Product(v, -origin))
		}
	}
}

// Variances sets dst to the diagonal of the scaled (XᵀWX)⁻¹, without the correction.
func (b *Basis) Variances(dst []float64) {
	m := b.model
	clear(dst)
	for k := range dst {
		column := b.inverse[k*len(dst):][:k+1]
		first := column[0]
		for i := 1; i <= k; i++ {
			first -= column[i] * m.origin[m.echelon.Kept[i]]
			dst[i] += column[i] * column[i]
		}
		dst[0] += first * first
	}
}
