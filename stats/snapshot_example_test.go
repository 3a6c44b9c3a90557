package stats_test

import (
	"fmt"
	"log"

	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/stats"
)

func ExampleFromAccumulator() {
	acc := lsq.NewAccumulator(1)
	for day, height := range []float64{1, 3, 4, 8} {
		if err := acc.AddRow([]float64{float64(day)}, height, 1); err != nil {
			log.Fatal(err)
		}
	}
	fit, err := stats.FromAccumulator(acc).OLS(stats.Names("day"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.2f ± %.2f\n", fit.Names[1], fit.Coef[1], fit.StdErr[1])
	// Output: day: 2.20 ± 0.42
}
