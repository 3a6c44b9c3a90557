package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

// Variances finds the diagonal of (XᵀWX)⁻¹ for one model after another, in the
// same memory. Its zero value is ready to use.
type Variances struct{ diagonal, inverse []float64 }

// Of returns the diagonal, in m's units and with an element for each of m.Kept.
// The next call overwrites it.
func (v *Variances) Of(m *Model) []float64 {
	rank := len(m.Kept)
	inverse := v.invert(m)
	for i := 1; m.Anchor >= 0 && i < rank; i++ { // as in Unanchor
		origin, anchor := m.Origin[m.Kept[i]], inverse[i:rank]
		for k, value := range inverse[i*rank:][i:rank] {
			anchor[k] -= origin * value
		}
	}
	v.diagonal = v.diagonal[:0]
	for i := range rank {
		row := inverse[i*rank:][i:rank]
		v.diagonal = append(v.diagonal, asm.Dot(row, row))
	}
	return v.diagonal
}

// invert returns the inverse of m.R(), by rows.
func (v *Variances) invert(m *Model) []float64 {
	const worthKernels = 32
	rank := len(m.Kept)
	if rank >= worthKernels {
		inverse, _, _ := invert(m.R(), 1).Raw()
		return inverse
	}
	v.inverse = scratch.Zeros(v.inverse, rank*rank)
	for i := rank - 1; i >= 0; i-- {
		r, row := m.Row(i), v.inverse[i*rank:][:rank]
		row[i] = 1 / r[m.Kept[i]]
		for k := i + 1; k < rank; k++ {
			factor, tail := row[i]*r[m.Kept[k]], row[k:]
			for l, value := range v.inverse[k*rank+k:][:len(tail)] {
				tail[l] -= factor * value
			}
		}
	}
	return v.inverse
}
