package mat

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/parallel"
)

// An Option adjusts one call, here or in package householder.
type Option parallel.Option

// Threads limits a call to n threads. By default, or if n < 1, the limit is
// GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option { return Option(parallel.Limit(n).Option()) }

// Mul returns the product a·b. If a is b.T() it takes half the work.
func Mul(a, b *Dense, opts ...Option) *Dense {
	if a.isTransposeOf(b) {
		return b.gram(parallel.Last(opts))
	}
	c := NewDense(a.rows, b.cols, nil)
	if a.colStride != 1 && b.colStride != 1 {
		c = NewDenseColMajor(c.rows, c.cols, c.data)
	}
	c.AddMul(1, a, b, opts...)
	return c
}

func (m *Dense) isTransposeOf(b *Dense) bool {
	return len(m.data) > 0 && len(b.data) > 0 && &m.data[0] == &b.data[0] &&
		m.rows == b.cols && m.cols == b.rows && m.rowStride == b.colStride && m.colStride == b.rowStride
}

// MulVec returns the product a·x.
func MulVec(a *Dense, x []float64, opts ...Option) []float64 {
	y := NewDenseColMajor(a.rows, 1, nil)
	y.AddMul(1, a, &Dense{x, len(x), 1, 1, len(x)}, opts...)
	return y.data
}

// AddMul adds alpha·a·b to m, which must not overlap a or b.
func (m *Dense) AddMul(alpha float64, a, b *Dense, opts ...Option) {
	newProduct(alpha, a, b, m).compute(parallel.Last(opts))
}

// A product is c += alpha·a·b with c column-major, as the kernel wants it.
type product struct {
	alpha   float64
	a, b, c Dense
}

func newProduct(alpha float64, a, b, c *Dense) product {
	if a.cols != b.rows || c.rows != a.rows || c.cols != b.cols {
		panic(fmt.Sprintf("mat: product of %d × %d and %d × %d into %d × %d", a.rows, a.cols, b.rows, b.cols, c.rows, c.cols))
	}
	if c.rowStride != 1 || c.rows == 1 && c.colStride == 1 {
		a, b, c = b.T(), a.T(), c.T()
	}
	return product{alpha: alpha, a: *a, b: *b, c: *c}
}

// part returns the product for rows i0 to i1−1 and columns j0 to j1−1 of c.
func (p *product) part(i0, i1, j0, j1 int) product {
	depth := p.a.cols
	return product{p.alpha, p.a.slice(i0, i1, 0, depth), p.b.slice(0, depth, j0, j1), p.c.slice(i0, i1, j0, j1)}
}

// layer returns the product for terms k0 to k1−1 of each sum.
func (p product) layer(k0, k1 int) product {
	p.a, p.b = p.a.slice(0, p.a.rows, k0, k1), p.b.slice(k0, k1, 0, p.b.cols)
	return p
}
