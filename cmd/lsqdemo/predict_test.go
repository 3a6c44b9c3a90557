package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

const (
	newShops    = "testdata/new-shops.csv"
	storedModel = "../../testdata/lsqdemo-model-v1.json"
	storedArgs  = "select " + shops + " -y sales -weights days -force opened -criterion p"
)

// newShopsByR is from predict.lm, for sales on area, region and opened at the level 0.9.
var newShopsByR = []any{
	object{"line": 2.0, "prediction": 85.094823660894, "se": 1.1251101174506, "mean_lower": 82.908531867256, "mean_upper": 87.281115454532, "lower": 80.175267812638, "upper": 90.014379509150},
	object{"line": 4.0, "prediction": 51.752359437151, "se": 1.3862067420259, "mean_lower": 49.058709831329, "mean_upper": 54.446009042973, "lower": 48.046984848170, "upper": 55.457734026133},
	object{"line": 5.0, "prediction": nil, "se": nil, "mean_lower": nil, "mean_upper": nil, "lower": nil, "upper": nil},
}

// saved runs a command line with -save, and returns the model's path.
func saved(t *testing.T, stdin, line string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	lsqdemo(stdin, append(strings.Fields(line), "-save", path)...).succeeded(t)
	return path
}

// fromCSV returns rows of numbers in the form that JSON gives them.
func fromCSV(text string) []any {
	records := testkit.Must(csv.NewReader(strings.NewReader(text)).ReadAll())
	return convert(records[1:], func(record []string) any {
		row := object{}
		for k, name := range records[0] {
			if row[name] = nil; name == "label" {
				row[name] = record[k]
			} else if record[k] != "" {
				row[name] = testkit.Must(strconv.ParseFloat(record[k], 64))
			}
		}
		return row
	})
}

func TestStoredAndFreshModelsPredictAsR(t *testing.T) {
	for _, path := range []string{storedModel, saved(t, "", storedArgs)} {
		args := []string{"predict", newShops, "-model", path, "-weights", "days", "-level", "0.9"}
		report, text := lsqdemo("", append(args, "-json")...).decoded(t), lsqdemo("", args...)
		tolerance{Rtol: 1e-11}.match(t, "JSON", report["predictions"], newShopsByR)
		exactly.match(t, "CSV", fromCSV(text.succeeded(t)), report["predictions"])
		holds(t, text.stderr, newShops, "missing (1 row, first on line 5)")
		holds(t, fmt.Sprint(report["notes"]), "line 5")
	}
}

func TestPredictSaysWhatItLacks(t *testing.T) {
	twice := saved(t, "y,a,b\n1,1,2\n3,2,4\n2,3,6\n6,4,8\n", "fit - -y y -stream")
	o := lsqdemo("a,b,w\n5,10,1\n5,11,1\n5,10,0\n", "predict", "-", "-model", twice, "-weights", "w")
	tolerance{Rtol: 1e-12}.match(t, "", fromCSV(o.succeeded(t)), []any{object{"prediction": 6.5}, object{"prediction": nil}, object{"prediction": 6.5, "lower": nil}})
	holds(t, o.stderr, "aliased a column of the model (1 row, first on line 3)", "missing or 0 (1 row, first on line 4)")

	saturated := saved(t, "y,a\n1,1\n3,2\n", "fit - -y y")
	holds(t, lsqdemo("a\n3\n", "predict", "-", "-model", saturated).stderr, "no standard error")
	holds(t, lsqdemo("", "predict", newShops, "-model", storedModel).stderr, "weight 1")
}

func TestModelOfTheMeanAlone(t *testing.T) {
	o := lsqdemo("other\n7\n8\n", "predict", "-", "-model", saved(t, "y\n1\n3\n", "fit - -y y"))
	tolerance{Rtol: 1e-15}.match(t, "", pluck(fromCSV(o.succeeded(t)), "prediction"), []any{2.0, 2.0})
}

func TestEmptyRowsKeepTheirPlace(t *testing.T) {
	model := saved(t, "y,x\n2,1\n4,2\n6,3\n", "fit - -y y")
	want := []any{object{"line": 2.0, "prediction": 2.0}, object{"line": 3.0, "prediction": nil}, object{"line": 4.0, "prediction": 6.0}}
	for _, text := range []string{"g,x\na,1\n,\nb,3\n,\n", "x\n1\n\"\"\n3\n\"\"\n", "x\n1\n\n3\n\n", "x\r\n\"1\"\r\n\r\n3\r\n\r\n"} {
		tolerance{Rtol: 1e-12}.match(t, text, fromCSV(lsqdemo(text, "predict", "-", "-model", model).succeeded(t)), want)
	}
}

func TestUnseenLevelsAreCounted(t *testing.T) {
	model := saved(t, "y,g\n1,Gen\xe8ve\n3,Gen\xe8ve\n7,Gen\xe9ve\n9,Gen\xe9ve\n", "fit - -y y")
	o := lsqdemo("g\nGen\xe9ve\nBern\nGen\xe8ve\nChur\n", "predict", "-", "-model", model)
	tolerance{Rtol: 1e-12}.match(t, "", pluck(fromCSV(o.succeeded(t)), "prediction"), []any{8.0, nil, 2.0, nil})
	holds(t, o.stderr, `"Bern"`, "not fitted on (2 rows, first on line 3)")
}

