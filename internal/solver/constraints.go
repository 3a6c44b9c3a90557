package solver

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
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

	factor   *fold.Triangle // of Gᵀ
	reversed bool           // the factor has the rows of G in reverse

	// What pivoting did to the rows: it rotated them, and then solved with the pivots' triangle.
	rotations []rotation
	divisor   *mat.Dense
}

func (m *Model) newConstraints() (*constraints, error) {
	c := &constraints{model: m, factor: &m.dual, free: m.AppendAliased(nil)}
	for i := range m.Rank() {
		c.shifted, c.pivots = append(c.shifted, m.r.Row(i)[m.first:m.response]), append(c.pivots, m.Kept(i))
	}
	c.unshift()
	if m.r.Exp == nil && c.triangulate() {
		return c, nil
	}
	if err := c.pivot(); err != nil {
		return nil, err
	}
	c.fold()
	return c, nil
}

// unshift sets the rows to those of the columns as given. All but the first stay shared.
func (c *constraints) unshift() {
	m := c.model
	c.rows = slices.Clone(c.shifted)
	c.rows[0] = slices.Clone(c.rows[0])
	asm.Axpy(c.rows[0][0], m.origin[m.first:m.response], c.rows[0]) // any anchor is coefficient 0
}

// triangulate finds the triangle of Gᵀ by the quicker route, and reports whether G is
// well conditioned. The Gram matrix has fewer flops from 2/3 of a free column for each row on.
func (c *constraints) triangulate() bool {
	if 3*len(c.free) > 2*len(c.rows) {
		return c.cholesky() && c.wellConditioned()
	}
	c.fold()
	return c.wellConditioned()
}

// fold finds the triangle of Gᵀ. With the rows of G in reverse, the pivots'
// columns are one already, and only the others are folded in.
func (c *constraints) fold() {
	rank := len(c.rows)
	c.reversed = true
	c.factor.Reset(rank)
	c.factor.Grow(rank)
	for k := 0; k < rank; k += asm.Lanes { // a few rows at a time, for the cache
		pivots := c.pivots[k:min(k+asm.Lanes, rank)]
		for i, row := range c.rows[:k+len(pivots)] {
			for l, j := range pivots {
				c.factor.Data[(rank-1-k-l)*c.factor.Stride+rank-1-i] = row[j]
			}
		}
	}
	c.factor.Fold(freeColumns{c.rows, c.free}, c.model.data.Threads)
}

// freeColumns are the fold.Source of the columns of G that are no pivots, each as a row in reverse.
type freeColumns struct {
	rows    [][]float64
	columns []int
}

func (f freeColumns) Dims() (rows, cols int) { return len(f.columns), len(f.rows) }

func (f freeColumns) Load(tile *fold.Tile, first int) int {
	for i, row := range f.rows {
		to := tile.Column(len(f.rows) - 1 - i)
		for k, j := range f.columns[first:][:len(to)] {
			to[k] = row[j]
		}
	}
	return 0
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
		probe[i] = largest * fold.PseudoRandom(i)
	}
	c.forward(probe)
	return c.factor.Exp == nil && fold.Finite(probe) && fold.Largest(probe) <= float64(16*len(probe))
}

// forward overwrites v with R⁻ᵀv, for the triangle R of Gᵀ.
func (c *constraints) forward(v []float64) {
	for i := range v {
		row := c.factor.Row(i)
		v[i] /= row[i]
		asm.Axpy(-v[i], row[i+1:], v[i+1:])
	}
}

// divide overwrites v with (G·Gᵀ)⁻¹·v.
func (c *constraints) divide(v []float64) {
	if c.reversed {
		slices.Reverse(v)
		defer slices.Reverse(v)
	}
	c.forward(v)
	for i := len(v) - 1; i >= 0; i-- {
		row := c.factor.Row(i)
		v[i] = (v[i] - asm.Dot(row[i+1:], v[i+1:])) / row[i]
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
	c.divide(v)
	clear(b)
	for i, row := range c.rows {
		asm.Axpy(v[i], row, b)
	}
	return nil
}
