package solver

import "math"

// Perfect reports whether the residual is no more than the rounding of the data
// or, if the fit is not refined, of the fold.
func (m *Model) Perfect(e *Estimate) bool {
	if m.HasConstant && m.Constant(e.Column) {
		return true
	}
	rounding := 0.0
	for j, size := range m.Inherited {
		rounding += 2 * math.Abs(e.Coef[j].Hi) * size
	}
	for j, c := range e.Coef {
		if j != m.Anchor { // ones are exact
			rounding += 2 * math.Abs(c.Hi) * m.Raw[j]
		}
	}
	if !e.Refined {
		rounding += 32 * e.bulk
	}
	return e.Residual <= Roundoff*rounding && !e.noisy
}

// noisyWithoutWeights checks a fit that looks perfect. The rounding of one heavy
// row can outweigh real residuals in all the others.
func (m *Model) noisyWithoutWeights(e *Estimate, data *Problem) bool {
	residuals, _ := m.Residuals(e, data)
	var miss, terms float64
	for i, r := range residuals {
		if !data.Usable(i) {
			continue
		}
		miss += math.Abs(r)
		terms += math.Abs(data.at(i, e.Column))
		for _, j := range m.Kept {
			if j > 0 {
				terms += math.Abs(m.Unscaled(e, j) * data.at(i, j))
			}
		}
	}
	return miss > 64*Roundoff*terms
}

// Constant reports whether column j varies by no more than its rounding.
func (m *Model) Constant(j int) bool { return m.Centred[j] <= 2*Roundoff*m.Raw[j] }

// SumsOfSquares returns the explained sum of squares, about the mean if the
// model has a constant, and the residual one, which is 0 for a perfect fit.
func (m *Model) SumsOfSquares(e *Estimate) (explained, residual float64) {
	if !m.Perfect(e) {
		residual = e.Residual * e.Residual
	}
	total, terms := m.Raw[e.Column]*m.Raw[e.Column], len(m.Kept)
	if m.HasConstant {
		total, terms = m.Centred[e.Column]*m.Centred[e.Column], terms-1
	}
	switch {
	case terms == 0:
		return 0, residual
	case residual < total/2 || m.Condition > m.tolerance() || m.norms[e.Column] > m.tolerance()*math.Sqrt(total):
		return max(total-residual, 0), residual
	}
	// Subtraction would cancel. Take the fitted values in the triangle's
	// coordinates instead, less their part along the ones.
	along := 0.0
	if m.HasConstant {
		for i := range m.Kept {
			along += m.Row(i)[0] * m.Row(i)[e.Column]
		}
		along /= m.Raw[0] * m.Raw[0]
	}
	for i := range m.Kept {
		part := m.Row(i)[e.Column] - along*m.Row(i)[0]
		explained += part * part
	}
	return explained, residual
}
