package solver

// FromGram reports whether the triangle is a Cholesky factor.
func (r *Reduction) FromGram() bool { return r.magnification > 0 }

// FromGram is that of the model's reduction.
func (m *Model) FromGram() bool { return m.r.FromGram() }
