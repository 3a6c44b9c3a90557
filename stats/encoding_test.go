package stats_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// storedModelData is the data of testdata/model-v1.json, an HC3 fit with
// timestamps, an aliased column, a row of leverage 1, weights and a gap.
func storedModelData() (x *mat.Dense, y, w []float64) {
	x = testkit.Build(14, 4, func(i, j int) float64 {
		return []float64{1.8e12 + float64(6e4*i+i*i), float64(i * i % 5), float64(2 - i*i%5), indicatorOf(i == 6)}[j]
	})
	y = []float64{3.1, 4.1, 5.9, 2.6, 5.3, 5.8, 9.7, 9.3, math.NaN(), 8.4, 6.2, 6.4, 13.3, 8.3}
	return x, y, testkit.Build(14, 1, func(i, _ int) float64 { return float64(1 + i%3) }).Col(0)
}

type fitAndRows struct {
	fit  *stats.Fit
	rows *mat.Dense
}

func fitsToStore() []fitAndRows {
	x, y, w := storedModelData()
	time, empty := x.Slice(0, 14, 0, 1), mat.NewDense(14, 0, nil)
	huge := testkit.Build(14, 1, func(i, _ int) float64 { return 1e170 * y[i] }).Col(0)
	return []fitAndRows{
		{testkit.Must(stats.OLS(x, y, stats.Weights(w), stats.Covariance(stats.HC3), stats.Names("<b>", "\"\n", "温度", ""))), x},
		{testkit.Must(stats.OLS(x, huge, stats.NoIntercept(), stats.Covariance(stats.Cluster(idsModulo(14, 3))))), x},
		{testkit.Must(stats.Polynomial(time.Col(0), y, 3, stats.Covariance(stats.NeweyWest(2)))), time},
		{testkit.Must(stats.Polynomial(x.Col(1), huge, 4, stats.NoIntercept())), x.Slice(0, 14, 1, 2)},
		{testkit.Must(stats.OLS(x.Slice(0, 2, 0, 4), y[:2])), x},
		{testkit.Must(stats.OLS(empty, y, stats.NoIntercept())), empty},
		{testkit.Must(snapshotOfRows(x, w).OLS()), x},
		{testkit.Must(stats.OLS(x, y, stats.Group("g", 1, 3))), x},
		{testkit.Must(stats.OLS(x, x.Col(1))), x},
	}
}

// behaviourOf prints what every method of a fit returns, to the last bit.
func behaviourOf(f *stats.Fit, rows *mat.Dense) string {
	predictions, err := f.PredictIntervals(rows, 0.9)
	p := len(f.Coef)
	test, refusal := f.Test(testkit.Build(min(p, 2), p, func(i, j int) float64 { return indicatorOf(i == j) }), nil)
	_, same := stats.Compare(f, f)
	return fmt.Sprint(f.Summary(), f.Coef, f.StdErr, f.RSS, testkit.Elements(f.Cov()), predictions, err, test.F, test, refusal, same)
}

func TestLoadedFitBehavesTheSame(t *testing.T) {
	cases := fitsToStore()
	for seed := range testkit.Trials(40) {
		p := testkit.HardProblem(seed)
		cases = append(cases, fitAndRows{testkit.Must(stats.OLS(p.X, p.Y, stats.Weights(p.Weights))), p.X})
	}
	for i, c := range cases {
		stored, loaded := testkit.Must(json.Marshal(*c.fit)), new(stats.Fit)
		if err := json.Unmarshal(stored, loaded); err != nil {
			t.Fatalf("case %d: %v", i, err)
		}
		if got, want := behaviourOf(loaded, c.rows), behaviourOf(c.fit, c.rows); got != want || loaded.Residuals != nil {
			t.Errorf("case %d: got\n%s\nwant\n%s", i, got, want)
		}
		if !bytes.Equal(testkit.Must(json.Marshal(loaded)), stored) {
			t.Errorf("case %d changes when it is stored again", i)
		}
	}
}

