package infer

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// Test is the F test of the chosen rows of r·coef = q, which are independent and touch
// no aliased coefficient. The cause says why F is NaN, if it is.
func (s *Solution) Test(r *mat.Dense, q []float64, chosen []int) (f, p float64, cause Cause) {
	return s.test(s.restrictions(r, q, chosen, s.exponent))
}

func (s *Solution) test(vectors [][]wide.Float) (f, p float64, cause Cause) {
	both := whitened(rounded(vectors))
	if both == nil {
		for k, v := range vectors {
			if !orthonormalize(v, vectors[:k]) {
				return math.NaN(), math.NaN(), Correlated
			}
		}
		both = rounded(vectors)
	}
	coordinates := s.corrected(*both.Slice(0, len(vectors), 0, s.rank()), 0)
	f, p = s.covariance.wald(&coordinates, both.Col(s.rank()), 0)
	return f, p, s.Cause()
}

func rounded(vectors [][]wide.Float) *mat.Dense {
	a := mat.NewDense(len(vectors), len(vectors[0]), nil)
	for k, v := range vectors {
		for i, x := range v {
			a.Set(k, i, x.Hi)
		}
	}
	return a
}

// whitened returns combinations of the rows that are orthonormal but for their last
// elements, or nil if the rows are too nearly parallel for working precision.
func whitened(a *mat.Dense) *mat.Dense {
	rows, cols := a.Dims()
	coordinates := a.Slice(0, rows, 0, cols-1)
	r := triangle(fold.Matrix{Dense: coordinates.T()}, 0)
	if r == nil {
		return nil
	}
	inverse, err := solver.Invert(r, 0)
	if err != nil {
		return nil
	}
	lengths := rowNorms(make([]float64, rows), coordinates)
	for k, reciprocal := range rowNorms(make([]float64, rows), inverse) {
		if !(lengths[k]*reciprocal < 100) { // the row's length over its distance from the others
			return nil
		}
	}
	return mat.Mul(inverse.T(), a)
}

// IndependentRestrictions returns the rows of r that do not follow from earlier
// ones. The system has a solution if q adds none to them.
func IndependentRestrictions(r *mat.Dense, q []float64) ([]int, error) {
	rows, cols := r.Dims()
	system := mat.NewDense(cols+1, rows, nil) // transposed, and free of the coefficients' units
	for j := range cols + 1 {
		column := q
		if j < cols {
			column = r.Col(j)
		}
		_, exp := math.Frexp(fold.Largest(column))
		for i, v := range column {
			system.Set(j, i, math.Ldexp(v, -exp))
		}
	}
	kept, err := independentColumns(system.Slice(0, cols, 0, rows))
	if err != nil {
		return nil, err
	}
	withTargets, err := independentColumns(system)
	switch {
	case err != nil:
		return nil, err
	case len(withTargets) > len(kept):
		return nil, fmt.Errorf("%w: the restrictions contradict each other", mat.ErrSingular)
	case len(kept) == 0:
		return nil, fmt.Errorf("%w: r is all zeros", mat.ErrSingular)
	}
	return kept, nil
}

func independentColumns(a *mat.Dense) (kept []int, err error) {
	rows, _ := a.Dims()
	m, err := solver.New(&solver.Problem{X: *a, Y: *mat.NewDense(rows, 1, nil)})
	if err != nil {
		return nil, err
	}
	defer m.Release()
	for i := range m.Rank() {
		kept = append(kept, m.Kept(i))
	}
	return kept, nil
}

// restrictions returns, for each chosen row of r, a multiple of that row times
// R⁻¹ followed by the amount by which the fit misses q. Column j of r applies to the
// scaled coefficient times 2^exponent(j).
func (s *Solution) restrictions(r *mat.Dense, q []float64, chosen []int, exponent func(j int) int) [][]wide.Float {
	var columns, vectors [][]wide.Float
	for k := range s.coef {
		columns = append(columns, s.expanded(s.column(k)))
	}
	columns = append(columns, s.expanded(s.coef))
	for _, i := range chosen {
		row, top := r.Row(i), math.MinInt32
		for j, v := range row {
			if _, exp := math.Frexp(v); v != 0 {
				top = max(top, exp+exponent(j))
			}
		}
		v := make([]wide.Float, len(columns))
		for j, place := range s.place {
			term := wide.Float{Hi: math.Ldexp(row[j], exponent(j)-top)}
			for k := place; k < len(columns) && term.Hi != 0; k++ {
				v[k] = v[k].Add(columns[k][place].Mul(term))
			}
		}
		v[s.rank()] = v[s.rank()].Add(wide.Float{Hi: -math.Ldexp(q[i], -top)})
		vectors = append(vectors, v)
	}
	return vectors
}

// orthonormalize is a step of Gram and Schmidt's method, which the last element
// of each vector only follows. It needs doubled precision: on timestamps, the
// intercept and the slope are all but the same restriction. It reports whether
// enough digits of v are left.
func orthonormalize(v []wide.Float, done [][]wide.Float) bool {
	rounded := make([]float64, len(v)-1)
	measure := func() float64 {
		for i := range rounded {
			rounded[i] = v[i].Hi
		}
		return norm(rounded)
	}
	start := measure()
	length := start
	for before := math.Inf(1); length < before/4 && length > 1e-25*start; before, length = length, measure() {
		for _, u := range done {
			overlap := 0.0
			for i := range rounded {
				overlap += u[i].Hi * v[i].Hi
			}
			for i := range v {
				v[i] = v[i].Add(u[i].Mul(wide.Float{Hi: -overlap}))
			}
		}
	}
	for i := range v {
		v[i] = v[i].Mul(wide.Float{Hi: 1 / length})
	}
	return length > 1e-25*start
}
