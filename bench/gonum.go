package main

import gmat "gonum.org/v1/gonum/mat"

func (d *dataset) forGonum() (*gmat.Dense, *gmat.VecDense) {
	data, _, _ := d.orders[0].Raw()
	return gmat.NewDense(d.rows, d.cols, data), gmat.NewVecDense(d.rows, d.y)
}

// gonum solves by QR. Its warning of a large condition number still leaves an answer.
func gonum(_ string, d *dataset, _ int) map[string]result {
	x, y := d.forGonum()
	return map[string]result{"gonum": best(func() func() []float64 {
		var coef gmat.VecDense
		_ = coef.SolveVec(x, y)
		return given(coef.RawVector().Data)
	})}
}
