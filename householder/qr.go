// Package householder computes QR factorizations with blocked Householder
// reflectors.
//
// [Factor] writes a matrix of any shape as A = Q·R and keeps both. Q stays in
// compact WY form, in about the memory of A; it is applied without being formed.
// A [Triangle] keeps R alone, and so takes any number of rows in constant memory.
//
// Neither pivots. For least squares that copes with dependent columns and refines
// its answer, use package lsq.
package householder

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// QR is the factorization of an m × n matrix. It is safe for concurrent use.
type QR struct {
	q       *fold.Reflectors
	r       *fold.Triangle
	rows    int
	threads parallel.Limit
}

// Factor returns the QR factorization of a, which it neither changes nor keeps.
// The option [mat.Threads] holds for the methods of the result too.
func Factor(a *mat.Dense, opts ...mat.Option) (*QR, error) {
	rows, _ := a.Dims()
	if rows == 0 {
		return nil, fmt.Errorf("%w: a has none", mat.ErrTooFewRows)
	}
	threads := parallel.Last(opts)
	q, r, finite := fold.Factor(a, threads)
	if !finite {
		return nil, notFinite("a", a)
	}
	return &QR{q, r, rows, threads}, nil
}

// notFinite locates the first NaN or Inf.
func notFinite(input string, a *mat.Dense) error {
	rows, cols := a.Dims()
	for i := range rows {
		for j := range cols {
			if v := a.At(i, j); math.IsNaN(v) || math.IsInf(v, 0) {
				return &mat.ValueError{Input: input, Row: i, Column: j, Value: v}
			}
		}
	}
	return mat.ErrNotFinite
}

// R returns the upper-triangular factor, min(m, n) × n. Its diagonal may have either sign.
func (f *QR) R() *mat.Dense { return f.r.R() }

// Q returns the thin factor, m × min(m, n), whose columns are orthonormal. For
// the full one, give [QR.MulQ] the identity.
func (f *QR) Q() *mat.Dense {
	q := mat.NewDenseColMajor(f.rows, f.r.Height, nil)
	for j := range f.r.Height {
		q.Set(j, j, 1)
	}
	f.q.ApplyInPlace(q, false, f.threads)
	return q
}

// MulQ returns Q·b for the full m × m Q, without forming it.
func (f *QR) MulQ(b *mat.Dense) (*mat.Dense, error) { return f.mul(b, false) }

// MulQT returns Qᵀ·b for the full m × m Q, without forming it.
func (f *QR) MulQT(b *mat.Dense) (*mat.Dense, error) { return f.mul(b, true) }

func (f *QR) mul(b *mat.Dense, transpose bool) (*mat.Dense, error) {
	rows, cols := b.Dims()
	if rows != f.rows {
		return nil, fmt.Errorf("%w: a has %d rows and b has %d", mat.ErrShape, f.rows, rows)
	}
	product := mat.NewDenseColMajor(rows, cols, nil)
	product.Copy(b)
	if !f.q.ApplyInPlace(product, transpose, f.threads) {
		return nil, notFinite("b", b)
	}
	return product, nil
}

// Solve returns the x that minimizes ‖A·x − b‖ for each column of b. If a column
// of A depends on the others to working precision, as one must when m < n, the
// error is [mat.ErrSingular].
func (f *QR) Solve(b *mat.Dense) (*mat.Dense, error) {
	if err := f.checkRank(); err != nil {
		return nil, err
	}
	rotated, err := f.MulQT(b)
	if err != nil {
		return nil, err
	}
	_, cols := b.Dims()
	return mat.SolveUpper(f.R(), rotated.Slice(0, f.r.Cols, 0, cols), mat.Threads(int(f.threads)))
}

// Inverse returns A⁻¹ = R⁻¹·Qᵀ, which for a tall A is the pseudo-inverse. It
// fails as [QR.Solve] does.
func (f *QR) Inverse() (*mat.Dense, error) {
	if err := f.checkRank(); err != nil {
		return nil, err
	}
	return mat.SolveUpper(f.R(), f.Q().T(), mat.Threads(int(f.threads)))
}

func (f *QR) checkRank() error {
	r, norms := fold.NewTriangle(f.r.Cols), make([]verdict.Norms, f.r.Cols)
	defer r.Release()
	r.Copy(f.r)
	for j, norm := range r.Norms(nil) {
		norms[j] = verdict.Measure(0, 0, norm, 1, false)
	}
	var rank verdict.Echelon
	rank.Sweep(r, norms, 0, r.Cols, int64(f.rows))
	for j := range r.Cols {
		if !rank.Keeps(j) {
			return fmt.Errorf("%w: column %d depends on those before it", mat.ErrSingular, j)
		}
	}
	return nil
}