func TestStoredVersion1(t *testing.T) {
	var f stats.Fit
	testkit.ReadJSON(t, "../testdata/model-v1.json", &f)
	x, y, w := storedModelData()
	testkit.AllClose(t, "Coef", f.Coef, testkit.Exact(testkit.WithOnes(x), y, w).Coef, 1e-13)
	fresh := testkit.Must(stats.OLS(x, y, stats.Weights(w), stats.Covariance(stats.HC3)))
	got := testkit.Must(f.PredictIntervals(x, 0.9))
	testkit.AllClose(t, "predictions", predictionFigures(got...), predictionFigures(testkit.Must(fresh.PredictIntervals(x, 0.9))...), 1e-12)
	// These are the figures that the fit gave before it was stored. Every machine must give them to rounding.
	testkit.AllClose(t, "figures", []float64{got[0].Value, got[0].StdErr, got[8].Value, got[8].StdErr, got[13].Value, got[13].StdErr},
		[]float64{3.2768147569370836, 0.8248370950681523, 8.017900513353027, 1.0545911209429741, 9.733300849202069, 1.4969369635658072}, 1e-14)
}

func TestLoadingRefusesDamage(t *testing.T) {
	stored := testkit.Must(json.Marshal(fitsToStore()[0].fit))
	damaged := [][]byte{nil, []byte("null"), []byte("[]"), []byte("{}"), stored[:len(stored)/2]}
	for _, edit := range [][2]string{
		{`"version":1`, `"version":2`}, {`"rank":4`, `"rank":5`}, {`"r2":`, `"r3":`}, {`"NaN"`, `null`}, {`"HC3"`, `"HC4"`},
		{`"se":[`, `"se":[1,`}, {`"meat":[`, `"meat":[1,`}, {`"inverse":[[`, `"inverse":[[1,`}, {`"inverse":[`, `"inverse":[[1,0],`},
		{`"units":[0`, `"units":[99999`}, {`"growth":[`, `"growth":[1,`}, {`"aliased":[false`, `"aliased":[true`},
		{`"df":9`, `"df":null`}, {`"df":9`, `"df":0`}, {`"units":[0`, `"units":[null`}, {`"weighted":true`, `"weighted":null`}, {`"HC3"`, `"nonrobust"`},
	} {
		damaged = append(damaged, bytes.Replace(stored, []byte(edit[0]), []byte(edit[1]), 1))
	}
	c := fitsToStore()[2]
	want := behaviourOf(c.fit, c.rows)
	for i, data := range damaged {
		if err := c.fit.UnmarshalJSON(data); !errors.Is(err, mat.ErrFormat) || behaviourOf(c.fit, c.rows) != want {
			t.Errorf("case %d gave %v, or changed the fit", i, err)
		}
	}
}

// checkLoading wants data to be refused, or to give a fit whose methods all return.
func checkLoading(t *testing.T, data []byte) {
	var f, again stats.Fit
	if err := f.UnmarshalJSON(data); err != nil {
		if !errors.Is(err, mat.ErrFormat) {
			t.Fatalf("got %v", err)
		}
		return
	}
	if err := json.Unmarshal(testkit.Must(json.Marshal(f)), &again); err != nil {
		t.Fatal(err)
	}
	for _, cols := range []int{1, max(len(f.Coef)-1, 0), len(f.Coef)} {
		rows := testkit.Build(33, cols, func(i, j int) float64 { return float64(i * j) })
		if behaviourOf(&f, rows) != behaviourOf(&again, rows) {
			t.Fatalf("the fit changes when it is stored again: %s", data)
		}
	}
}

func TestLoadingSurvivesAnyValue(t *testing.T) {
	values := []string{"0", "-1", "3", "1e308", `"NaN"`, `"-Inf"`, "true", "false", "null", "[]"}
	random := testkit.Random(1)
	for _, c := range fitsToStore() {
		stored := testkit.Must(json.Marshal(c.fit))
		places := regexp.MustCompile(`-?\d[\d.e+-]*|true|false|\[\]`).FindAllIndex(stored, -1)
		for range testkit.Trials(200) {
			at := places[random.IntN(len(places))]
			checkLoading(t, slices.Concat(stored[:at[0]], []byte(values[random.IntN(len(values))]), stored[at[1]:]))
		}
	}
}

func FuzzLoadingAFit(f *testing.F) {
	f.Add(testkit.Must(os.ReadFile("../testdata/model-v1.json")))
	for _, c := range fitsToStore() {
		f.Add(testkit.Must(json.Marshal(c.fit)))
	}
	f.Fuzz(checkLoading)
}
