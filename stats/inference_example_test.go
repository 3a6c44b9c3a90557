package stats_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// flatRents returns the area and the floor of ten flats, and their rents.
func flatRents() (x *mat.Dense, rent []float64) {
	return mat.NewDenseColMajor(10, 2, []float64{28, 35, 42, 50, 55, 63, 70, 84, 96, 120, 1, 4, 2, 0, 5, 3, 1, 4, 2, 6}),
		[]float64{510, 640, 660, 720, 880, 900, 930, 1240, 1190, 1820}
}

func ExampleCovariance() {
	x, rent := flatRents()
	street := []int{1, 2, 3, 4, 1, 2, 3, 4, 1, 2}
	for _, covariance := range []stats.CovarianceType{{}, stats.HC3, stats.NeweyWest(2), stats.Cluster(street)} {
		fit, err := stats.OLS(x, rent, stats.Covariance(covariance))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-9s %.2f ± %.2f\n", fit.CovType, fit.Coef[1], fit.StdErr[1])
	}
	// Output:
	// nonrobust 11.69 ± 0.83
	// HC3       11.69 ± 1.65
	// HAC       11.69 ± 0.57
	// cluster   11.69 ± 1.18
}

func ExampleFit_PredictInterval() {
	fit, err := stats.OLS(flatRents())
	if err != nil {
		log.Fatal(err)
	}
	p, err := fit.PredictInterval([]float64{60, 2}, 0.95, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f; the mean is in [%.0f, %.0f], and one flat in [%.0f, %.0f]\n", p.Value, p.MeanLower, p.MeanUpper, p.Lower, p.Upper)
	// Output:
	// 866; the mean is in [814, 918], and one flat in [707, 1025]
}

func ExampleDiagnose() {
	d, err := stats.Diagnose(flatRents())
	if err != nil {
		log.Fatal(err)
	}
	for i, distance := range d.Cook {
		if distance > 1 {
			fmt.Printf("row %d: leverage %.2f, studentized residual %.2f\n", i, d.Leverage[i], d.Studentized[i])
		}
	}
	// Output:
	// row 9: leverage 0.60, studentized residual 3.60
}

func ExampleFit_Test() {
	fit, err := stats.OLS(flatRents())
	if err != nil {
		log.Fatal(err)
	}
	// Is a floor worth as much as two square metres?
	test, err := fit.Test(mat.NewDense(1, 3, []float64{0, -2, 1}), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(test)
	// Output:
	// F(1, 7) = 1.758, p = 0.227
}

func ExampleCompare() {
	x, rent := flatRents()
	line, err := stats.Polynomial(x.Col(0), rent, 1)
	if err != nil {
		log.Fatal(err)
	}
	cubic, err := stats.Polynomial(x.Col(0), rent, 3)
	if err != nil {
		log.Fatal(err)
	}
	test, err := stats.Compare(line, cubic)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(test)
	// Output:
	// F(2, 6) = 3.419, p = 0.102
}

func ExampleFit_MarshalJSON() {
	fit, err := stats.OLS(flatRents())
	if err != nil {
		log.Fatal(err)
	}
	stored, err := json.Marshal(fit)
	if err != nil {
		log.Fatal(err)
	}
	var loaded stats.Fit
	if err := json.Unmarshal(stored, &loaded); err != nil {
		log.Fatal(err)
	}
	rents, err := loaded.PredictRows(mat.NewDense(2, 2, []float64{60, 2, 90, 5}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", rents)
	// Output:
	// [866 1340]
}
