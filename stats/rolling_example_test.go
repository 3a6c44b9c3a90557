package stats_test

import (
	"fmt"
	"log"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func ExampleRolling() {
	x := mat.NewDense(6, 1, []float64{1, 2, 3, 4, 5, 6})
	fit, err := stats.Rolling(x, []float64{1, 3, 4, 8, 13, 15}, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("slopes %.1f\n", fit.Coef.Col(1))
	// Output: slopes [NaN NaN 1.5 2.5 4.5 3.5]
}
