package search

import (
	"math"

	"github.com/qrfit/qrfit/internal/verdict"
)

// A fit is what a search needs to know of a model.
type fit struct {
	n        int64
	rank     int
	residual float64 // √RSS, and 0 for a perfect fit
	rounding float64 // how far the arithmetic may have moved the residual
	floor    float64 // the largest residual of a perfect fit
}

// fit measures the model, and leaves its coefficients in t.coef.
func (t *tableau) fit() fit {
	relation := t.relation(t.response())
	f := fit{t.n, t.rank, relation.Remainder, relation.ArithmeticError(), relation.Floor(false)}
	f.residual = f.zeroIfPerfect(f.residual)
	return f
}

// zeroIfPerfect returns a residual, or 0 unless that is known to be above the floor.
func (f *fit) zeroIfPerfect(residual float64) float64 {
	if residual > f.floor {
		return residual
	}
	return 0
}

// extension measures a trial that began at the given rank. Every column gained counts
// towards the rank, so that one which came by exchange is paid for like any other.
func (t *tableau) extension(rank int) fit {
	f := t.fit()
	f.rank = rank + len(t.gained())
	return f
}

// contrast fits the model with the columns a, and with b instead. The margin is how
// far rounding may have moved one residual against the other. It can be far below the
// rounding of each, because errors in y and in the shared columns reach both fits: they
// count only as far as the residuals differ in direction, or the coefficients in size.
func (t *tableau) contrast(a, b []int) (withA, withB fit, margin float64) {
	var fits [2]fit
	change := make([]float64, len(t.columns)) // between the two fits' coefficients, by place
	apart := 0.0                              // at least the distance between their residuals
	for side, columns := range [][]int{a, b} {
		m := t.with(columns)
		fits[side] = m.extension(t.rank)
		for i, c := range m.coef {
			j := t.place(m.columns[i].number)
			change[j] = c - change[j]
		}
		explained := 0.0
		for _, row := range m.rows[m.inherited:m.rank] {
			explained = math.Hypot(explained, row[m.response()])
		}
		apart += explained
	}
	withA, withB = fits[0], fits[1]
	if withA.residual == 0 || withB.residual == 0 {
		return withA, withB, 0
	}
	difference := verdict.Relate(&verdict.Norms{Arithmetic: t.remainder(t.response())}, 0)
	for j, c := range change {
		difference.Add(c, j, &t.columns[j].Norms)
	}
	angle := min(apart/max(withA.residual, withB.residual), 1)
	return withA, withB, angle*min(withA.rounding, withB.rounding) + 2*difference.ArithmeticError() + difference.DataError()
}
