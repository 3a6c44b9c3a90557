package stats

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/plain"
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
	kept, err := infer.IndependentRestrictions(r, q)
	if err != nil {
		return FTest{}, err
	}
	t := FTest{DF: len(kept), DFResid: f.solution.DF()}
	if len(kept) < rows {
		t.Notes = []string{fmt.Sprintf("Left out %s that the others imply.", plain.Count(rows-len(kept), "restriction"))}
	}
	var cause infer.Cause
	t.F, t.P, cause = f.solution.Test(r, q, kept)
	if math.IsNaN(t.F) {
		return t.undefined(f.explain(cause)), nil
	}
	return t, nil
}

func (f *Fit) checkRestrictions(r *mat.Dense, q []float64) error {
	rows, cols := r.Dims()
	switch {
	case rows == 0:
		return fmt.Errorf("%w: r has none", mat.ErrTooFewRows)
	case cols != len(f.Coef):
		return fmt.Errorf("%w: r has %s and the fit has %s", mat.ErrShape, plain.Count(cols, "column"), plain.Count(len(f.Coef), "coefficient"))
	case len(q) != rows:
		return fmt.Errorf("%w: r has %s and q has %d", mat.ErrShape, plain.Count(rows, "row"), len(q))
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
