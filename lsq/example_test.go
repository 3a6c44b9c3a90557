package lsq_test

import (
	"fmt"
	"log"

	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func ExampleSolve() {
	x := mat.NewDense(4, 2, []float64{ // ones, and Unix time in milliseconds
		1, 1_800_000_000_000,
		1, 1_800_000_020_000,
		1, 1_800_000_040_000,
		1, 1_800_000_060_000,
	})
	s, err := lsq.Solve(x, []float64{10, 13, 13, 16})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.12f a second\n", 1000*s.Coef[1])
	// Output: 0.090000000000 a second
}

func ExampleMinNorm() {
	s, err := lsq.Solve(mat.NewDense(1, 2, []float64{3, 4}), []float64{25}, lsq.MinNorm())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", s.Coef)
	// Output: [3.000 4.000]
}
