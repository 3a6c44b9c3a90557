package main

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

const shops = "testdata/shops.csv"

// An outcome is what one run of the tool leaves.
type outcome struct {
	status         int
	stdout, stderr string
}

func lsqdemo(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// succeeded returns the standard output of a run that must not fail.
func (o outcome) succeeded(t *testing.T) string {
	t.Helper()
	if o.status != exitOK {
		t.Fatalf("status %d: %s", o.status, o.stderr)
	}
	return o.stdout
}

// failed checks the status and the message, and that there is no result.
func (o outcome) failed(t *testing.T, status int, words ...string) {
	t.Helper()
	if o.status != status || o.stdout != "" {
		t.Errorf("status %d, want %d, with the output %q and the message %q", o.status, status, o.stdout, o.stderr)
	}
	holds(t, o.stderr, words...)
}

type object = map[string]any

func (o outcome) decoded(t *testing.T) (value object) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.succeeded(t)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func holds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in:\n%s", word, text)
		}
	}
}

func contents(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// testdata/three-groups.txt is the summary by statsmodels 0.15, less its date and time.
func TestExampleShowsTheDigitsOfStatsmodels(t *testing.T) {
	var out strings.Builder
	if err := showThreeGroups(&out); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(out.String(), "[60.03807704 -40.05588504 -20.08218135]"); n != 3 {
		t.Errorf("the coefficients appear %d times in:\n%s", n, &out)
	}
	// Our left-hand labels stand two lines higher, so only each label's value can be compared.
	items := regexp.MustCompile(`(?m)^(const|x\d) [^\r\n]*|[A-Z][^\s:]*( [^\s:]+)*[:.] +\S+`)
	figures := func(text string) []string {
		_, table, _ := strings.Cut(text, "OLS Regression Results")
		return slices.Sorted(slices.Values(items.FindAllString(table, -1)))
	}
	if got, want := figures(out.String()), figures(contents("testdata/three-groups.txt")); len(want) < 25 || !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestDemonstrationsFindTheTruth(t *testing.T) {
	if testing.Short() {
		t.Skip("fits 400 regressions")
	}
	holds(t, lsqdemo("").succeeded(t), "OLS Regression Results", "Selected: x17, x120, x233, x301, x398\n", "stats.OLS on each variable")
}

func TestHelp(t *testing.T) {
	for _, arg := range []string{"-h", "--help", "help"} {
		holds(t, lsqdemo("", arg).succeeded(t), "Examples:", "lsqdemo predict FILE")
	}
	manual := contents("../../docs/lsqdemo.md")
	for _, c := range commands {
		text := lsqdemo("", c.name, shops, "-h").succeeded(t)
		if other := lsqdemo("", "help", c.name); other != (outcome{exitOK, text, ""}) {
			t.Errorf("help %s gives %v", c.name, other)
		}
		for _, name := range c.flagNames() {
			holds(t, text, "  -"+name+" ")
			holds(t, manual, "`"+synopsis(name)+"`")
		}
		for _, example := range c.examples {
			example, _, _ = strings.Cut(example, ">")
			if _, err := parse(strings.Fields(c.name + " " + example)); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

func TestMisuse(t *testing.T) {
	for line, message := range map[string]string{
		"fitt - -y sales":                         "no command",
		"fit -y sales":                            "needs a CSV file",
		"fit - other.csv -y sales":                "one file",
		"fit -":                                   "needs -y",
		"predict -":                               "needs -model",
		"fit - -y sales -colour":                  "-colour",
		"fit - -y sale":                           `did you mean "sales"`,
		"fit - -y sales -x area,,staff":           "commas",
		"fit - -y sales -cov HC4":                 "HC0, HC1, HC2, HC3",
		"fit - -y sales -level 95":                "between 0 and 1",
		"fit - -y sales -level nan":               "between 0 and 1",
		"fit - -y sales -lags -1":                 "whole number",
		"fit - -y sales -lags 50":                 "standard input: invalid option",
		"fit - -y sales -plot -json":              "name of a file",
		"fit - -y sales -plot data.csv":           "ends in .svg",
		"fit - -y sales -save data.csv":           "ends in .json",
		"fit - -y sales -y area":                  "given twice",
		"fit - -y sales -force area":              "fit does not take -force",
		"screen - -y sales -no-intercept":         "screen does not take",
		"predict - -model m -y sales":             "predict does not take -y",
		"fit - -y sales -cov HC1 -lags 0":         "-cov and -lags",
		"select - -y sales -stream -cluster shop": "-cluster needs the residuals",
		"fit - -y sales -stream -plot p.svg":      "-plot needs the residuals",
		"fit - -y sales -stream -factor staff":    "-factor",
		"screen - -y sales -top 3 -json":          "-top",
		"screen - -y sales -given aera":           `did you mean "area"`,
		"select - -y sales -force sales":          "named twice",
		"select - -y sales -force a -max-terms 0": "-max-terms allows 0",
		"select - -y sales -direction sideways":   "backward, both, forward",
	} {
		t.Run(line, func(t *testing.T) {
			lsqdemo(contents(shops), strings.Fields(line)...).failed(t, exitMisuse, message)
		})
	}
}

func TestBadData(t *testing.T) {
	lsqdemo("", "fit", "absent\x1b.csv", "-y", "y").failed(t, exitFailure, `absent\x1b.csv: `)
	lsqdemo("", "fit", shops, "-y", "sales", "-weights", "region").failed(t, exitFailure, "the weights must be numeric")
	lsqdemo("", "fit", "testdata", "-y", "y").failed(t, exitFailure, "testdata: ")
	lsqdemo("", "fit", shops, "-y", "sales", "-stream").failed(t, exitFailure, shops+`: column "region" is a category`)
	lsqdemo("y,x\n1,2\n2,two\n3,5\n", "screen", "-", "-y", "y").failed(t, exitFailure, `standard input: line 3, column "x"`)
	for _, command := range []string{"screen", "select"} {
		lsqdemo("y\n1\n2\n3\n", command, "-", "-y", "y").failed(t, exitFailure, "no column to choose")
	}
	for _, stream := range []string{"-stream=true", "-stream=false"} {
		lsqdemo("y,x\n1,\n,2\n", "fit", "-", "-y", "y", stream).failed(t, exitFailure, "standard input: too few rows")
		const named = "y,const\n1,1\n3,2\n2,4\n"
		lsqdemo(named, "fit", "-", "-y", "y", stream).failed(t, exitFailure, "name of the intercept")
		lsqdemo(named, "fit", "-", "-y", "y", stream, "-no-intercept").succeeded(t)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestWriteErrorsAreReported(t *testing.T) {
	for _, line := range []string{"-h", "fit " + shops + " -y sales", "screen -json " + shops + " -y sales"} {
		var stderr strings.Builder
		status := run(strings.Fields(line), nil, fullDisk{}, &stderr)
		outcome{status, "", stderr.String()}.failed(t, exitFailure, "standard output: no space")
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range commands {
		f.Add(c.name + " " + c.examples[1])
	}
	f.Fuzz(func(t *testing.T, line string) {
		r, err := parse(strings.Split(line, " "))
		if err == nil && (r.path == "" || r.spec.Response+r.modelPath == "") {
			t.Errorf("%q is accepted as %+v", line, r)
		}
	})
}
