package solver

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// Constraints are the equations G·b = c that every least-squares solution meets: the
// kept rows of the triangle, in the caller's units. The shortest solution is
// Gᵀ·(G·Gᵀ)⁻¹·c, by the seminormal equations with the triangle of Gᵀ. That is accurate
// if G is well conditioned. If it is not, [constraints.pivot] makes it so.
type constraints struct {
	model      *Model
	shifted    [][]float64 // the scaled rows, for the columns less their origin
	eliminated bool        // they are not the triangle's, but diagonal in the kept columns

	rows   [][]float64 // of G
	pivots []int       // column pivots[i] ends in row i
	free   []int       // the other columns

	factor *fold.Triangle // of Gᵀ, with the rows of G in reverse

	// What pivoting did to the rows: it rotated them, and then solved with the pivots' triangle.
	rotations []rotation
	divisor   *mat.Dense
}

func (m *Model) newConstraints() (*constraints, error) {
	c := &constraints{model: m, factor: &m.dual, free: m.AppendAliased(nil)}
	for i := range m.Rank() {
		c.shifted, c.pivots = append(c.shifted, m.r.Row(i)[m.first:m.designCols]), append(c.pivots, m.Kept(i))
	}
	c.unshift()
	c.triangulate()
	if m.r.Exp == nil && c.wellConditioned() {
		return c, nil
	}
	if err := c.pivot(); err != nil {
		return nil, err
	}
	c.triangulate()
	return c, nil
}

// unshift sets the rows to those of the columns as given. All but the first stay shared.
func (c *constraints) unshift() {
	m := c.model
	c.rows = slices.Clone(c.shifted)
	c.rows[0] = slices.Clone(c.rows[0])
	asm.Axpy(c.rows[0][0], m.origin[m.first:m.designCols], c.rows[0]) // any anchor is coefficient 0
}

// triangulate finds the triangle of Gᵀ. With the rows of G in reverse, the pivots'
// columns are one already, and only the others are folded in.
func (c *constraints) triangulate() {
	rank := len(c.rows)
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
	c.factor.SolveTransposed(probe)
	return c.factor.Exp == nil && fold.Finite(probe) && fold.Largest(probe) <= float64(16*len(probe))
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
	slices.Reverse(v)
	c.factor.SolveTransposed(v)
	c.factor.Solve(v)
	clear(b)
	for i, row := range c.rows {
		asm.Axpy(v[len(v)-1-i], row, b)
	}
	return nil
}
