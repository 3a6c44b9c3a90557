package stats_test

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// figure returns a field of a Fit as numbers.
func figure(f *stats.Fit, name string) []float64 {
	lower, upper, _ := f.ConfInt(0.9)
	switch name {
	case "Lower90":
		return lower
	case "Upper90":
		return upper
	case "Cov":
		return testkit.Elements(f.Cov())
	}
	switch field := reflect.ValueOf(*f).FieldByName(name); field.Kind() {
	case reflect.Slice:
		return slices.Clone(field.Interface().([]float64))
	case reflect.Bool:
		return []float64{map[bool]float64{true: 1}[field.Bool()]}
	default:
		return []float64{field.Convert(reflect.TypeFor[float64]()).Float()}
	}
}

func TestAgainstStatsmodels(t *testing.T) {
	var cases []struct {
		Name, Summary string
		X             []testkit.Floats
		Y, Weights    testkit.Floats
		Intercept     bool
		Figures       map[string]testkit.Floats
	}
	testkit.ReadJSON(t, "../testdata/ols.json", &cases)
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			opts := []stats.Option{stats.Weights(c.Weights)}
			if !c.Intercept {
				opts = append(opts, stats.NoIntercept())
			}
			fit := testkit.Must(stats.OLS(testkit.Guarded(testkit.FromRows(c.X), i%2 == 0), c.Y, opts...))
			for name, want := range c.Figures {
				testkit.AllClose(t, name, slices.DeleteFunc(figure(fit, name), math.IsNaN), want, 1e-10)
			}
			testkit.Close(t, "dropped rows", float64(fit.Dropped), float64(len(c.Y))-c.Figures["N"][0], 0)
			if c.Name != "own constant" { // which statsmodels renames
				if got, want := printedNumbers(fit.Summary()), printedNumbers(c.Summary); !slices.EqualFunc(got, want, printsAlike) {
					t.Errorf("printed\n%s\nwant the numbers of\n%s", fit.Summary(), c.Summary)
				}
			}
		})
	}
}

// printedNumbers returns the numbers in a summary's tables: sorted in the first, whose
// layout differs, and then in their order.
func printedNumbers(summary string) []string {
	summary, _, _ = strings.Cut(summary, "Notes:")
	summary = regexp.MustCompile(`(Date|Time): +[\w ,:]+?\d\d   `).ReplaceAllString(summary, "")
	first, rest, _ := strings.Cut(summary, "std err")
	number := regexp.MustCompile(`-?\d[\d.]*(e[-+]\d+)?`)
	return append(slices.Sorted(slices.Values(number.FindAllString(first, -1))), number.FindAllString(rest, -1)...)
}

// printsAlike allows for three digits of a number of which statsmodels shows fewer.
func printsAlike(got, want string) bool {
	parse := func(text string) (value, lastDigit float64, digits int) {
		mantissa, exponent, _ := strings.Cut(text, "e")
		_, decimals, _ := strings.Cut(mantissa, ".")
		power, _ := strconv.Atoi(exponent)
		return testkit.Must(strconv.ParseFloat(text, 64)), math.Pow10(power - len(decimals)), len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0"))
	}
	a, aLast, aDigits := parse(got)
	b, bLast, bDigits := parse(want)
	return a == b && aDigits >= bDigits || bDigits < 3 && aDigits >= 3 && math.Abs(a-b) <= (aLast+bLast)/2
}

func TestSummaryShowsThreeDigits(t *testing.T) {
	random := testkit.Random(1)
	x, noise := testkit.Matrix(random, 50, 1), testkit.Normals(random, 50)
	for scale := 1e-12; scale < 1e12; scale *= 3 {
		y := testkit.Build(50, 1, func(i, _ int) float64 { return scale * (1 - 8.7*x.At(i, 0) + noise[i]) }).Col(0)
		fit := testkit.Must(stats.OLS(x, y))
		lower, upper, _ := fit.ConfInt(0.95)
		_, row, _ := strings.Cut(fit.Summary(), "\nx1")
		for k, want := range map[int]float64{0: fit.Coef[1], 1: fit.StdErr[1], 4: lower[1], 5: upper[1]} {
			testkit.Close(t, row[:76], testkit.Must(strconv.ParseFloat(strings.Fields(row)[k], 64)), want, 0.005)
		}
	}
}

func TestUnderLesserKernels(t *testing.T) { testkit.UnderLesserKernels(t, "Against|NIST") }
