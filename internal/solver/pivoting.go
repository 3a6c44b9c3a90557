package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// A rotation turns a row and one below it.
type rotation struct {
	fold.Rotation
	upper, lower int
}

// pivot brings G to the form [I K] with the largest columns as its pivots, so that K is
// small in the caller's units whatever their scales.
func (c *constraints) pivot() error {
	m := c.model
	errors := m.columnErrors()
	if err := c.eliminate(errors); err != nil {
		return err
	}
	for i := range c.rows {
		c.rows[i] = slices.Clone(c.rows[i])
	}
	c.choosePivots(errors)
	divisor, k, err := c.relate(c.rows)
	if err != nil {
		return err
	}
	c.divisor = divisor
	for i, p := range c.pivots {
		row := c.rows[i]
		clear(row)
		row[p] = 1
		for l, j := range c.free {
			row[j] = fold.Ldexp(k.At(i, l), m.Unit(j)-m.Unit(p))
		}
	}
	return nil
}

// columnErrors returns the scaled size of the errors in each column of the kept rows. What the
// kept columns leave of an aliased one has been dropped as an error, and is a sample of them.
func (m *Model) columnErrors() []float64 {
	const margin = 4
	errors := make([]float64, m.Width())
	for j := range errors {
		n := m.Norms(j)
		dropped := min(margin*m.echelon.Remainder(m.first+j), verdict.RankTolerance*n.Size())
		errors[j] = max(verdict.ArithmeticError*n.Shifted, dropped)
	}
	return errors
}

// relate returns the triangle of the pivots, and the coefficients of the free columns on them.
func (c *constraints) relate(rows [][]float64) (triangle, coefficients *mat.Dense, err error) {
	gather := func(columns []int) *mat.Dense {
		data := make([]float64, 0, len(rows)*len(columns))
		for _, row := range rows {
			for _, j := range columns {
				data = append(data, row[j])
			}
		}
		return mat.NewDense(len(rows), len(columns), data)
	}
	triangle = gather(c.pivots)
	coefficients, err = mat.SolveUpper(triangle, gather(c.free), mat.Threads(int(c.model.data.Threads)))
	return triangle, coefficients, err
}

// eliminate makes the kept columns diagonal, if they are well enough conditioned. Each
// aliased column then shows its relation, less the terms that are only rounding, and no
// rotation mixes it with a column outside that, such as a timestamp. It adds to the errors.
func (c *constraints) eliminate(errors []float64) error {
	const harmless = 1000
	m, sizes := c.model, c.model.errorScales[c.model.first:]
	if m.condition > harmless {
		return nil
	}
	_, k, err := c.relate(c.shifted)
	if err != nil {
		return err
	}
	for i, p := range c.pivots {
		row := make([]float64, m.Width())
		row[p] = sizes[p]
		for l, j := range c.free {
			row[j] = k.At(i, l) * sizes[p]
			errors[j] = max(errors[j], verdict.ArithmeticError*max(sizes[j], math.Abs(row[j])))
		}
		c.shifted[i] = row
	}
	for _, j := range c.free {
		errors[j] *= m.condition
	}
	for _, row := range c.shifted {
		for _, j := range c.free {
			if math.Abs(row[j]) <= errors[j] {
				row[j] = 0
			}
		}
	}
	c.eliminated = true
	c.unshift()
	return nil
}

// choosePivots is QR with column pivoting in the caller's units. As in Hough and Vavasis's
// complete orthogonal decomposition, a column ends as soon as what is left of it is only its
// rounding, which might else outweigh a whole smaller column. Rotations keep the zeros that
// there are, so a column that is in its place costs nothing.
func (c *constraints) choosePivots(errors []float64) {
	m, discount := c.model, c.model.Discount()
	columns := make([]candidate, m.Width())
	for j := range columns {
		n := m.Norms(j)
		columns[j] = newCandidate(j, m.Unit(j), max(errors[j], verdict.ArithmeticError*math.Hypot(discount*n.Raw, n.Centred)))
	}
	c.free = slices.Concat(c.pivots, c.free)
	for i, row := range c.rows {
		best := 0
		for k, j := range c.free {
			columns[j].update(c.rows[i:], j)
			if columns[j].beats(&columns[c.free[best]]) {
				best = k
			}
		}
		p := c.free[best]
		c.pivots[i], c.free = p, slices.Delete(c.free, best, best+1)
		c.clearBelow(i, p)
		for _, j := range c.free {
			column := &columns[j]
			column.left -= row[j] * row[j]
			if column.ended {
				row[j] = 0
			} else if row[j] != 0 {
				column.subtract(row[j]/row[p], &columns[p])
			}
		}
	}
}

// clearBelow rotates all that column j has from row i down into that row.
func (c *constraints) clearBelow(i, j int) {
	lower := i // the last row in which the column is not 0, once there is one
	for upper := len(c.rows) - 1; upper >= i; upper-- {
		x, y := c.rows[upper], c.rows[lower]
		if x[j] == 0 && upper > i {
			continue
		}
		if a, b := x[j], y[j]; lower > i {
			r := fold.Givens(&a, &b)
			r.Apply(x, y)
			x[j], y[j], c.rotations = a, b, append(c.rotations, rotation{r, upper, lower})
		}
		lower = upper
	}
}

// A candidate is a column that may become a pivot. Its numbers are scaled.
type candidate struct {
	unit           int
	left, measured float64 // the squares that the pivots leave of it: now, and when last summed afresh
	rounding       float64 // the most that those can be and mean nothing
	ended          bool

	// Errors of random sign, its own less those of the pivots taken from it. A bound
	// in their place would grow exponentially.
	samples [4]float64
}

func newCandidate(j, unit int, size float64) candidate {
	c, bound := candidate{unit: unit, measured: math.Inf(1)}, size/2
	for k := range c.samples {
		c.samples[k] = bound * fold.PseudoRandom(len(c.samples)*j+k)
	}
	c.rounding = bound * bound
	return c
}

// subtract accounts for the errors that come with a multiple of a pivot.
func (c *candidate) subtract(ratio float64, pivot *candidate) {
	squares := 0.0
	for k := range c.samples {
		c.samples[k] -= ratio * pivot.samples[k]
		squares += c.samples[k] * c.samples[k]
	}
	c.rounding = max(c.rounding, squares/float64(len(c.samples)))
}

// update sums what is left of column j, if subtraction has cost that its digits.
func (c *candidate) update(rows [][]float64, j int) {
	if c.left < 1e-8*c.measured {
		c.left = 0
		for _, row := range rows {
			c.left += row[j] * row[j]
		}
		c.measured = c.left
	}
	c.ended = c.ended || c.left <= c.rounding
}

// beats reports whether c is clearly the better pivot. If the rank calls for one when all
// columns have ended, that is the one with most left beside its rounding.
func (c *candidate) beats(other *candidate) bool {
	if c.ended && other.ended {
		return c.left*other.rounding > other.left*c.rounding || other.left == 0
	}
	return other.ended || !c.ended && fold.Ldexp(c.left, 2*(c.unit-other.unit)) > 4*other.left
}
