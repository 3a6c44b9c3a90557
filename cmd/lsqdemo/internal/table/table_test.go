package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

var justY = Spec{Response: "y"}

// file hides all but Read, as standard input does.
func file(text string) File {
	return File{Reader: struct{ io.Reader }{strings.NewReader(text)}, Name: "data.csv"}
}

func mustRead(t *testing.T, text string, spec Spec) *Table {
	t.Helper()
	table, err := Read(file(text), spec)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// content writes a table's names and values, which lets NaN equal NaN.
func content(t *Table) string { return fmt.Sprint(t.Names, t.Y, t.X) }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %s", err, want)
	}
}

// rows writes n lines, each from its number.
func rows(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	const clean = "y,x,g\n1.5,-2,b\n2.25,,a\n3,1000,b\n"
	const want = "[x g[b]] [1.5 2.25 3] [-2 1 NaN 0 1000 1]"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	forms := map[string]string{
		"clean":                clean,
		"semicolons":           with(",", ";"),
		"tabs":                 with(",", "\t"),
		"decimal commas":       with(",", ";", ".", ","),
		"tabs and commas":      with(",", "\t", ".", ","),
		"quoted commas":        with("1.5", `"1,5"`, "2.25", `"2,25"`),
		"BOM":                  "\ufeff" + with("y", `"y"`),
		"CRLF":                 with("\n", "\r\n"),
		"CR":                   with("\n", "\r"),
		"no last line end":     strings.TrimSpace(clean),
		"spaces":               with(",", " , ", "\n", "\u00a0\n "),
		"space before quote":   with("b", ` "b"`),
		"spaces around quotes": with("y,x,g", `"y" , "x" , "g" `, "b", ` "b"  `, "-2", `"-2" `),
		"tabs, spaces, quotes": with(",", " \t ", "b", `"b"`, "y", `"y"`),
		"title with response":  "Regression,of,y\n" + clean,
		"quotes and tabs":      with(",", "\t", "b", `"b"`),
		"blank lines":          "\n" + with("\n", "\n\n \n,,\n"),
		"trailing separators":  with("\n", ",,\n"),
		"only rows trail":      with("a\n", "a,\n", "b\n", "b,\n"),
		"titles":               "Survey, 2024; final\nThe 5\" pipes\n\n" + clean,
		"open quote in title":  "\"Survey\n" + clean,
		"padded titles":        "Survey,,\nYear,2024,\nResponse,y,\n,,\n" + clean,
		"separator line":       "sep=;\n" + with(",", ";"),
		"other spellings":      with("-2", "\u22122", "1000", "+1E3", "1.5", ".15e1", "3,", "3.,"),
		"text labels":          "id,y,x,g\nu,1.5,-2,b\nv,2.25,,a\nw,3,1000,b\n",
		"write.csv":            "\"\",y,x,g\n\"1\",1.5,-2,b\n\"2\",2.25,NA,a\n\"3\",3,1000,b\n",
		"write.table":          "y\tx\tg\n\"4\"\t1.5\t-2\tb\n\"2\"\t2.25\tNA\ta\n\"9\"\t3\t1000\tb\n",
		"capitals":             with("y,x", "Y,x"),
		"bars":                 with(",", "|"),
		"aligned by spaces":    "Results for y\n  y     x   g  \n 1.5   -2  b \r\n2.25   NA  \"a\"\n   3 1000   b\n",
		"CR, LF in quotes":     "y,x,g,\"a\nnote\"\r1.5,-2,b,\"two\nlines\"\r2.25,,a,\r3,1000,b,\r",
		"footer":               clean + "Source: the 5\" survey\nNote: a, b, c, d\n* n = 3\n",
		"padded footer":        clean + ",,\nNotes:,,\nQuelle: Amt,2024,\n",
		"footer with a year":   clean + "Source: UN, 2024\n(3 rows)\n",
		"code fence":           "```csv\n" + clean + "```\n",
		"empty column":         with("g\n", "g,note\n", "a\n", "a,\n", "b\n", "b,NA\n"),
		"index of dates":       "y,x,g\n2024-01-01,1.5,-2,b\n2024-01-01,2.25,,a\n2024-01-02,3,1000,b\n",
		"index of years":       "y,x,g\n1990,1.5,-2,b\n1995,2.25,,a\n2000,3,1000,b\nSource: UN\n",
		"pandas":               ",Unnamed: 0,y,x,g\n0,0,1.5,-2,b\n1,1,2.25,,a\n2,2,3,1000,b\n",
	}
	for _, word := range []string{"NA", "N/A", "NaN", "null", "#N/A", ".", "?", "..", "--", `"NA"`, `""`, " "} {
		forms["missing as "+word] = with(",,", ","+word+",")
	}
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			if got := content(mustRead(t, text, justY)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestDesigns(t *testing.T) {
	const gappy = "y,x,g\n1,,a\n2,5,c\n3,6,b\n4,7,\n5,8,c\n"
	for _, c := range []struct {
		name, text string
		spec       Spec
		want, note string
	}{
		{"baseline without complete rows", gappy, justY, "[x g[c]] [1 2 3 4 5] [NaN 0 5 1 6 0 7 NaN 8 1]", `no usable row ("a")`},
		{"pairwise", gappy, Spec{Response: "y", Pairwise: true}, "[x g[b] g[c]] [1 2 3 4 5] [NaN 0 0 5 0 1 6 1 0 7 NaN NaN 8 0 1]", `baseline "a"`},
		{"baseline of no weight", "y,w,g\n1,0,a\n2,1,b\n3,1,c\n4,1,c\n", Spec{Response: "y", Weights: "w"}, "[g[c]] [1 2 3 4] [0 0 1 1]", `baseline "b"`},
		{"no intercept", "y,g,h\n1,a,u\n2,b,v\n3,a,v\n", Spec{Response: "y", NoIntercept: true}, "[g[a] g[b] h[v]] [1 2 3] [1 0 0 0 1 1 1 0 1]", "each with its dummy"},
		{"one level", "y,g\n1,a\n2,a\n", justY, "[g[a]] [1 2] [1 1]", "only 1 level"},
		{"spellings of a number", "y,n\n1,1.0\n2,2.0\n3,1\n4,2\n", Spec{Response: "y", Factors: []string{"n"}}, "[n[2]] [1 2 3 4] [0 1 0 1]", `baseline "1"`},
		{"numbers in doubt", "y;n\n1;1\n2;1.000\n3;9007199254740992\n4;9007199254740993\n", Spec{Response: "y", Factors: []string{"n"}},
			"[n[1.000] n[9007199254740992] n[9007199254740993]] [1 2 3 4] [0 0 0 1 0 0 0 1 0 0 0 1]", "4 levels"},
		{"factor", "y,n\n1,10\n2,9\n", Spec{Response: "y", Factors: []string{"n"}}, "[n[10]] [1 2] [1 0]", `baseline "9"`},
		{"near levels", "y,g\n1,a\n2,A\n3,a\n", justY, "[g[a]] [1 2 3] [1 0 1]", "nearly the same"},
		{"doses", "y,g\n1,5 mg\n2,7 mg\n3,7 mg\n", justY, "[g] [1 2 3] [5 7 7]", `unit "mg"`},
		{"level named like the response", ",y,g\n0,1,y\n1,2,n\n2,3,y\n", justY, "[g[y]] [1 2 3] [1 0 1]", "no name"},
		{"a firm named Total", "g,y\nA,1\nB,2\nTotal,3\n", justY, "[] [1 2 3] []", "row labels"},
		{"codes", "y,zip\n1,90210\n2,02134\n", justY, "[zip] [1 2] [90210 2134]", "-factor"},
		{"gaps in a factor", "y,n\n1,10\n2,\"NA\"\n3,9\n4,?\n", Spec{Response: "y", Factors: []string{"n"}}, "[n[10]] [1 2 3 4] [1 NaN 0 NaN]", "marks a missing value"},
		{"a name that is not UTF-8", "y,caf\xe9\n1,2\n", Spec{Response: "y", Predictors: []string{`caf\xe9`}}, `[caf\xe9] [1] [2]`, ""},
		{"a last row with gaps", "id,y,x\na,1,2\nb,3,4\nc,,\n", justY, "[x] [1 3 NaN] [2 4 NaN]", ""},
		{"a last row of two lines", "y,g\n1,a\n2,a\n3,\"b\n\nc\"\n", justY, `[g["b\n\nc"]] [1 2 3] [0 0 1]`, ""},
		{"level named Total", "g,y\nTotal,1\nA,2\nTotal,3\n", justY, "[g[Total]] [1 2 3] [1 0 1]", ""},
		{"control characters", "y,g\n1,\x1b[0m\n2,\x01\n3,\x01\n", justY, `[g["\x1b[0m"]] [1 2 3] [1 0 0]`, ""},
		{"dates", "y,d\n1,1969-12-31\n2,2024/02/29\n3,1970-01-02T12:00:00Z\n4,1970-01-01 07:00+01:00\n", justY, "[d] [1 2 3 4] [-1 19782 1.5 0.25]", "days since 1970-01-01"},
		{"labels named", "rownames,y,id\n1,5,u\n2,6,v\n", Spec{Response: "y", Predictors: []string{"id", "rownames"}}, "[id[v] rownames] [5 6] [0 1 1 2]", ""},
		{"a label that is a number", "car,y\na,1\nb,2\n911,3\nc,4\nd,5\n", justY, "[] [1 2 3 4 5] []", "row labels"},
		{"unused columns", "y,x,z,z,\xe9\n1,2,inf,\xff,1/2/24\n", Spec{Response: "y", Predictors: []string{"x"}}, "[x] [1] [2]", ""},
		{"any script", "цена,面积\n1,2\n", Spec{Response: "цена"}, "[面积] [1] [2]", ""},
		{"wrapped name", "y,\"a\r\nb\"\n1,2\n", justY, "[a b] [1] [2]", ""},
		{"numbers for names", "Spectra\ny,900,902\n1,2,3\n", justY, "[900 902] [1] [2 3]", "1 title line"},
		{"short header", "y,x\na,1,2\nb,3,4\n", Spec{Response: "y", Predictors: []string{"x"}}, "[x] [1 3] [2 4]", "one field fewer"},
		{"one column", "y\n1,5\n2,5\n", justY, "[] [1.5 2.5] []", ""},
		{"mark settled by an unused column", "y;x;z\n1,234;2;0,5\n", Spec{Response: "y", Predictors: []string{"x"}}, "[x] [1.234] [2]", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := mustRead(t, c.text, c.spec)
			if got := content(table); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if !strings.Contains(strings.Join(table.Notes, "\n"), c.note) {
				t.Errorf("no note has %s: %q", c.note, table.Notes)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "data.csv: the file is empty",
		"y,x\n,\n":                          "no rows",
		"1,2\n3,4\n":                        "line 1: found data",
		"y,x\n1,2\n\n-Inf,3\n":              `data.csv: line 4, column "y": "-Inf" is infinite`,
		"y,x\n1,1e999\n":                    `"1e999" is infinite`,
		"y,x\n1,infinity\n":                 "is infinite",
		"y,x\n1,2\n1,0x10\n":                `line 3, column "x": "0x10" does not go with "2"`,
		"y,x\n1,2\n1,1_0\n":                 "is not a number",
		"y,x\n1,nd\n2,nd\n3,nd\n4,7\n":      `line 2, column "x": "nd" is not a number, unlike "7" on line 5`,
		"y,x\nyes,1\nno,2\n":                `"yes" is not a number; the response must be numeric`,
		"y,x\n1,2\ny,x\n3,4\n":              `line 3, column "x"`,
		"y,x\n1,\"1,234\"\n2,567\n":         `"1,234" is ambiguous`,
		"y;x\n1;1.234\n":                    "-decimal point",
		"y;x\n1;1.5\n2;2,5\n":               `line 3, column "x": "2,5" does not go with "1.5" on line 2`,
		"y,x\n1,2024-02-28\n2,2024-02-30\n": `line 3, column "x"`,
		"id,x,y\na,1,2\nb,3,4\nc,5\n":       "line 4: the row has 2 fields",
		"y,x\n1,2\n3,4\n5,oops\n":           `line 4, column "x"`,
		"y,x\n1,2\nsome text\n3,4\n":        "line 3: the row has 1 field",
		"y,x\n1,2\n3\n":                     "line 3: the row has 1 field",
		"y,x\n1,5,2\n3,5,4\n":               "line 2: the row has 3 fields",
		"y,x\n1,2\n3,\"4\n5,6\n":            "line 3: a quotation mark",
		"y,x,x\n1,2,3\n":                    `columns 2 and 3 are both named "x"`,
		"\xff\xfey\x00,\x00":                "UTF-16",
	} {
		_, err := Read(file(text), justY)
		wantError(t, err, want)
	}
}

func TestSavedLevelsMatchByValue(t *testing.T) {
	s := Schema{Columns: []Column{{Name: "g", Kind: Category, Levels: []string{"1", "2.0"}}}}
	if table, err := readSaved(s, "g,x\n1.0,\n2,\n"); err != nil || !slices.Equal(table.X, []float64{0, 1}) {
		t.Errorf("got %v, %v", table, err)
	}
}

func TestWrongSpec(t *testing.T) {
	for want, spec := range map[string]Spec{
		`no column "salray"; did you mean "Salary"?`: {Response: "salray"},
		`did you mean "yrs.service"?`:                {Response: "y", Weights: "service"},
		`the columns are "y", "Salary"`:              {Response: "3"},
		"named twice":                                {Response: "y", Predictors: []string{"y"}},
		"not a predictor":                            {Response: "y", Factors: []string{"y"}},
	} {
		_, err := Read(file("y,Salary,yrs.service\n1,2,3\n"), spec)
		wantError(t, err, want)
		if !errors.As(err, new(SpecError)) {
			t.Errorf("%v is no SpecError", err)
		}
	}
}

func TestDecimalOption(t *testing.T) {
	for name, mark := range map[string]rune{"point": '.', "comma": ','} {
		f := file("y;x\n1" + string(mark) + "234;5\n")
		f.Decimal = name
		if table, err := Read(f, justY); err != nil || table.Y[0] != 1.234 {
			t.Errorf("%c: got %v, %v", mark, table, err)
		}
	}
}

func TestWeightsAndClusters(t *testing.T) {
	const text = "y,w,firm\n1,2,70\n2,NA,8\n3,0,\n4,1,70\n"
	table := mustRead(t, text, Spec{Response: "y", Predictors: []string{"firm", "w"}, Weights: "w", Cluster: "firm"})
	const want = "[1 2 NaN 4] [70 2 8 NaN NaN 0 70 1] [2 NaN 0 1] [0 1 0 0]"
	if got := fmt.Sprint(table.Y, table.X, table.Weights, table.Clusters); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err := Read(file(text+"5,-1,8\n"), Spec{Response: "y", Weights: "w"})
	wantError(t, err, `line 6, column "w": the weight -1 is negative`)
}

func TestLinesAndGroups(t *testing.T) {
	table := mustRead(t, "Title\ny,x,g,note\n1,1,a,\n\n2,1,b,\"two\nlines\"\n3,1,c,\n4,1,c,\n", Spec{Response: "y", Predictors: []string{"x", "g"}})
	got := fmt.Sprint(table.Line(0), table.Line(1), table.Line(2), table.Line(3), table.Groups)
	if want := "3 5 7 8 [{g [1 2]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManyBlocks(t *testing.T) {
	const n = 3 * maxLevels
	text := "id,y,x\n" + rows(n, "row%[1]d,%[1]d,-%[1]d.5")
	f := file(text)
	r := newReader(f, justY)
	r.blockSize = 1000
	table, err := r.read()
	if err != nil || table.Rows != n {
		t.Fatalf("got error %v", err)
	}
	for i := range n {
		if table.Y[i] != float64(i) || table.X[i] != -float64(i)-0.5 || table.Line(i) != i+2 {
			t.Fatalf("row %d is %v, %v, on line %d", i, table.Y[i], table.X[i], table.Line(i))
		}
	}
	_, err = Read(file(text+"last,1,oops\n"), justY)
	wantError(t, err, fmt.Sprintf(`line %d, column "x"`, n+2))

	f.Reader = io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err = Read(f, justY); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a truncated source gave %v", err)
	}
}

func TestLimits(t *testing.T) {
	_, err := Read(file("y,g\n"+strings.Repeat(rows(maxLevels+1, "1,a%d"), 3)), justY)
	wantError(t, err, "limit of 5000 levels")
	if table := mustRead(t, "y,g\n"+rows(2*maxLevels, "1,a%d"), Spec{Response: "y", Cluster: "g"}); slices.Max(table.Clusters) != 2*maxLevels-1 {
		t.Error("clusters are limited like levels")
	}
	if testing.Short() {
		return
	}
	_, err = Read(file("y,g\n"+strings.Repeat(rows(maxLevels, "1,a%d"), 12)), justY)
	wantError(t, err, `leave out "g"`)
	_, err = Read(file("y"+strings.Repeat(",x", maxColumns)+"\n"), justY)
	wantError(t, err, "limit of 1000000")
	_, err = Read(file("y,x\n"+rows(300, "%d,1")+"1,\""+strings.Repeat("1,2,3,4\n", maxRecordBytes/4)), justY)
	wantError(t, err, "line 302: the row is longer")
}

func TestSchema(t *testing.T) {
	// Saved models hold this text, so it must stay readable.
	const saved = `{"columns":[{"name":"x","kind":"number"},{"name":"g","kind":"category","levels":["a","b"],"all_levels":true},{"name":"d","kind":"date"}]}`
	fitted := mustRead(t, "y,x,g,d\n1,2,b,2024-01-01\n2,3,a,2024-01-02\n3,4,a,2024-01-03\n", Spec{Response: "y", NoIntercept: true})
	if got, err := json.Marshal(fitted.Schema); err != nil || string(got) != saved {
		t.Errorf("saved %s, %v", got, err)
	}
	var s Schema
	if err := json.Unmarshal([]byte(saved), &s); err != nil {
		t.Fatal(err)
	}
	table, err := readSaved(s, "d;other;g;x\n1970-01-03;?;b;0,5\n;?;;1\n")
	if want := "[x g[a] g[b] d] [] [0.5 0 1 2 1 NaN NaN NaN]"; err != nil || content(table) != want {
		t.Errorf("got %v, %v, want %s", table, err, want)
	}
	for text, want := range map[string]string{
		"x,g,d\n1,a,5\n":  "fitted on dates",
		"x,g,d\nten,a,\n": "is not a number",
		"g,d\na,\n":       `no column "x"`,
	} {
		_, err := readSaved(s, text)
		wantError(t, err, want)
	}
	for _, c := range []Column{{Kind: "labels"}, {Kind: Category}, {Kind: Category, Levels: []string{"a", "a"}}} {
		wantError(t, Schema{Columns: []Column{c}}.Validate(), "")
	}
}

func streamAll(r *reader) (*Table, error) { return join(r.stream) }

func readSaved(s Schema, text string) (*Table, error) {
	return join(func(use func(*Table) error) (*Table, error) { return s.Stream(file(text), Spec{}, use) })
}

// join makes one table of the batches of a stream.
func join(stream func(use func(*Table) error) (*Table, error)) (*Table, error) {
	var x, y []float64
	var lines lineIndex
	table, err := stream(func(batch *Table) error {
		for i := range batch.Rows {
			lines.add(len(y)+i, batch.Line(i))
		}
		x, y = append(x, batch.X...), append(y, batch.Y...)
		return nil
	})
	if err == nil {
		table.Rows, table.X, table.Y, table.lines = len(y), x, y, lines
	}
	return table, err
}

func TestStream(t *testing.T) {
	text := "Title\nid,y,late,d\n" + rows(2000, "r%[1]d,%[1]d.5,,2024-01-01")
	stream := func(text string) (*Table, error) {
		r := newReader(file(text), justY)
		r.blockSize, r.window = 500, 1000
		return streamAll(r)
	}
	got, err := stream(text)
	if want := mustRead(t, text, justY); err != nil || outcome(got, nil) != outcome(want, nil) {
		t.Errorf("the stream differs from the whole file; error %v", err)
	}
	for last, want := range map[string]string{
		"z,1,a,":          `column "late" was left out for having no values, but they start on line 2003`,
		"z,1,,2024-13-01": `line 2003, column "d"`,
		"z,inf,,":         `line 2003, column "y"`,
	} {
		_, err := stream(text + last)
		wantError(t, err, want)
	}
	stop := errors.New("stop")
	if _, err := Stream(file(text), justY, func(*Table) error { return stop }); err != stop {
		t.Errorf("got %v, want the callback's error", err)
	}
}

// The figures are those of model.matrix in R, less its intercept.
func TestRealFiles(t *testing.T) {
	dir := os.Getenv("QRFIT_REFERENCE_DATA")
	if dir == "" {
		t.Skip("QRFIT_REFERENCE_DATA is not set")
	}
	for _, c := range []struct {
		name, response string
		rows, columns  int
		sum            float64 // over complete rows, of each value times its column number
	}{
		{"Hitters", "Salary", 263, 19, 12637362},
		{"Salaries", "salary", 397, 6, 73796},
		{"USMacroG", "consumption", 203, 11, 5729917.8714},
		{"airquality", "Ozone", 111, 5, 60678.6},
		{"chem_proc_yield", "yield", 152, 57, 242135864.818},
		{"mtcars", "mpg", 32, 10, 35612.28},
		{"penguins", "body_mass_g", 333, 9, 6596306.4},
	} {
		data, err := os.ReadFile(filepath.Join(dir, "real", c.name+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		table := mustRead(t, string(data), Spec{Response: c.response})
		rows, total, p := 0, 0.0, len(table.Names)
		for i, y := range table.Y {
			sum := 0.0
			for j, v := range table.X[i*p:][:p] {
				sum += float64(j+1) * v
			}
			if !math.IsNaN(sum + y) {
				rows, total = rows+1, total+sum
			}
		}
		if rows != c.rows || p != c.columns || math.Abs(total/c.sum-1) > 1e-13 {
			t.Errorf("%s: %d complete rows, %d columns, sum %v", c.name, rows, p, total)
		}
	}
}
