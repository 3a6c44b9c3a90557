package main

import (
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// wholeSolve is the peer of an accumulator: all the rows at once.
func wholeSolve(_ string, d *dataset, _ int) map[string]result {
	return map[string]result{"lsq.Solve": best(solve(d.orders[0], d.y))}
}

func batches(x *mat.Dense, y []float64) call {
	rows, cols := x.Dims()
	return func() func() []float64 {
		acc := lsq.NewAccumulator(cols)
		for i := 0; i < rows; i += 1000 {
			end := min(i+1000, rows)
			check(acc.Add(x.Slice(i, end, 0, cols), y[i:end]))
		}
		return given(must(acc.Solve()).Coef)
	}
}

func singleRows(x *mat.Dense, y []float64) call {
	_, cols := x.Dims()
	data, _, _ := x.Clone().Raw() // single rows have only the one order
	return func() func() []float64 {
		acc := lsq.NewAccumulator(cols)
		for i, response := range y {
			check(acc.AddRow(data[i*cols:][:cols], response, 1))
		}
		return given(must(acc.Solve()).Coef)
	}
}
