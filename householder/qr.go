package householder

import (
	"fmt"
	"math"
	"sync"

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

	fullRank func() error // checkRank, run once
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
	f := &QR{q: q, r: r, rows: rows, threads: threads}
	f.fullRank = sync.OnceValue(f.checkRank)
	return f, nil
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

// R returns the upper-triangular factor, min(m, n) × n. Its diagonal may have either
// sign. An element too large for a float64 is ±Inf, which the other methods do not mind.
func (f *QR) R() *mat.Dense { return f.r.R() }

// Q returns the thin factor, m × min(m, n), whose columns are orthonormal. For
// the full one, give [QR.MulQ] the identity.
func (f *QR) Q() *mat.Dense { return f.q.Thin(f.threads) }

// MulQ returns Q·b for the full m × m Q, without forming it.
func (f *QR) MulQ(b *mat.Dense) (*mat.Dense, error) { return f.mul(f.q.Mul, b) }

// MulQT returns Qᵀ·b for the full m × m Q, without forming it.
func (f *QR) MulQT(b *mat.Dense) (*mat.Dense, error) { return f.mul(f.q.MulTransposed, b) }

func (f *QR) mul(apply func(dst, b *mat.Dense, exp []int, threads parallel.Limit), b *mat.Dense) (*mat.Dense, error) {
	exp, err := f.exponents(b)
	if err != nil {
		return nil, err
	}
	product := mat.NewDenseColMajor(f.rows, len(exp), nil)
	apply(product, b, exp, f.threads)
	return unscale("product", product, nil, exp)
}

// exponents checks b, and returns the powers of two that bring its columns into range.
func (f *QR) exponents(b *mat.Dense) ([]int, error) {
	if rows, _ := b.Dims(); rows != f.rows {
		return nil, fmt.Errorf("%w: a has %d rows and b has %d", mat.ErrShape, f.rows, rows)
	}
	exp, finite := fold.Exponents(fold.Matrix{Dense: b})
	if !finite {
		return nil, notFinite("b", b)
	}
	return exp, nil
}

// unscale multiplies element (i, j) of x by 2^(ofColumn[j] − ofRow[i]). Nil is all 0.
func unscale(what string, x *mat.Dense, ofRow, ofColumn []int) (*mat.Dense, error) {
	rows, cols := x.Dims()
	at := func(exp []int, i int) int {
		if exp == nil {
			return 0
		}
		return exp[i]
	}
	for j := range cols {
		for i := 0; i < rows && (ofRow != nil || at(ofColumn, j) != 0); i++ {
			x.Set(i, j, fold.Ldexp(x.At(i, j), at(ofColumn, j)-at(ofRow, i)))
			if math.IsInf(x.At(i, j), 0) {
				return nil, fmt.Errorf("%w: row %d, column %d of the %s overflows", mat.ErrNotFinite, i, j, what)
			}
		}
	}
	return x, nil
}

// Solve returns the x that minimizes ‖A·x − b‖ for each column of b. If a column
// of A depends on the others to working precision, as one must when m < n, the
// error is [mat.ErrSingular].
func (f *QR) Solve(b *mat.Dense) (*mat.Dense, error) {
	if err := f.fullRank(); err != nil {
		return nil, err
	}
	exp, err := f.exponents(b)
	if err != nil {
		return nil, err
	}
	rotated := mat.NewDense(f.r.Cols, len(exp), nil)
	f.q.MulTransposed(rotated, b, exp, f.threads)
	return f.substitute("solution", rotated, exp)
}

// Inverse returns A⁻¹ = R⁻¹·Qᵀ, which for a tall A is the pseudo-inverse. It
// fails as [QR.Solve] does.
func (f *QR) Inverse() (*mat.Dense, error) {
	if err := f.fullRank(); err != nil {
		return nil, err
	}
	return f.substitute("inverse", f.Q().T(), nil)
}

// substitute returns R⁻¹·b for a b whose columns are held divided by 2^exp.
func (f *QR) substitute(what string, b *mat.Dense, exp []int) (*mat.Dense, error) {
	x, err := mat.SolveUpper(mat.NewDenseStrided(f.r.Cols, f.r.Cols, f.r.Data, f.r.Stride, 1), b, mat.Threads(int(f.threads)))
	if err != nil {
		return nil, err
	}
	return unscale(what, x, f.r.Exp, exp)
}

func (f *QR) checkRank() error {
	r, norms := fold.NewTriangle(f.r.Cols), make([]verdict.Norms, f.r.Cols)
	defer r.Release()
	r.Copy(f.r)
	for j, norm := range r.Norms(nil) {
		norms[j].Measure(0, 0, norm, verdict.NoDiscount, false)
	}
	var rank verdict.Echelon
	rank.Scan(r, norms, 0, r.Cols, int64(f.rows))
	for j := range r.Cols {
		if !rank.Keeps(j) {
			return fmt.Errorf("%w: column %d depends on those before it", mat.ErrSingular, j)
		}
	}
	return nil
}
