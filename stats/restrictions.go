package stats

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// An FTest is the result of [Fit.Test] or [Compare].
type FTest struct {
	F, P    float64
	DF      int   // the number of independent restrictions
	DFResid int64 // the degrees of freedom of the denominator
	Notes   []string
}

// String returns the test on one line, followed by any notes.
func (t FTest) String() string {
	line := fmt.Sprintf("F(%d, %d) = %s, p = %s", t.DF, t.DFResid, significant(t.F, 4), significant(t.P, 3))
	if t.Notes != nil {
		line += "\n" + formatNotes(t.Notes)
	}
	return line
}

func (t FTest) undefined(reason string) FTest {
	t.F, t.P, t.Notes = math.NaN(), math.NaN(), append(t.Notes, "F is undefined: "+reason+".")
	return t
}

const leavesNoNoise = "the fit is perfect, and leaves no noise to compare with"

// Test tests the restrictions r·Coef = q under the fit's covariance. Each row of
// r has an element for each coefficient, the intercept included; a nil q is zero.
// Rows that follow from earlier ones are left out. A contradiction, or a
// restriction on an aliased coefficient, is [mat.ErrSingular].
func (f *Fit) Test(r *mat.Dense, q []float64) (FTest, error) {
	rows, _ := r.Dims()
	if q == nil {
		q = make([]float64, rows)
	}
	if err := f.checkRestrictions(r, q); err != nil {
		return FTest{}, err
	}
	kept, err := independentRestrictions(r, q)
	if err != nil {
		return FTest{}, err
	}
	s := &f.solution
	t := FTest{DF: len(kept), DFResid: s.noise.df}
	if len(kept) < rows {
		t.Notes = []string{fmt.Sprintf("Left out %s that the others imply.", count(rows-len(kept), "restriction"))}
	}
	if !(s.noise.sigma > 0) {
		return t.undefined(leavesNoNoise), nil
	}
	tested, misses := mat.NewDense(len(kept), s.rank(), nil), make([]float64, len(kept))
	var done [][]wide.Float
	for k, v := range s.restrictions(r, q, kept) {
		if !orthonormalize(v, done) {
			return t.undefined("the estimates are too closely correlated to tell the restrictions apart"), nil
		}
		done, misses[k] = append(done, v), v[s.rank()].Hi
		for i := range s.rank() {
			tested.Set(k, i, v[i].Hi)
		}
	}
	if t.F, t.P = s.noise.wald(s.corrected(tested, 0), misses, 0); math.IsNaN(t.F) {
		return t.undefined(s.noise.blindSpot()), nil
	}
	return t, nil
}

func (f *Fit) checkRestrictions(r *mat.Dense, q []float64) error {
	rows, cols := r.Dims()
	switch {
	case rows == 0:
		return fmt.Errorf("%w: r has none", mat.ErrTooFewRows)
	case cols != len(f.Coef):
		return fmt.Errorf("%w: r has %s and the fit has %s", mat.ErrShape, count(cols, "column"), count(len(f.Coef), "coefficient"))
	case len(q) != rows:
		return fmt.Errorf("%w: r has %s and q has %d", mat.ErrShape, count(rows, "row"), len(q))
	}
	for i, target := range q {
		if target-target != 0 {
			return &mat.ValueError{Input: "q", Row: i, Column: -1, Value: target}
		}
		for j, v := range r.Row(i) {
			if v-v != 0 {
				return &mat.ValueError{Input: "r", Row: i, Column: j, Name: f.Names[j], Value: v}
			}
			if v != 0 && f.Aliased[j] {
				return fmt.Errorf("%w: row %d of r restricts %q, which is aliased", mat.ErrSingular, i, f.Names[j])
			}
		}
	}
	return nil
}

// independentRestrictions returns the rows of r that do not follow from earlier
// ones. The system has a solution if q adds none to them.
func independentRestrictions(r *mat.Dense, q []float64) ([]int, error) {
	rows, cols := r.Dims()
	system := mat.NewDense(cols+1, rows, nil) // transposed, and free of the coefficients' units
	for j := range cols + 1 {
		column := q
		if j < cols {
			column = r.Col(j)
		}
		size := 0.0
		for _, v := range column {
			size = max(size, math.Abs(v))
		}
		_, exp := math.Frexp(size)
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

func independentColumns(a *mat.Dense) ([]int, error) {
	var data solver.Problem
	var m solver.Model
	rows, _ := a.Dims()
	if err := data.Set(a, make([]float64, rows)); err != nil {
		return nil, err
	}
	if err := m.Reduce(&data); err != nil {
		return nil, err
	}
	m.Decide(1, false)
	for k := range m.Kept {
		m.Kept[k]-- // the model's column 0 is the ones
	}
	return m.Kept, nil
}

// restrictions returns, for each chosen row of r, a multiple of that row times
// R⁻¹ followed by the amount by which the fit misses q.
func (s *solution) restrictions(r *mat.Dense, q []float64, chosen []int) [][]wide.Float {
	var columns, vectors [][]wide.Float
	for k := range s.coef {
		columns = append(columns, s.expanded(s.column(k)))
	}
	columns = append(columns, s.expanded(s.coef))
	for _, i := range chosen {
		row, top := r.Row(i), math.MinInt32
		for j, v := range row {
			if _, exp := math.Frexp(v); v != 0 {
				top = max(top, exp+s.exponent(j))
			}
		}
		terms, v := make([]wide.Float, len(row)), make([]wide.Float, len(columns))
		for j, place := range s.place {
			terms[place].Hi = math.Ldexp(row[j], s.exponent(j)-top)
		}
		for k, column := range columns {
			v[k] = wideDot(column, terms)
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