func TestScore(t *testing.T) {
	// The line is y = x, with prediction intervals of about ±5. The errors are 1, −1 and 10, about a mean of 13/3.
	model := saved(t, "x,y\n0,1\n0,-1\n2,3\n2,1\n", "fit - -y y")
	o := lsqdemo("y,x\n1,0\n0,1\n12,2\nNA,1\n5,\n", "predict", "-", "-model", model, "-json")
	tolerance{Rtol: 1e-12}.match(t, "", o.decoded(t)["score"], object{"n": 3.0, "rmse": math.Sqrt(34), "r2": 1 - 102/(145-169.0/3), "coverage": 2.0 / 3})
	holds(t, o.stderr, "3 rows: RMSE 5.83095, R² -0.1504", "cover 66.7%")
	for _, text := range []string{"x\n1\n", "x,y\n1,\n", "x,y\n1,2\n2,pending\n"} {
		if score, ok := lsqdemo(text, "predict", "-", "-model", model, "-json").decoded(t)["score"]; ok {
			t.Errorf("%q has the score %v", text, score)
		}
	}
}

func TestRowsFarOutsideAreCounted(t *testing.T) {
	text := "y,a,b,w\n"
	for i := range 200 { // a and b go together
		text += fmt.Sprintf("%d,%d,%d,%d\n", i%7, i, i+i%3, 1000+i)
	}
	for _, flags := range []string{"fit", "fit -stream", "fit -cov HC3", "fit -weights w", "select -force a,b"} {
		model := saved(t, text, flags+" - -y y -x a,b")
		holds(t, lsqdemo("a,b\n205,206\n1000,1001\n50,150\n", "predict", "-", "-model", model).stderr, "far outside the data that was fitted (2 rows, first on line 3)")
		if o := lsqdemo(text, "predict", "-", "-model", model); strings.Contains(o.stderr, "far outside") {
			t.Errorf("%s: the fitted rows give %s", flags, o.stderr)
		}
	}
	holds(t, lsqdemo("days,region,area,opened\n20,west,900,2020-01-01\n", "predict", "-", "-model", storedModel, "-weights", "days").stderr, "far outside")
}

// A lateReader notes how much had been written when its end was reached.
type lateReader struct {
	out     *strings.Builder
	written int
}

func (r *lateReader) Read([]byte) (int, error) {
	r.written = r.out.Len()
	return 0, io.EOF
}

func TestPredictWritesAsItReads(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 15 MB")
	}
	const n = 100_000
	model := saved(t, "y,a,b,c,d,e,f,g\n1,1,1,1,1,1,1,1\n3,2,1,1,1,1,1,1\n5,3,1,1,1,1,1,1\n", "fit - -y y")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // which bounds the blocks in flight
	var out strings.Builder
	end := &lateReader{out: &out}
	text := "a,b,c,d,e,f,g,padding\n" + strings.Repeat("4,1,1,1,1,1,1,"+strings.Repeat("x", 135)+"\n", n)
	status := run([]string{"predict", "-", "-model", model, "-json"}, io.MultiReader(strings.NewReader(text), end), &out, io.Discard)
	rows := outcome{status: status, stdout: out.String()}.decoded(t)["predictions"].([]any)
	tolerance{Rtol: 1e-12}.match(t, "", rows[len(rows)-1], object{"line": float64(n + 1), "prediction": 7.0})
	if end.written == 0 {
		t.Error("nothing was written before the end of the input")
	}
}

func TestPredictRefusesBadRows(t *testing.T) {
	for row, message := range map[string]string{"1,west,ninety,2024-01-01": `line 2, column "area"`, "-1,west,90,2024-01-01": `line 2, column "days"`} {
		lsqdemo("days,region,area,opened\n"+row, "predict", "-", "-model", storedModel, "-weights", "days").failed(t, exitFailure, message)
	}
}

func TestDamagedModels(t *testing.T) {
	good, path := contents(storedModel), filepath.Join(t.TempDir(), "bad.json")
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for text, message := range map[string]string{
		"":                                   "not a model",
		contents(shops):                      "not a model",
		good + good:                          "follows its end",
		good + "}":                           "follows its end",
		good[:len(good)/2]:                   "cut short",
		edit(`"version": 1`, `"version": 3`): "version 3",
		edit(`"fit"`, `"other"`):             "no fit",
		edit(`"date"`, `"colour"`):           "damaged",
		edit(`"rank"`, `"other"`):            "damaged",
		edit(`"north",`, `"north","east",`):  "damaged",
		edit(`"area"`, `"days"`):             "damaged",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		lsqdemo("", "predict", newShops, "-model", path).failed(t, exitFailure, "bad.json: ", message)
	}
}

func FuzzModel(f *testing.F) {
	f.Add(contents(storedModel))
	f.Add(contents("../../testdata/lsqdemo-model-v2.json"))
	rows := contents(newShops)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := readModel(strings.NewReader(text))
		if err != nil {
			return
		}
		var out strings.Builder
		j := &job{level: 0.9, stdout: &out}
		j.file.Reader = strings.NewReader(rows)
		if _, err := j.forecast(m); err == nil && len(fromCSV(out.String())) != 3 {
			t.Errorf("three rows give %s", &out)
		}
	})
}
