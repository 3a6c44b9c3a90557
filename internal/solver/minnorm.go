package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// Constraints are the equations G·b = c that every least-squares solution meets: the
// kept rows of the triangle, in the caller's units. The shortest solution is
// Gᵀ·(G·Gᵀ)⁻¹·c, by the triangle of Gᵀ and refinement. That is accurate if G is well
// conditioned. If it is not, [constraints.pivot] makes it so.
type constraints struct {
	model      *Model
	shifted    [][]float64 // the scaled rows, for the columns less their origin
	eliminated bool        // they are not the triangle's, but diagonal in the kept columns

	rows   [][]float64 // of G
	pivots []int       // column pivots[i] ends in row i
	free   []int       // the other columns
	factor fold.Triangle

	// What pivoting did to the rows: it rotated them, and then solved with the pivots' triangle.
	rotations []rotation
	divisor   *mat.Dense
}

// wantsShortest reports whether an estimate will be replaced by [Estimate.Shorten].
func (m *Model) wantsShortest(goal Goal) bool {
	return goal == Coefficients && !m.data.CoefficientsOnly && m.Rank() < m.Width()
}

func (m *Model) newConstraints() (*constraints, error) {
	c := &constraints{model: m, free: m.AppendAliased(nil)}
	for i := range m.Rank() {
		c.shifted, c.pivots = append(c.shifted, m.r.Row(i)[m.first:m.response]), append(c.pivots, m.Kept(i))
	}
	c.unshift()
	if m.r.Exp == nil && c.cholesky() && c.wellConditioned() {
		return c, nil
	}
	return c, c.pivot()
}

// unshift sets the rows to those of the columns as given. All but the first stay shared.
func (c *constraints) unshift() {
	m := c.model
	c.rows = slices.Clone(c.shifted)
	c.rows[0] = slices.Clone(c.rows[0])
	asm.Axpy(c.rows[0][0], m.origin[m.first:m.response], c.rows[0]) // any anchor is coefficient 0
}

// cholesky factors G·Gᵀ, and reports whether each round of refinement will gain five digits.
func (c *constraints) cholesky() bool {
	threads := c.model.data.Threads
	g := fold.Gram(transposed(c.rows), threads)
	defer g.Release()
	return c.factor.Cholesky(g, g.Cols, threads) && c.factor.Magnification(0, g.Cols, 1) < 1e5
}

// transposed is the fold.Source of the transpose of some rows.
type transposed [][]float64

func (t transposed) Dims() (rows, cols int) { return len(t[0]), len(t) }

// Load leaves out the last columns where they are all zeros, as they are below a triangle.
func (t transposed) Load(tile *fold.Tile, first int) int {
	for tile.Cols > 0 && fold.Largest(t[tile.Cols-1][first:][:tile.Rows]) == 0 {
		tile.Cols--
	}
	for j, row := range t[:tile.Cols] {
		copy(tile.Column(j), row[first:])
	}
	return 0
}

// wellConditioned estimates G's condition from one random right side. It allows a small
// multiple of the rank, a factor that the bound on the rounding errors has anyway.
func (c *constraints) wellConditioned() bool {
	probe, largest := make([]float64, len(c.rows)), 0.0
	for j := range c.model.Width() {
		largest = max(largest, c.model.Norms(j).Raw)
	}
	for i := range probe {
		probe[i] = largest * fold.Noise(i)
	}
	c.forward(probe)
	return fold.Finite(probe) && fold.Largest(probe) <= float64(16*len(probe))
}

// forward overwrites v with R⁻ᵀv, for the triangle R of Gᵀ.
func (c *constraints) forward(v []float64) {
	for i := range v {
		row := c.factor.Row(i)
		v[i] /= row[i]
		asm.Axpy(-v[i], row[i+1:], v[i+1:])
	}
}

// solve sets b to the shortest solution for the scaled right side v, which it spoils.
// The response is held divided by 2^unit.
func (c *constraints) solve(b, v []float64, unit int) error {
	for _, r := range c.rotations {
		r.Apply(v[r.upper:][:1], v[r.lower:])
	}
	if c.divisor != nil {
		basic, err := mat.SolveUpper(c.divisor, mat.NewDense(len(v), 1, v), mat.Threads(1))
		if err != nil {
			return err
		}
		for i, j := range c.pivots {
			v[i] = fold.Ldexp(basic.At(i, 0), unit-c.model.Unit(j))
		}
	}
	c.forward(v)
	clear(b)
	for i := len(v) - 1; i >= 0; i-- {
		row := c.factor.Row(i)
		v[i] = (v[i] - asm.Dot(row[i+1:], v[i+1:])) / row[i]
		asm.Axpy(v[i], c.rows[i], b)
	}
	return nil
}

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
		err = other.Estimate(e.column-m.response, Coefficients).Shorten(all)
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
		anchor := dot(m.origin[m.first:m.response], m.origin[e.column]).Add(wide.Float{Hi: hi[0], Lo: lo[0]})
		hi[0], lo[0], zero = anchor.Hi, anchor.Lo, false
	}
	for i, j := range m.echelon.Kept {
		right := m.r.Row(i)[e.column]
		if c.eliminated {
			right = m.sizes[j] * e.shiftedCoef[j].Hi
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
