package stats_test

import (
	"fmt"
	"log"
	"math"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func ExampleOLS() {
	x, err := mat.FromColumns([]float64{1, 2, 3, 4, math.NaN()})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := stats.OLS(x, []float64{10, 13, 13, 16, 20}, stats.Names("dose"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f ± %.2f, R² %.2f\n%s\n", fit.Names, fit.Coef, fit.StdErr, fit.R2, fit.Notes[0])
	// Output:
	// [const dose] [8.50 1.80] ± [1.16 0.42], R² 0.90
	// Dropped 1 row with missing values.
}

func ExamplePolynomial() {
	year := []float64{2020, 2021, 2022, 2023, 2024}
	fit, err := stats.Polynomial(year, []float64{0, 1, 8, 27, 64}, 3) // (year − 2020)³
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", fit.Coef)
	// Output: [-8242408000 12241200 -6060 1]
}
