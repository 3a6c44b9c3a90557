package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

// A tolerance is relative, except for values that should be 0.
type tolerance struct{ Rtol, Atol float64 }

// match checks decoded JSON against want, whose objects may leave keys out.
func (tol tolerance) match(t *testing.T, path string, got, want any) {
	t.Helper()
	same := false
	switch want := want.(type) {
	case object:
		got, _ := got.(object)
		for key := range want {
			if _, ok := got[key]; !ok {
				t.Errorf("%s has no %s", path, key)
			}
			tol.match(t, path+"."+key, got[key], want[key])
		}
		return
	case []any:
		got, ok := got.([]any)
		same = ok && len(got) == len(want)
		for i := 0; same && i < len(want); i++ {
			tol.match(t, fmt.Sprintf("%s[%d]", path, i), got[i], want[i])
		}
	case float64:
		got, ok := got.(float64)
		same = ok && (math.Abs(got-want) <= tol.Rtol*math.Abs(want) || want == 0 && math.Abs(got) <= tol.Atol)
	default:
		same = got == want
	}
	if !same {
		t.Errorf("%s = %v, want %v", path, got, want)
	}
}

// pluck returns one member of each object in a list.
func pluck(list any, key string) []any {
	return convert(list.([]any), func(row any) any { return row.(object)[key] })
}

// flatten adds to a report the keys that cases use: each figure of a table by its row's name.
func flatten(report object) object {
	if fit, ok := report["fit"].(object); ok {
		fit = flatten(fit)
		fit["selected"], fit["r2_path"] = report["selected"], pluck(report["steps"], "r2")
		fit["term_path"] = pluck(report["steps"], "term")
		return fit
	}
	rows, ok := report["coefficients"].([]any)
	if !ok {
		rows = report["columns"].([]any)
	}
	terms, _ := report["terms"].([]any)
	for _, key := range []string{"df", "f", "p"} {
		byName := object{}
		for _, term := range terms {
			byName[term.(object)["name"].(string)] = term.(object)[key]
		}
		report["term_"+key] = byName
	}
	aliased := []any{}
	for _, row := range rows {
		row := row.(object)
		for key, figure := range row {
			if key = strings.Replace(key, "estimate", "coef", 1); report[key] == nil {
				report[key] = object{}
			}
			report[key].(object)[row["name"].(string)] = figure
		}
		if row["aliased"] == true {
			aliased = append(aliased, row["name"])
		}
	}
	report["aliased"] = aliased
	return report
}

// Each case is an input on which other software has gone wrong, with the exact answer.
func TestCases(t *testing.T) {
	cases := map[string]string{"testdata/three-groups.json": "three-groups.csv"}
	for _, path := range testkit.Must(filepath.Glob("testdata/cases/*.json")) {
		cases[path] = strings.TrimSuffix(path, "json") + "csv"
	}
	for path, data := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var c struct {
				tolerance
				Args, Error []string
				Note        string
				Expect      object
				Below       map[string]float64
				Repeat      int
			}
			testkit.ReadJSON(t, path, &c)
			var stdin string
			if c.Repeat > 1 {
				header, rows, _ := strings.Cut(contents(data), "\n")
				stdin, data = header+"\n"+strings.Repeat(rows, c.Repeat), "-"
			}
			o := lsqdemo(stdin, append(c.Args, data, "-json")...)
			if c.Error != nil {
				o.failed(t, exitFailure, append(c.Error, data)...)
				return
			}
			report := flatten(o.decoded(t))
			c.match(t, "", report, c.Expect)
			holds(t, strings.ToLower(fmt.Sprint(report["notes"])), c.Note)
			for key, most := range c.Below {
				if got, ok := report[key].(float64); !ok || got >= most {
					t.Errorf("%s = %v, want below %v", key, report[key], most)
				}
			}
		})
	}
}

func TestPublicDataAgainstR(t *testing.T) {
	folder := testkit.Reference(t, "real")
	var cases []struct {
		File   string
		Args   []string
		Expect object
	}
	testkit.ReadJSON(t, "../../testdata/cli.json", &cases)
	for _, c := range cases {
		t.Run(fmt.Sprint(c.File, c.Args), func(t *testing.T) {
			report := lsqdemo("", append(c.Args, filepath.Join(folder, c.File), "-json")...).decoded(t)
			tolerance{Rtol: 1e-8}.match(t, "", report, c.Expect)
		})
	}
}
