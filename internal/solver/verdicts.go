package solver

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/verdict"
)

// Positive weights change no verdict. But the rounding of one heavy row can outweigh
// all that is real in the others, so a column that looks aliased or constant, or a fit
// that looks perfect, is judged again without the weights. A model that cannot read its
// rows again has had its norms discounted instead.

// withoutWeights returns the model of the same observations, unweighted, or nil if
// there is no other.
func (m *Model) withoutWeights() *Model {
	if m.unweighted == nil && m.data.weighted() {
		p := m.data
		p.unweighted = true
		m.unweighted, _ = New(&p) // which fails only if the call is cancelled
	}
	return m.unweighted
}

// evenWithoutWeights reports whether a verdict stands without the weights, which may take a new fit.
func (m *Model) evenWithoutWeights(holds func(*Model) bool) bool {
	other := m.withoutWeights()
	return other == nil || holds(other)
}

// keptWithoutWeights returns the columns that are kept without the weights, if
// they are more than the scan has kept.
func (m *Model) keptWithoutWeights() []int {
	for j := m.first; j < m.designCols && m.Rank() < m.Width() && m.data.weighted(); j++ {
		if m.echelon.Remainder(j) > verdict.ArithmeticError*m.norms[j].Shifted {
			if other := m.withoutWeights(); other != nil && other.Rank() > m.Rank() {
				return other.echelon.Kept
			}
			break
		}
	}
	return nil
}

// HasConstant reports whether the kept columns span a constant.
func (m *Model) HasConstant() bool {
	if m.anchor < 0 && !m.constantJudged { // once, for all the responses
		relation := m.echelon.Relation(0)
		m.spansConstant = relation.SpansConstant() && m.evenWithoutWeights((*Model).HasConstant)
		m.constantJudged = true
	}
	return m.anchor >= 0 || m.spansConstant
}

// Constant reports whether the column of coefficient j is constant. The responses follow the coefficients.
func (m *Model) Constant(j int) bool {
	n := m.Norms(j)
	return n.Centred == 0 || n.Constant() && m.evenWithoutWeights(func(other *Model) bool { return other.Constant(j) })
}

// Perfect reports whether the residual is no more than rounding.
func (e *Estimate) Perfect() bool {
	m := e.model
	if e.residual == 0 || m.Constant(e.column-m.first) && m.HasConstant() {
		return true
	}
	return e.residual <= e.floor() && m.evenWithoutWeights(func(other *Model) bool {
		return other.Estimate(e.column-m.designCols, Residuals).Perfect()
	})
}

func (e *Estimate) floor() float64 {
	m := e.model
	relation := verdict.Relate(&m.norms[e.column], e.residual)
	for _, j := range m.echelon.Kept {
		norms := &m.norms[j]
		if m.data.Powers && j > 0 {
			inherited := m.inherited(j)
			norms = &inherited
		}
		relation.Add(e.coef[j].Hi, j, norms)
	}
	return relation.Floor(e.refined)
}

// Resolution returns the least change in the scaled fitted values of a perfect fit
// that is clearly more than rounding.
func (e *Estimate) Resolution() float64 {
	if e.model.HasRows() { // and so has no discount in its norms
		return verdict.Clearly * e.floor() * e.model.Discount()
	}
	return verdict.Clearly * e.floor()
}

// Discount returns the [verdict.Discount] of the model's weights.
func (m *Model) Discount() float64 {
	return verdict.Discount(m.norms[0].Raw, m.r.Exponent(0), m.r.N, m.LogWeights())
}

// Squares returns the scaled sums of squares.
func (e *Estimate) Squares() verdict.Squares {
	m, residual := e.model, e.residual
	if e.Perfect() {
		residual = 0
	}
	y, hasConstant := &m.norms[e.column], m.HasConstant()
	s := verdict.Partition(y, residual, m.Rank(), hasConstant)
	s.Constant = m.Constant(e.column - m.first)
	cancels := s.DFModel > 0 && s.Explained <= s.Residual
	accurateTriangle := m.condition <= m.tolerance() && m.errorScales[e.column] <= m.tolerance()*math.Sqrt(s.Explained+s.Residual)
	if !cancels || !accurateTriangle {
		return s
	}
	// The explained squares came from a subtraction. Take them instead from the fitted
	// values in the triangle's coordinates, less their part along the ones.
	along := 0.0
	for i := 0; hasConstant && i < m.Rank(); i++ {
		along += m.r.Row(i)[0] * m.r.Row(i)[e.column]
	}
	along, s.Explained = along/(m.norms[0].Raw*m.norms[0].Raw), 0
	for i := range m.Rank() {
		part := m.r.Row(i)[e.column] - along*m.r.Row(i)[0]
		s.Explained += part * part
	}
	return s
}

// inherited returns the norms of column j, with the rounding that a power of
// t = x − Centre takes from x: an error in x moves tʲ by j·tʲ⁻¹ times as much.
func (m *Model) inherited(j int) verdict.Norms {
	n := m.norms[j]
	n.Data += float64(j) * fold.Ldexp(math.Abs(m.data.Centre), m.r.Unit(j-1)-m.r.Unit(j)) * m.norms[j-1].Data
	return n
}
