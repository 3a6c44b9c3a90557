package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/wide"
)

// Shorten replaces the estimate's coefficients in coef by the shortest that fit as
// well. It refines them until the fit holds to the rounding of each column's term.
func (e *Estimate) Shorten(coef []float64) (err error) {
	const rounds = 12
	m := e.model
	if m.Rank() == 0 || m.Rank() == len(coef) {
		return nil
	}
	if other := m.withAnchor(); other != nil && other.Rank() == m.Rank() {
		all := make([]float64, other.Width())
		err = other.Estimate(e.column-m.designCols, Coefficients).Shorten(all)
		all[other.data.replaced] = all[0]
		copy(coef, all[1:])
		return err
	}
	if m.shortest == nil {
		if m.shortest, err = m.newConstraints(); err != nil {
			return err
		}
	}
	c, step, v := m.shortest, make([]float64, len(coef)), make([]float64, m.Rank())
	// Only the rows give back the digits that a residual costs an ill-conditioned triangle.
	reread := e.refined && !c.eliminated && m.r.N > int64(m.Rank())
	settled := 0x1p-44 // of the bulk
	if reread {        // a step may then leave a good part of the error
		settled = 0x1p-50
	}
	low := make([]float64, len(coef)) // what rounding takes from coef
	clear(coef)
	// One step's rounding can hide its gain, so progress is judged over two.
	earlier, bulk := [2]float64{math.Inf(1), math.Inf(1)}, 0.0
	for round := range rounds {
		if reread && round > 0 {
			e.project(v, coef, low)
		} else {
			c.shortfall(v, e, coef, low)
		}
		left := fold.Largest(v)
		if left <= settled*bulk && !(left < earlier[round%2]/4) {
			break
		}
		if err := c.solve(step, v, e.Unit()); err != nil {
			return err
		}
		for j, change := range step {
			sum := wide.Sum(coef[j], low[j]+change)
			coef[j], low[j] = sum.Hi, sum.Lo
		}
		earlier[round%2], bulk = left, e.bulkOf(coef)
		if !(e.bulkOf(step) > settled*bulk) {
			break
		}
	}
	return nil
}

// scale returns a value of coefficient j as it would be held.
func (e *Estimate) scale(coef float64, j int) float64 {
	return fold.Ldexp(coef, e.model.Unit(j)-e.Unit())
}

// bulkOf returns the scaled Σ |coef[j]|·‖xⱼ‖.
func (e *Estimate) bulkOf(coef []float64) (sum float64) {
	norms := e.model.norms[e.model.first:]
	for j, c := range coef {
		if e.model.r.Exp != nil {
			c = e.scale(c, j)
		}
		sum += math.Abs(c) * norms[j].Raw
	}
	return sum
}

// shortfall sets v to what coef + low leaves of the estimate's right side, from doubled precision.
func (c *constraints) shortfall(v []float64, e *Estimate, coef, low []float64) {
	m := c.model
	hi, lo, zero := slices.Clone(coef), slices.Clone(low), fold.Largest(coef) == 0
	for j := 0; m.r.Exp != nil && j < len(hi); j++ {
		hi[j], lo[j] = e.scale(hi[j], j), e.scale(lo[j], j)
	}
	dot := func(row []float64, less float64) wide.Float {
		var sum asm.WideSum
		if !zero {
			sum.AddDot(row, hi, lo)
		}
		high, low := sum.Value()
		return wide.Float{Hi: high, Lo: low}.Add(wide.Float{Hi: -less})
	}
	if m.anchor >= 0 { // its coefficient beside the shifted columns
		anchor := dot(m.origin[m.first:m.designCols], m.origin[e.column]).Add(wide.Float{Hi: hi[0], Lo: lo[0]})
		hi[0], lo[0], zero = anchor.Hi, anchor.Lo, false
	}
	for i, j := range m.echelon.Kept {
		right := m.r.Row(i)[e.column]
		if c.eliminated {
			right = m.errorScales[j] * e.shiftedCoef[j].Hi
		}
		v[i] = -dot(c.shifted[i], right).Hi
	}
}

// project sets v to the kept rows of Qᵀ·(y − X·(coef + low)), by a pass over the data.
func (e *Estimate) project(v, coef, low []float64) {
	m, scaled := e.model, make([]wide.Float, e.model.r.Cols)
	for j, c := range coef {
		scaled[m.first+j] = wide.Float{Hi: e.scale(c, j), Lo: e.scale(low[j], j)}
	}
	scaled[e.column].Hi = -1
	residual := e.residual
	e.correct(m.toOrigin(m.gradient(scaled, e.column)))
	e.residual = residual
	for i, j := range m.echelon.Kept {
		v[i] = e.step[j]
	}
}
