package infer

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// Variances are the diagonal of a model's scaled (XᵀWX)⁻¹, which all its responses share.
type Variances []float64

// Set takes those of m, and reuses the memory of v.
func (v *Variances) Set(m *solver.Model) {
	b, rank := m.Basis(), m.Rank()
	*v = scratch.Zeros(*v, rank)
	if b.Correction == nil {
		b.Variances(*v)
		return
	}
	inverse, column := mat.NewDense(rank, rank, nil), make([]wide.Float, rank)
	for k := range rank {
		b.Column(column, k)
		for i, element := range column[:k+1] {
			inverse.Set(i, k, element.Hi)
		}
	}
	rowNorms(*v, mat.Mul(inverse, b.Correction, mat.Threads(int(m.Data().Threads))))
	for i, norm := range *v {
		(*v)[i] = norm * norm
	}
}

// Brief is [Brief] for any estimate of the model.
func (v Variances) Brief(m *solver.Model, e *solver.Estimate, coef, stdErr []float64) verdict.Squares {
	squares, df := e.Squares(), float64(m.N()-int64(m.Rank()))
	for i, variance := range v {
		j := m.Kept(i)
		coef[j], stdErr[j] = e.Coef(j), fold.Ldexp(math.Sqrt(squares.Residual/df*variance), e.Unit()-m.Unit(j))
	}
	return squares
}

// Brief is the least of a regression, for loops over many small models. It sets the
// coefficients that are not aliased and their standard errors, and returns the sums of
// squares. Room has a number for each of those coefficients.
func Brief(m *solver.Model, coef, stdErr, room []float64) verdict.Squares {
	variances := Variances(room)
	variances.Set(m)
	return variances.Brief(m, m.Estimate(0, solver.Residuals), coef, stdErr)
}
