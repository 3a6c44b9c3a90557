package solver

import "github.com/qrfit/qrfit/asm"

// FromGram reports whether the triangle is a Cholesky factor.
func (r *Reduction) FromGram() bool { return r.byCholesky() }

// FromGram is that of the model's reduction.
func (m *Model) FromGram() bool { return m.r.FromGram() }

// FromSingle reports whether the Gram matrix was summed in single precision.
func (m *Model) FromSingle() bool { return m.r.precision == asm.Single }
