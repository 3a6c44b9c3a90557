package stats_test

import (
	"math"
	"reflect"
	"regexp"
	"slices"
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
				if got, want := printedNumbers(fit.Summary()), printedNumbers(c.Summary); !slices.Equal(got, want) {
					t.Errorf("printed\n%s\nwant the numbers of\n%s", fit.Summary(), c.Summary)
				}
			}
		})
	}
}

// printedNumbers returns the numbers in a summary's tables, sorted.
func printedNumbers(summary string) []string {
	summary, _, _ = strings.Cut(summary, "Notes:")
	summary = regexp.MustCompile(`(Date|Time): +[\w ,:]+?\d\d   `).ReplaceAllString(summary, "")
	numbers := regexp.MustCompile(`-?\d[\d.]*(e[-+]\d+)?`).FindAllString(summary, -1)
	slices.Sort(numbers)
	return numbers
}

func TestUnderLesserKernels(t *testing.T) { testkit.UnderLesserKernels(t, "Against|NIST") }
