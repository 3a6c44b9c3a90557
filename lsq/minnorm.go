package lsq

import (
	"cmp"
	"slices"

	"github.com/qrfit/qrfit/householder"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// The kept rows of the triangle form a trapezoid T, and every solution has
// T·b = Qᵀy. With Tᵀ = P·L, the shortest is P·L⁻ᵀ·Qᵀy.
type rowSpace struct {
	qr    *householder.QR
	order []int // columns of X, largest first, which keeps the small ones' digits
}

func newRowSpace(m *solver.Model, threads parallel.Limit) (*rowSpace, error) {
	order := make([]int, m.Response-1)
	for k := range order {
		order[k] = k + 1
	}
	size := func(j int) float64 { return fold.Ldexp(m.Raw[j], m.Unit(j)) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	transposed := mat.NewDenseColMajor(len(order), len(m.Kept), nil)
	row := make([]float64, m.Response)
	for i := range m.Kept {
		m.RawRow(row, i)
		for k, j := range order {
			transposed.Set(k, i, fold.Ldexp(row[j], m.Unit(j)))
		}
	}
	qr, err := householder.Factor(transposed, mat.Threads(int(threads)))
	return &rowSpace{qr, order}, err
}

// shorten replaces j.coef by the shortest solution for the response in a column.
func (j *job) shorten(response int) (err error) {
	m := &j.model
	if j.rowSpace == nil {
		if j.rowSpace, err = newRowSpace(m, j.data.Threads); err != nil {
			return err
		}
	}
	target, row := mat.NewDense(len(m.Kept), 1, nil), make([]float64, m.Cols)
	for i := range m.Kept {
		m.RawRow(row, i)
		target.Set(i, 0, fold.Ldexp(row[response], m.Unit(response)))
	}
	head, err := mat.SolveLower(j.rowSpace.qr.R().T(), target)
	if err != nil {
		return err
	}
	padded := mat.NewDense(len(j.coef), 1, nil)
	padded.Slice(0, len(m.Kept), 0, 1).Copy(head)
	shortest, err := j.rowSpace.qr.MulQ(padded)
	if err != nil {
		return err
	}
	for k, column := range j.rowSpace.order {
		j.coef[column-1] = shortest.At(k, 0)
	}
	return nil
}
