// Package nist reads the linear regression sets of NIST's Statistical Reference
// Datasets, as NIST publishes them, for tests and benchmarks.
package nist

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/mat"
)

// A Set is data and its certified results.
type Set struct {
	Name         string
	X            *mat.Dense // without an intercept; powers are correctly rounded
	Y            []float64
	Intercept    bool
	Degree       int // 0 if the model is no polynomial
	Coef, StdErr []float64
}

var names = []string{"Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1", "Wampler2", "Wampler3", "Wampler4", "Wampler5"}

var parameter = regexp.MustCompile(`^B\d+$`)

// Load reads all eleven .dat files from a folder.
func Load(folder string) (sets []Set, err error) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(folder, name+".dat"))
		if err != nil {
			return nil, err
		}
		set, err := parse(name, string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func parse(name, text string) (set Set, err error) {
	const headerLines = 60
	set.Name = name
	var rows [][]float64
	for i, line := range strings.Split(text, "\n") {
		fields := strings.Fields(line)
		if values := numbers(fields); i >= headerLines && len(values) > 1 {
			set.Y, rows = append(set.Y, values[0]), append(rows, values[1:])
		} else if len(values) == 2 && parameter.MatchString(fields[0]) {
			set.Intercept = set.Intercept || fields[0] == "B0"
			set.Coef, set.StdErr = append(set.Coef, values[0]), append(set.StdErr, values[1])
		}
	}
	if rows == nil || set.Coef == nil {
		return set, mat.ErrFormat
	}
	if len(rows[0]) == 1 {
		if set.Degree = len(set.Coef); set.Intercept {
			set.Degree--
		}
		for i, row := range rows {
			rows[i] = powers(row[0], set.Degree)
		}
	}
	set.X, err = mat.FromRows(rows...)
	return set, err
}

func numbers(fields []string) (values []float64) {
	for _, field := range fields {
		if v, err := strconv.ParseFloat(field, 64); err == nil {
			values = append(values, v)
		}
	}
	return values
}

func powers(x float64, degree int) []float64 {
	rounded, power := make([]float64, degree), big.NewFloat(1).SetPrec(1000)
	for k := range rounded {
		rounded[k], _ = power.Mul(power, big.NewFloat(x)).Float64()
	}
	return rounded
}

// Digits returns the fewest correct digits, from 0 to 15. For a certified 0 it
// counts decimal places.
func Digits(got, certified []float64) float64 {
	worst := 1e-15
	for j, want := range certified {
		miss := math.Abs(got[j] - want)
		if want != 0 {
			miss /= math.Abs(want)
		}
		worst = max(worst, miss)
	}
	if !(worst < 1) {
		return 0
	}
	return -math.Log10(worst)
}
