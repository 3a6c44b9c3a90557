package search

import (
	"math"

	"github.com/qrfit/qrfit/internal/solver"
)

// arithmeticError bounds the rounding that the factorization leaves in a column,
// relative to its size.
const arithmeticError = 32 * solver.Roundoff

// A fit is what a search needs to know of a model.
type fit struct {
	rank     int
	residual float64 // √RSS, and 0 for a perfect fit
	slack    float64 // how far the arithmetic's rounding may have moved it
	floor    float64 // the largest residual of a perfect fit, as in [solver.Model.Perfect]
}

// fit measures the model, and leaves its coefficients in t.coef.
func (t *tableau) fit() fit {
	y := t.label[t.response()]
	squares, given := t.size[y]*t.size[y], t.raw[y]
	for i, c := range t.regress(t.response(), t.rank) {
		if column := t.label[i]; column != 0 { // ones are exact
			squares += c * t.size[column] * c * t.size[column]
			given += math.Abs(c) * t.raw[column]
		}
	}
	f := fit{rank: t.rank, residual: t.remainder(t.response()), slack: arithmeticError * math.Sqrt(squares)}
	if f.floor = f.slack + 2*solver.Roundoff*given; f.residual <= f.floor {
		f.residual = 0
	}
	return f
}

// contrast fits the model with the columns a, and with b instead. The doubt is how
// far rounding may have moved one residual against the other. It can be far below
// their slacks, because errors in y and in the shared columns reach both fits: they
// count only as far as the residuals differ in direction, or the coefficients in size.
func (t *tableau) contrast(a, b []int) (withA, withB fit, doubt float64) {
	var fits [2]fit
	change, apart := make([]float64, len(t.raw)), 0.0
	for side, columns := range [][]int{a, b} {
		m := t.trial(columns)
		m.add(columns)
		fits[side] = m.fit()
		for i, c := range m.coef {
			change[m.label[i]] = c - change[m.label[i]] // but for its sign
		}
		explained := 0.0
		for _, row := range m.rows[t.rank:m.rank] {
			explained = math.Hypot(explained, row[m.response()])
		}
		apart += explained
	}
	withA, withB = fits[0], fits[1]
	if withA.residual == 0 || withB.residual == 0 {
		return withA, withB, 0
	}
	own, given := t.remainder(t.response()), 0.0
	for column := 1; column < len(change); column++ { // ones are exact
		if c := math.Abs(change[column]); c > 0 {
			own, given = math.Hypot(own, c*t.size[column]), given+c*t.raw[column]
		}
	}
	angle := min(apart/max(withA.residual, withB.residual), 1)
	return withA, withB, angle*min(withA.slack, withB.slack) + 2*arithmeticError*own + 2*solver.Roundoff*given
}
