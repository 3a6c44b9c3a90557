package lsq_test

import (
	"fmt"
	"log"

	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func ExampleAccumulator() {
	acc := lsq.NewAccumulator(2)
	if err := acc.Add(mat.NewDense(3, 2, []float64{1, 0, 1, 1, 1, 2}), []float64{1, 3, 4}); err != nil {
		log.Fatal(err)
	}
	if err := acc.AddRow([]float64{1, 3}, 8, 1); err != nil {
		log.Fatal(err)
	}
	s, err := acc.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows: %.2f\n", acc.N(), s.Coef)
	// Output: 4 rows: [0.70 2.20]
}
