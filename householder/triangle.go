package householder

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// A Triangle is the R of all the rows folded into it, without their Q.
type Triangle struct{ r fold.Triangle }

// NewTriangle returns a triangle of no rows.
func NewTriangle(cols int) *Triangle {
	t := new(Triangle)
	t.r.Reset(cols)
	return t
}

// Fold adds the rows of a, reading them once, a tile at a time. After an error
// the triangle is as it was. Two triangles merge by folding one's R into the other.
func (t *Triangle) Fold(a *mat.Dense, opts ...mat.Option) error {
	if _, cols := a.Dims(); cols != t.r.Cols {
		return fmt.Errorf("%w: the triangle has %d columns and a has %d", mat.ErrShape, t.r.Cols, cols)
	}
	if !t.r.Fold(fold.Matrix{Dense: a}, parallel.Last(opts)) {
		return notFinite("a", a)
	}
	return nil
}

// R returns a copy of the triangle, with no more rows than were folded. An
// element too large for a float64 is ±Inf in the copy alone.
func (t *Triangle) R() *mat.Dense { return t.r.R() }
