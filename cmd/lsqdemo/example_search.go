package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// The haystack has a few variables that matter among hundreds that do not.
const (
	haystackRows, haystackColumns = 5000, 400
	haystackGaps                  = 0.02 // the share of values that are missing
	haystackTruth                 = "y = 10 + 3·x17 − 2·x120 + 1.5·x233 + x301 − 0.5·x398 + noise"
)

// haystack generates the data. A missing value is NaN.
func haystack() (x *mat.Dense, y []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	effects := [haystackColumns + 1]float64{17: 3, 120: -2, 233: 1.5, 301: 1, 398: -0.5}
	x, y = mat.NewDenseColMajor(haystackRows, haystackColumns, nil), make([]float64, haystackRows)
	for j, effect := range effects[1:] {
		for i := range y {
			value := random.NormFloat64()
			y[i] += effect * value
			if random.Float64() < haystackGaps {
				value = math.NaN()
			}
			x.Set(i, j, value)
		}
	}
	for i := range y {
		y[i] += 10 + random.NormFloat64()
	}
	return x, y
}

// showSearch finds the variables that matter: it screens them all, and then
// selects among them all.
func showSearch(out io.Writer) error {
	x, y := haystack()

	// The slow way to the R² of each variable is a full fit of each.
	start := time.Now()
	for j := range haystackColumns {
		if _, err := stats.OLS(x.Slice(0, len(y), j, j+1), y); err != nil {
			return err
		}
	}
	fitting := time.Since(start)

	// Screen gives the same R², slopes and p-values in one pass. Each column uses
	// the rows that it has, whatever the gaps in the others.
	start = time.Now()
	screening, err := stats.Screen(x, y)
	if err != nil {
		return err
	}
	screened := time.Since(start)

	// Hardly a row has all the variables, and a selection needs none that does: each
	// step compares two models on the rows that both can use.
	start = time.Now()
	selection, err := stats.Forward(x, y)
	if err != nil {
		return err
	}
	selected := time.Since(start)

	fmt.Fprintf(out, "\n\nA search among %d variables, on %d rows with %g%% of the values missing\n", haystackColumns, haystackRows, 100*haystackGaps)
	fmt.Fprintf(out, "The truth is %s.\n\n%s\n%s\n", haystackTruth, screening.Table(8), selection.Summary())
	fmt.Fprintf(out, "stats.OLS on each variable    %7.2f ms\n", 1000*fitting.Seconds())
	fmt.Fprintf(out, "stats.Screen on all of them   %7.2f ms\n", 1000*screened.Seconds())
	fmt.Fprintf(out, "stats.Forward on all of them  %7.2f ms\n", 1000*selected.Seconds())
	_, err = fmt.Fprintln(out, "\nTo do the same with a CSV file of your own, see lsqdemo -h.")
	return err
}
