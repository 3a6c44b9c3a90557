package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

var exactly tolerance

// onShops runs a command line on the shops, for JSON.
func onShops(t *testing.T, line string) object {
	t.Helper()
	return lsqdemo("", append(strings.Fields(line), shops, "-y", "sales", "-json")...).decoded(t)
}

func TestFlagsOnEitherSideAndStandardInput(t *testing.T) {
	want := lsqdemo("", "fit", shops, "-y", "sales", "-x", "area,staff", "-cov", "HC1").succeeded(t)
	got := lsqdemo(contents(shops), "fit", "--y=sales", "-x", "area", "-", "-x", " staff", "-cov", "hc1")
	if holds(t, want, "HC1", "staff"); got != (outcome{exitOK, want, ""}) {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAwkwardNamesAndDecimalMarks(t *testing.T) {
	const text = "y;a, b;<c>\n1,000;1;0\n3,000;2;1\n5,000;3;0\n7,000;4;5\n"
	args := []string{"fit", "-", "-y", "y", "-x", `"a, b",<c>`, "-json"}
	lsqdemo(text, args...).failed(t, exitFailure, "-decimal")
	report := flatten(lsqdemo(text, append(args, "-decimal", "comma")...).decoded(t))
	tolerance{1e-12, 1e-12}.match(t, "coef", report["coef"], object{"const": -1.0, "a, b": 2.0, "<c>": 0.0})
}

func TestReadersNotesAreReported(t *testing.T) {
	for _, command := range []string{"fit", "screen", "select"} {
		holds(t, fmt.Sprint(onShops(t, command)["notes"]), "row labels", "days since 1970", "category of 3 levels")
		holds(t, lsqdemo("", command, shops, "-y", "sales").succeeded(t), "days since 1970")
	}
}

func TestDroppedRowsAreChargedToColumns(t *testing.T) {
	const text = "y,g,x\n1,a,1\n2,b,3\n4,c,2\n3,a,5\n7,b,4\n9,c,8\n5,,1\n6,,?\n"
	for _, line := range []string{"fit", "select -force g,x"} {
		holds(t, lsqdemo(text, strings.Fields(line+" - -y y")...).succeeded(t), `The gaps are in "g" (2), "x" (1).`)
	}
	lsqdemo("y,g\n,a\n,b\n,b\n1,\n", "fit", "-", "-y", "y").failed(t, exitFailure, `the gaps are in "y" (3), "g" (1)`)
}

func TestEachGapAndCauseIsNamedOnce(t *testing.T) {
	text := lsqdemo("y,w,x\n1,1,1\n2,2,3\n4,1,2\n3,3,5\n7,,4\n9,1,\n", "fit", "-", "-y", "y", "-x", "w,x", "-weights", "w").succeeded(t)
	if holds(t, text, `The gaps are in "w" (1), "x" (1).`); strings.Count(text, "Dropped") != 1 {
		t.Errorf("want one note on dropped rows in:\n%s", text)
	}
	lsqdemo("y,a,b\n1,1,\n2,3,1\n4,2,5\n", "select", "-", "-y", "y", "-direction", "backward").
		failed(t, exitFailure, "must be; Backward starts from all the terms", `do not; the gaps are in "b" (1)`)
}

func TestCompressedInput(t *testing.T) {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	io.WriteString(w, contents(shops))
	w.Close()
	args := []string{"fit", "-", "-y", "sales"}
	if got, want := lsqdemo(packed.String(), args...), lsqdemo(contents(shops), args...); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	lsqdemo(packed.String()[:packed.Len()-20], args...).failed(t, exitFailure, "unexpected EOF")
}

func TestEmptyListsAreNotNull(t *testing.T) {
	exactly.match(t, "", onShops(t, "select -max-terms 0"), object{"selected": []any{}, "steps": []any{}})
	const text = "y,x\n1,1\n3,2\n2,4\n"
	exactly.match(t, "", lsqdemo(text, "screen", "-", "-y", "y", "-json").decoded(t), object{"notes": []any{}})
	exactly.match(t, "", lsqdemo("y\n1\n2\n", "fit", "-", "-y", "y", "-json", "-no-intercept").decoded(t), object{"coefficients": []any{}})
}

func TestLevelShowsInTheText(t *testing.T) {
	// The mean is 2 with a standard error of 1, and t on one degree of freedom has the quartiles ±1.
	holds(t, lsqdemo("y\n1\n3\n", "fit", "-", "-y", "y", "-level", "0.5").succeeded(t), "at 50%", "2.00000  1.00000  3.00000")
}

func TestForcedCategoryJoinsThePredictorsWhole(t *testing.T) {
	report := onShops(t, "select -x staff,area -force region -max-terms 2")
	exactly.match(t, "selected", report["selected"], []any{"area", "region"})
	exactly.match(t, "names", pluck(report["fit"].(object)["coefficients"], "name"), []any{"const", "area", "region[south]", "region[west]"})
}

func TestSelectionWithoutInterceptFavoursNoCategory(t *testing.T) {
	const text = "y,noise,g\n9.1,p,u\n-5,p,v\n8.9,q,u\n-5.1,q,v\n9,p,u\n-4.9,q,v\n"
	for _, flags := range []string{"-x noise,g", "-x g,noise", "-direction backward", "-force noise"} {
		line, want := "select - -y y -no-intercept "+flags, []any{"g"}
		if flags == "-force noise" {
			want = []any{"noise", "g"}
		}
		exactly.match(t, flags, lsqdemo(text, strings.Fields(line+" -json")...).decoded(t)["selected"], want)
		o := lsqdemo("noise,g\np,u\nq,v\n", "predict", "-", "-model", saved(t, text, line))
		// Forced, noise has the slope 0.075, and each row is a third of a level from its mean in g.
		shift := float64(len(want)-1) / 40
		tolerance{Rtol: 1e-12}.match(t, flags, pluck(fromCSV(o.succeeded(t)), "prediction"), []any{9 + shift, -5 - shift})
	}
}

func TestSelectionKeepsLevelsThatLackOtherCandidates(t *testing.T) {
	const text = "y,g,x\n1,a,1\n1.2,a,3\n0.8,a,2\n5,b,2\n5.2,b,1\n4.8,b,3\n9.1,c,\n8.9,c,\n"
	report := flatten(lsqdemo(text, "select", "-", "-y", "y", "-json").decoded(t))
	tolerance{Rtol: 1e-12}.match(t, "", report, object{"n": 8.0, "coef": object{"const": 1.0, "g[b]": 4.0, "g[c]": 8.0}})
}

func TestGivenMakesRSquaredPartial(t *testing.T) {
	// R gives these sums of squares for sales on region, with area and without.
	want := object{"area": 1 - 13.287912661357/1706.44, "region": nil}
	tolerance{Rtol: 1e-12}.match(t, "r2", flatten(onShops(t, "screen -x area -given region"))["r2"], want)
}

func TestScreenKeepsLevelsThatLackOtherColumns(t *testing.T) {
	const text = "y,x,g\n1,1,a\n2,3,a\n4,2,b\n3,5,b\n7,,c\n9,,c\n"
	report := flatten(lsqdemo(text, "screen", "-", "-y", "y", "-json").decoded(t))
	exactly.match(t, "n", report["n"], object{"x": 4.0, "g": 6.0})
}

// gappy returns a file of more than one batch, with weights of 0. A row lacks
// all its predictors or none, so that every search has the same rows.
func gappy() string {
	random := testkit.Random(7)
	var text strings.Builder
	text.WriteString("y,a,idle,b,w\n")
	for range 4000 {
		x := testkit.Normals(random, 4)
		cells := convert([]float64{1 + x[0] - 2*x[2] + x[3], x[0], x[1], x[2], float64(random.IntN(5))}, func(v float64) string {
			if random.IntN(20) == 0 {
				return "NA"
			}
			return fmt.Sprint(v)
		})
		if slices.Contains(cells[1:4], "NA") {
			copy(cells[1:4], []string{"NA", "NA", "NA"})
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return text.String()
}

func TestStreamAgreesWithMemory(t *testing.T) {
	text := gappy()
	for _, line := range []string{"fit", "fit -weights w -no-intercept", "select -weights w", "select -direction backward -force idle", "select -direction both -criterion p"} {
		t.Run(line, func(t *testing.T) {
			args := append(strings.Fields(line), "-", "-y", "y", "-x", "a,idle,b", "-json")
			got, want := flatten(lsqdemo(text, append(args, "-stream")...).decoded(t)), flatten(lsqdemo(text, args...).decoded(t))
			for key := range strings.FieldsSeq("n dropped df_resid coef se r2 f llf bic selected r2_path") {
				tolerance{Rtol: 1e-9}.match(t, key, got[key], want[key])
			}
			holds(t, fmt.Sprint(lsqdemo(text, append(args, "-stream")...).decoded(t)["notes"]), "with missing values")
			for _, note := range want["notes"].([]any) {
				if strings.Contains(note.(string), "The gaps") && line[0] == 's' { // a stream also charges those not selected
					continue
				}
				if !slices.Contains(got["notes"].([]any), note) {
					t.Errorf("no note %q", note)
				}
			}
			exactly.match(t, "omnibus", got["omnibus"], nil)
		})
	}
}
