package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// Observations say which rows of a problem count, for those who read its
// columns a few at a time.
type Observations struct {
	N     int64
	Roots []float64 // √w, and 0 in a row that is no observation
	Shift []float64 // as in a [Reduction]
}

// Observe reads a problem of one response once.
func (p *Problem) Observe() (*Observations, error) {
	rows, cols := p.Dims()
	row, valid := heaviest(p.Weights)
	roots := mat.MulVec(&p.X, make([]float64, cols-2), mat.Threads(int(p.Threads))) // 0·x is NaN unless x is finite
	asm.Axpy(0, p.Y.Col(0), roots)
	if !valid || !fold.Finite(roots) && (holdsInf(&p.X) || holdsInf(&p.Y)) {
		return nil, p.FirstBadValue()
	}
	o, r := &Observations{Roots: roots, Shift: make([]float64, cols)}, reader{Problem: *p}
	for i := 0; i < rows; i += len(ones) {
		n := min(len(ones), rows-i)
		o.N += int64(asm.Roots(roots[i:][:n], r.weights(i, n)))
	}
	p.chooseShift(o.Shift, row)
	return o, nil
}

func holdsInf(a *mat.Dense) bool {
	if _, _, colStride := a.Raw(); colStride != 1 {
		a = a.T()
	}
	rows, cols := a.Dims()
	data, stride, _ := a.Raw()
	for i := 0; i < rows && cols > 0; i++ {
		if fold.HoldsInf(data[i*stride:][:cols]) {
			return true
		}
	}
	return false
}
