package stats_test

import (
	"cmp"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// screenFigures returns each numeric field of the columns as a vector.
func screenFigures(s *stats.Screening) map[string][]float64 {
	figures := map[string][]float64{}
	for _, c := range s.Columns {
		for name, v := range map[string]float64{"N": float64(c.N), "R2": c.R2, "Slope": c.Slope, "Intercept": c.Intercept, "P": c.P, "Q": c.Q} {
			figures[name] = append(figures[name], v)
		}
	}
	return figures
}

// screenRead returns the named columns of a CSV file.
func screenRead(path string, names ...string) *mat.Dense {
	f := testkit.Must(os.Open(path))
	defer f.Close()
	records := testkit.Must(csv.NewReader(f).ReadAll())
	return testkit.Build(len(records)-1, len(names), func(i, j int) float64 {
		if cell := records[i+1][slices.Index(records[0], names[j])]; cell != "" {
			return testkit.Must(strconv.ParseFloat(cell, 64))
		}
		return math.NaN()
	})
}

func TestScreenMatchesR(t *testing.T) {
	var cases []struct {
		Name, File, Response string
		Columns              []string
		X                    []testkit.Floats
		Y, Weights           testkit.Floats
		Given                []int
		Figures              map[string]testkit.Floats
	}
	testkit.ReadJSON(t, "../testdata/screen.json", &cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var x *mat.Dense
			if c.File == "" {
				x = testkit.FromRows(c.X)
			} else {
				path := testkit.Reference(t, "real", c.File)
				x, c.Y = screenRead(path, c.Columns...), screenRead(path, c.Response).Col(0)
			}
			for _, colMajor := range []bool{false, true} {
				got := screenFigures(testkit.Must(stats.Screen(testkit.Guarded(x, colMajor), c.Y, stats.Weights(c.Weights), stats.Given(c.Given...))))
				for _, j := range c.Given { // R fits no model for these
					got["N"][j] = math.NaN()
				}
				for name, want := range c.Figures {
					testkit.AllClose(t, name, got[name], want, 1e-10)
				}
			}
		})
	}
}

func TestScreenMatchesKnownPitfalls(t *testing.T) {
	for _, name := range []string{"screen-degenerate-columns", "screen-overflow"} {
		var c struct {
			Expect struct{ N, R2 map[string]*float64 }
		}
		path := testkit.Reference(t, "cases", name)
		testkit.ReadJSON(t, path+".json", &c)
		names := slices.Sorted(maps.Keys(c.Expect.N))
		x, y := screenRead(path+".csv", names...), screenRead(path+".csv", "y").Col(0)
		for _, got := range testkit.Must(stats.Screen(x, y, stats.Names(names...))).Columns {
			nan := math.NaN()
			testkit.Close(t, got.Name+": N", float64(got.N), *c.Expect.N[got.Name], 0)
			testkit.Close(t, got.Name+": R²", got.R2, *cmp.Or(c.Expect.R2[got.Name], &nan), 1e-12)
		}
	}
}

func TestScreenUnderLesserKernels(t *testing.T) {
	testkit.UnderLesserKernels(t, "Screen(Matches|Keeps|Explains|Refuses)")
}
