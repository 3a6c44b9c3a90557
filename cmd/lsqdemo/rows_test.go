package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The figures are from R, for sales on area, staff and region with the weights days.
func TestRowsAgreeWithR(t *testing.T) {
	for _, command := range []string{"fit", "select -force area,staff,region -max-terms 3"} {
		path, terms := filepath.Join(t.TempDir(), "rows.csv"), "area,staff,region"
		if command != "fit" {
			terms = "opened," + terms
		}
		report, tol := flatten(onShops(t, command+" -x "+terms+" -weights days -rows "+path)), tolerance{Rtol: 1e-10}
		tol.match(t, command, report, object{"vif": object{"const": nil, "area": 1.1792960140195}, "breusch_pagan": 6.30284488712437, "breusch_pagan_p": 0.17764441227633})
		rows := fromCSV(contents(path))
		tol.match(t, command, []any{rows[0], rows[6], rows[11]}, []any{
			object{"line": 2.0, "label": "Alder", "fitted": 61.164537319775, "residual": 0.035462680225024, "studentized": 0.031143900760204, "leverage": 0.29238263759529, "cook": 9.6167010287139e-05},
			object{"line": 8.0, "label": "Gorse", "fitted": nil, "residual": nil, "leverage": nil},
			object{"line": 13.0, "label": "Maple", "studentized": -0.125596279253383, "cook": 1.4305988563187e-03},
		})
	}
	text := lsqdemo("", "fit", shops, "-y", "sales", "-rows", filepath.Join(t.TempDir(), "rows.csv")).succeeded(t)
	holds(t, text, "Analysis of variance", "Residual standard error", "Breusch-Pagan", "VIF")
}

func TestLabelsStayText(t *testing.T) {
	const text = ",y,x,who\n1,1,1,=1+1\n2,3,2,\"a,\"\"b\"\"\"\n3,2,3,<i>\x1b\n4,9,4,\n5,4,5,-e\n"
	rows, plot := filepath.Join(t.TempDir(), "rows.csv"), filepath.Join(t.TempDir(), "plot.svg")
	model := saved(t, text, "fit - -y y -x x -rows "+rows+" -plot "+plot)
	want := []any{"'=1+1", `a,"b"`, `<i>\x1b`, "", "'-e"}
	exactly.match(t, "rows", pluck(fromCSV(contents(rows)), "label"), want)
	exactly.match(t, "CSV", pluck(fromCSV(lsqdemo(text, "predict", "-", "-model", model).succeeded(t)), "label"), want)
	exactly.match(t, "JSON", pluck(lsqdemo(text, "predict", "-", "-model", model, "-json").decoded(t)["predictions"], "label"), []any{"=1+1", `a,"b"`, "<i>\x1b", "", "-e"})
	holds(t, contents(plot), ">-e<", ">line 5<")
}

func TestEveryRowOfALongFileHasItsLabel(t *testing.T) {
	var text strings.Builder
	text.WriteString("y,who,x\n")
	const n = 20_000
	for i := range n {
		fmt.Fprintf(&text, "%d,customer number %d,%d\n", i%7, i, i%11)
	}
	rows := filepath.Join(t.TempDir(), "rows.csv")
	model := saved(t, text.String(), "fit - -y y -rows "+rows)
	for _, written := range []string{contents(rows), lsqdemo(text.String(), "predict", "-", "-model", model).succeeded(t)} {
		labels := pluck(fromCSV(written), "label")
		for i := range n {
			if labels[i] != fmt.Sprint("customer number ", i) {
				t.Fatalf("row %d has the label %v", i, labels[i])
			}
		}
	}
}

func TestNotesNameRowsAndClusters(t *testing.T) {
	const rows = "1,0,Ayr\n3,0,Ayr\n2,0,Bath\n5,0,Bath\n4,0,Cork\n9,1,Deal\n"
	notes := func(text string, flags ...string) string {
		return fmt.Sprint(lsqdemo(text, append([]string{"fit", "-", "-y", "y", "-x", "x", "-json"}, flags...)...).decoded(t)["notes"])
	}
	holds(t, notes("y,x,town\n"+rows, "-cluster", "town"), `cluster "Deal"`)
	holds(t, notes("y,x,town\n"+rows, "-cov", "HC3"), "(line 7)")
	holds(t, notes("y,x,who\n1,0,a\n3,0,b\n2,0,c\n9,1,d\n", "-cov", "HC3"), `"d" (line 5)`)
}

func TestPathSumsItsChangesWhereRowsDiffer(t *testing.T) {
	plot := filepath.Join(t.TempDir(), "path.svg")
	report := lsqdemo("", "select", "testdata/cases/select-scattered-gaps.csv", "-y", "y", "-plot", plot, "-json").decoded(t)
	last := report["steps"].([]any)[len(report["steps"].([]any))-1].(object)
	holds(t, contents(plot), fmt.Sprintf("%s (%v rows)", last["term"], last["n"]), "on its own rows")
	if strings.Contains(contents(plot), fmt.Sprintf(">%.2f<", last["criterion"])) {
		t.Error("the plot compares criteria on different rows")
	}
}
