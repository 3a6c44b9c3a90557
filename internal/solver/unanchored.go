package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// A model without an anchor puts the shifts back into the first row of its triangle,
// whose rotations then round away what the shifts had saved. So it keeps the shifted
// triangle too, and mends its estimates from that without reading the rows.

// largeShift is one that makes a column so many times as long.
const largeShift = 4

// keepShifted copies the triangle if the shifts are large.
// A fold of unweighted rows has no need: it can always refine.
func (m *Model) keepShifted() {
	m.shifted.Height = 0
	if m.anchor >= 0 || !m.r.byCholesky() && m.HasRows() && !m.data.weighted() {
		return
	}
	for _, n := range m.norms[1:] {
		if n.Raw > largeShift*n.Shifted {
			m.shifted.Copy(&m.r.Triangle)
			return
		}
	}
}

// withAnchor returns the model with a later column of ones moved to the front, or nil if
// there is none or the shifts cost little. The shortest solution is the same in any order.
func (m *Model) withAnchor() *Model {
	if m.onesFirst != nil || m.anchor >= 0 || m.data.Penalties != nil {
		return m.onesFirst
	}
	p, offset := m.data, false
	for j := m.first; j < m.designCols; j++ {
		if n := &m.norms[j]; m.isOnes(j) {
			p.Intercept, p.replaced = true, j
		} else if n.Centred > 0 && n.Raw > 16*n.Shifted {
			offset = true
		}
	}
	switch {
	case !offset || !p.Intercept:
	case m.HasRows():
		m.onesFirst, _ = New(&p) // which fails only if the call is cancelled
	default:
		r := m.r
		r.Triangle = m.shifted
		m.onesFirst = FromReduction(&r, &p)
	}
	return m.onesFirst
}

// solveShifted puts the shifts back, rotates and solves, all in doubled precision. The shifts
// then cost no digits, and unlike refinement this has no need to converge.
func (e *Estimate) solveShifted() {
	m, t := e.model, &e.model.shifted
	kept, rank := m.echelon.Kept, m.Rank()
	e.columns = append(append(append(e.columns[:0], 0), kept...), e.column)
	if len(e.columns) < t.Cols { // the others can go in working precision
		t = fold.NewTriangle(len(e.columns))
		defer t.Release()
		t.Fold(selection{&m.shifted, e.columns}, m.data.Threads)
		for j, exp := range t.Exp { // back to the model's units
			for i := range t.Height {
				t.Row(i)[j] = fold.Ldexp(t.Row(i)[j], exp)
			}
		}
	}
	// Without the ones, what is left has one diagonal below the main one.
	e.doubled = scratch.Zeros(e.doubled, (rank+2)*(rank+1))
	row := func(i int) []wide.Float { return e.doubled[i*(rank+1):][:rank+1] }
	for i := range t.Height {
		for k := max(i-1, 0); k <= rank; k++ {
			row(i)[k].Hi = t.Row(i)[1+k]
		}
	}
	for k, j := range e.columns[1:] {
		row(0)[k] = row(0)[k].Add(wide.Product(t.Data[0], fold.Ldexp(m.r.Shift[j], -m.r.Unit(j))))
	}
	for k := range rank + 1 {
		rotateWide(row(k)[k:], row(k + 1)[k:])
		if k < rank && row(k)[k].Hi == 0 {
			return // the column is lost beside several very heavy rows
		}
	}
	if e.residual != 0 { // or there are no rows to spare
		e.residual = math.Abs(row(rank)[rank].Hi)
	}
	for k := rank - 1; k >= 0; k-- {
		left := row(k)[rank]
		for l := k + 1; l < rank; l++ {
			left = left.Sub(row(k)[l].Mul(e.shiftedCoef[kept[l]]))
		}
		e.shiftedCoef[kept[k]] = left.Div(row(k)[k])
	}
	copy(e.coef, e.shiftedCoef)
}

// rotateWide is the Givens rotation that clears y[0]. The rounding of its length only
// scales the two rows.
func rotateWide(x, y []wide.Float) {
	if y[0].Hi == 0 {
		return
	}
	length := wide.Float{Hi: math.Hypot(x[0].Hi, y[0].Hi)}
	cos, sin := x[0].Div(length), y[0].Div(length)
	for j, a := range x {
		x[j], y[j] = cos.Mul(a).Add(sin.Mul(y[j])), cos.Mul(y[j]).Sub(sin.Mul(a))
	}
}

// lostToShifts reports whether a Cholesky factor loses digits only in putting the shifts
// back. Refinement against the shifted triangle is then the quickest way to mend them.
func (e *Estimate) lostToShifts() bool {
	m, condition := e.model, 1.0
	if m.shifted.Height == 0 || !m.r.byCholesky() {
		return false
	}
	for _, j := range m.echelon.Kept {
		condition = max(condition, m.spread[j]*m.norms[j].Shifted)
	}
	solved, whole := e.shiftedTerms()
	return !e.gramLostDigits(solved, whole, m.r.coarseness()) && e.foldHarmless(whole, condition)
}

// triangleGradient takes the rows of the shifted triangle for those of the data. Only
// the shifts need doubled precision.
func (m *Model) triangleGradient(coef []wide.Float, response int) *gradient {
	t, g := &m.shifted, idleGradients.Get()
	g.sums, g.squares, g.plain = scratch.Zeros(g.sums, m.designCols), 0, scratch.Aligned(g.plain, 2*t.Cols)
	clear(g.plain)
	c, sums, constant := g.plain[:t.Cols], g.plain[t.Cols:], wide.Float{}
	for j, shift := range m.r.Shift {
		c[j], constant = coef[j].Hi, constant.Add(coef[j].Mul(wide.Float{Hi: shift}))
	}
	c[0] = constant.Hi
	for i := range response + 1 {
		row := t.Row(i)[i:]
		r := -asm.Dot(row, c[i:])
		g.squares += r * r
		asm.Axpy(r, row, sums[i:])
	}
	for j := range g.sums {
		g.sums[j] = wide.Product(m.r.Shift[j], sums[0]).Add(wide.Float{Hi: sums[j]})
	}
	return g
}
