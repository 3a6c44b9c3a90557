package stats_test

import (
	"fmt"
	"log"
	"math"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// selectWaves returns five waves, and a response made of the second and the fourth.
func selectWaves() (*mat.Dense, []float64) {
	x, y := mat.NewDense(40, 5, nil), make([]float64, 40)
	for i := range y {
		for j := range 5 {
			x.Set(i, j, math.Sin(float64(i*(j+1))))
		}
		y[i] = 10 + 2*x.At(i, 1) - 3*x.At(i, 3) + math.Cos(float64(i*i))/2
	}
	return x, y
}

func ExampleForward() {
	x, y := selectWaves()
	s, err := stats.Forward(x, y)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(s)
	fmt.Printf("columns %v, coefficients %.1f\n", s.Columns, s.Fit.Coef)
	// Output:
	// Forward selection for y by BIC, on 40 rows
	//
	// Step       R-squared      BIC
	// -----------------------------
	// 0  start      0.0000  189.348
	// 1  add x4     0.6621  149.636
	// 2  add x2     0.9811   37.992
	//
	// Selected: x2, x4
	// columns [1 3], coefficients [10.1 2.0 -3.0]
}

func ExampleBackward() {
	x, y := selectWaves()
	s, err := stats.Backward(x, y, stats.Criterion(stats.PValues(0.05, 0.1)), stats.Force(0))
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range s.Steps {
		fmt.Printf("%s %s at p = %.2f\n", step.Action, step.Term, step.Criterion)
	}
	// Output:
	// drop x3 at p = 0.94
	// drop x5 at p = 0.79
}

func ExampleStepwise() {
	x, y := selectWaves()
	s, err := stats.Stepwise(x, y, stats.Criterion(stats.AICc), stats.Group("slow", 0, 1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Terms, s.Columns)
	// Output:
	// [slow x4] [0 1 3]
}

func ExampleBestSubsets() {
	x, y := selectWaves()
	s, err := stats.BestSubsets(x, y, stats.MaxTerms(3))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(s)
	// Output:
	// Best subsets for y by BIC, on 40 rows
	//
	// Size  R-squared      BIC  Terms
	// -------------------------------
	// 0        0.0000  189.348  (none)
	// 1        0.6621  149.636  x4
	// 2 *      0.9811   37.992  x2, x4
	// 3        0.9811   41.602  x2, x4, x5
}
