package table

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// oneColumn returns a file whose column x has the cells between bars.
func oneColumn(cells, separator string) string {
	text := "y" + separator + "x\n"
	for cell := range strings.SplitSeq(cells, "|") {
		if strings.Contains(cell, separator) {
			cell = `"` + cell + `"`
		}
		text += "1" + separator + cell + "\n"
	}
	return text
}

// The days since 1970 are those of Python's datetime.
func TestColumnsOfValues(t *testing.T) {
	for cells, want := range map[string]string{
		"190 W/m2|7.5 W/m2|190 W/m2": "190 7.5 190",
		"5%|-0.5 %|1e2%":             "5 -0.5 100",
		"21.5°C|\u22123°C":           "21.5 -3",
		"21.5 \xb0C|3 \xb0C":         "21.5 3",
		"1 year|2 years|1 year":      "1 2 1",
		"$1,200.50|-$3|$-4|($5)|$.5": "1200.5 -3 -4 -5 0.5",
		"$1,200|$1,200,000":          "1200 1.2e+06",
		"1.200,5 €|1.300 €":          "1200.5 1300",
		"R$ 1.200|R$ 3,5":            "1200 3.5",
		"\xa35.50|\xa36":             "5.5 6",
		"CHF 1'200.50|CHF 7":         "1200.5 7",
		"1 234|12\u00a0345,5|7":      "1234 12345.5 7",
		"1,234|12,34,567|8":          "1234 1.234567e+06 8",
		"1,234|0,5":                  "1.234 0.5",
		"1.234|2":                    "1.234 2",
		"(4.5)|3":                    "-4.5 3",
		"007|012":                    "7 12",
		"TRUE|false|True|?":          "1 0 1 NaN",
		`?|1|..|--|—|"NA"|2`:         "NaN 1 NaN NaN NaN NaN 2",

		"20230102|20240229|?":                       "19359 19782 NaN",
		"20230102|20230230":                         "2.0230102e+07 2.023023e+07",
		"202101|202102|202103|202104|202105|202201": "18628 18659 18687 18718 18748 18993",
		"200001|199912":                             "200001 199912",
		"19700102120000|19700104000000":             "1.5 3",
		"2021-01|2021-02|2021-01":                   "18628 18659 18628",
		"01/2021|2/2021":                            "18628 18659",
		"Jan 2021|February 2021|Mar-21":             "18628 18659 18687",
		"2021M01|2021M04":                           "18628 18718",
		"1800m2|1900m2":                             "1800 1900",
		"5V|12V|5V":                                 "5 12 5",
		"2010-11|2010-12":                           "14914 14944",
		"2021Q1|2021-Q2":                            "18628 18718",
		"02/01/2023|19/01/2023":                     "19359 19376",
		"1/2/2023|1/19/2023":                        "19359 19376",
		"02.01.2023|19.1.2023":                      "19359 19376",
		"1/2/23|1/19/23":                            "19359 19376",
		"02/01/23|31/01/23":                         "19359 19388",
		"01/01/2021|01/01/2022":                     "18628 18993",
		"2 Jan 2023|19-JAN-23|02jan2023":            "19359 19376 19359",
		"Jan 2, 2023|Thursday, January 19th, 2023":  "19359 19376",
		"2023年1月2日|2023.1.19":                       "19359 19376",
		"1/2/1970 6:00 PM|1/13/1970 12:00:00 am":    "1.75 12",
		"1970-01-02 12:00:00 UTC|1970-01-04 01:00:00 +0100|1970-01-05T02:00+02": "1.5 3 4",
	} {
		table, err := Read(file(oneColumn(cells, ",")), justY)
		if err != nil {
			t.Errorf("%s: %v", cells, err)
		} else if got := fmt.Sprint(table.Names, table.X); got != "[x] ["+want+"]" {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestColumnsOfText(t *testing.T) {
	for cells, want := range map[string]string{
		"5 mg|10 mg|placebo|5 mg":         "x[5 mg] x[placebo]",
		"1st|2nd|3rd|1st":                 "x[2nd] x[3rd]",
		"3G|4G|5G|4G":                     "x[4G] x[5G]",
		"2010-11|2011-12|2010-11":         "x[2011-12]",
		"2010/11|2011/12|2012/13|2010/11": "x[2011/12] x[2012/13]",
		"Q1|Q2|Q1":                        "x[Q2]",
		"Jan|Feb|Jan":                     "x[Jan]",
		"LOT 1|LOT 2|LOT 1":               "x[LOT 2]",
		"18-24|25-34|18-24":               "x[25-34]",
		"1.2.10|1.3.11|1.2.10":            "x[1.3.11]",
		"true|false|maybe|true":           "x[maybe] x[true]",
		"-|+|-":                           "x[-]",
		"*|**|*":                          "x[**]",
		"(1)|(2)|(1)":                     "x[(2)]",
		"a|?|a":                           "x[a]",
		`"KE"|"NA"|NA|"KE"`:               "x[NA]",
		"Gen\xe8ve|Gen\xe9ve|Gen\xe8ve":   `x[Gen\xe9ve]`,
		"a|b|c|d|e|a|b|c|d|e":             "x[b] x[c] x[d] x[e]",
		"a|b|c|d|e|f|a|b":                 "",
		"12A|14C|3F|9B":                   "",
		"555-123-4567|555-987-6543":       "",
		"||":                              "",
	} {
		table, err := Read(file(oneColumn(cells, ",")), justY)
		if err != nil {
			t.Errorf("%s: %v", cells, err)
		} else if got := strings.Join(table.Names, " "); got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestColumnsInDoubt(t *testing.T) {
	for cells, want := range map[string]string{
		"01/02/2024|02/03/2024":            `line 2, column "x": "01/02/2024" is ambiguous`,
		"23-01-02|23-01-19":                "-dates ymd",
		"13/01/2024|01/13/2024|14/01/2024": `line 3, column "x": "01/13/2024" does not go with "13/01/2024" on line 2`,
		"2024-02-28|2024-02-30|2024-03-01": `line 3, column "x": "2024-02-30" is not a date`,
		"2024-02-28|45000":                 "does not go with",
		"$1,234|$567":                      "-decimal point",
		"5.5 kg|6.5 lb|7 kg":               `"6.5 lb" does not go with "5.5 kg"`,
		"5%|0.07|8%":                       "does not go with",
		"$5|$6|oops|$7":                    `line 4, column "x": "oops" is not a number`,
		"12:30|13:45":                      "not a number or a date",
		"2 févr. 2023|3 août 2023":         "not a number or a date",
		"１２|３．５":                           "not a number or a date",
		"true|1|false":                     "does not go with",
	} {
		_, err := Read(file(oneColumn(cells, ",")), justY)
		wantError(t, err, want)
	}
}

func TestWhatSettlesADoubt(t *testing.T) {
	for _, c := range []struct {
		text string
		File
		want string
	}{
		{"y,x\n1,01/02/1970\n", File{Dates: "dmy"}, "[31]"},
		{"y,x\n1,01/02/1970\n", File{Dates: "mdy"}, "[1]"},
		{"y,x\n1,70-01-03\n", File{Dates: "ymd"}, "[2]"},
		{"y,x\n1,13/01/1970\n", File{Dates: "mdy"}, "[12]"},
		{"y,x\n1,\"1,234\"\n", File{Decimal: "point"}, "[1234]"},
		{"y,x\n1,1.234\n", File{Decimal: "comma"}, "[1234]"},
		{"y,x\n1.5,\"1,234\"\n2,2\n", File{}, "[1234 2]"},
		{"y;x\n1,5;1.000\n2;2\n", File{}, "[1000 2]"},
		{"y\tx\n1\t915.173\n2\t2.292.617\n", File{}, "[915173 2.292617e+06]"},
		{"y,x\n1,20230102\n2,20230103\n", File{Dates: "none"}, "[2.0230102e+07 2.0230103e+07]"},
		{"y,x\n1,-999.0\n2,NA\n3,n.d.\n4,5\n", File{Missing: []string{"-999", "n.d."}}, "[NaN NaN NaN 5]"},
		{"y,x\n1,KE\n2,NA\n3,NA\n", File{Missing: []string{""}}, "[0 1 1]"},
	} {
		c.Reader = strings.NewReader(c.text)
		if table, err := Read(c.File, justY); err != nil || fmt.Sprint(table.X) != c.want {
			t.Errorf("%q: got %v, %v, want %s", c.text, table, err, c.want)
		}
	}
	// The cell that settles a column may come blocks later.
	for text, want := range map[string]float64{
		"y,x\n" + strings.Repeat("1,01/02/1970\n", 5000) + "1,13/02/1970\n": 31,
		"y;x\n" + strings.Repeat("1;1.234\n", 5000) + "1;1.234,5\n":         1234,
	} {
		r := newReader(file(text), justY)
		r.blockSize = 1000
		if table, err := r.read(); err != nil || table.X[0] != want {
			t.Errorf("got error %v, or not %v", err, want)
		}
	}
	_, err := Read(file("y\tx\n"+strings.Repeat("1\t1.234\n", 500)+"1,5\t2\n"), justY)
	wantError(t, err, `"1.234" is ambiguous`)
}

func TestAFlawAmongCompactDates(t *testing.T) {
	dates := "y,x\n" + rows(3, "1,197001%d1") + rows(10, "1,1970021%d")
	for _, flaw := range []string{"99999999", "19700230", "0"} {
		f := file(dates + "1," + flaw + "\n")
		_, err := Read(f, justY)
		wantError(t, err, `line 15, column "x": "`+flaw+`" is not a date`)

		f = file(dates + "1," + flaw + "\n")
		f.Missing = []string{flaw}
		if table, err := Read(f, justY); err != nil || table.X[12] != 49 {
			t.Errorf("got %v, %v", table, err)
		}
	}
	var serials strings.Builder
	for i := range 33 {
		fmt.Fprintln(&serials, "1,", 20230101+i)
	}
	if table := mustRead(t, "y,x\n"+serials.String(), justY); table.X[0] != 20230101 {
		t.Errorf("serial numbers are read as %v", table.X)
	}
}

func TestLongColumnsOfDates(t *testing.T) {
	const n = 4 * maxLevels
	for _, step := range []time.Duration{time.Second, 5 * time.Second, time.Hour} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "1,%s\n", epoch.Add(time.Duration(i)*step).Format("02/01/2006 15:04:05"))
		}
		f := file("y,x\n" + text.String())
		f.Dates = "dmy"
		table, err := Read(f, justY)
		for i := 0; i < n && err == nil; i++ {
			if want := float64(i) * step.Seconds() / 86400; table.X[i] != want {
				err = fmt.Errorf("row %d is %v, want %v", i, table.X[i], want)
			}
		}
		if err != nil {
			t.Error(step, err)
		}
	}
}

func TestCloseTimesKeepTheirDigits(t *testing.T) {
	table := mustRead(t, oneColumn("2026-03-14T23:59:59.999Z|2026-03-14T23:59:59.998Z|2026-03-15T00:00:00.001Z", ","), justY)
	for i, ms := range []float64{1, 0, 3} {
		if got := table.X[i] * 86400e3; got < ms-1e-12 || got > ms+1e-12 {
			t.Errorf("row %d is at %v ms, want %v", i, got, ms)
		}
	}
	if again, err := readSaved(table.Schema, "x\n2026-03-15 11:59:59.998\n"); err != nil || again.X[0] != 0.5 {
		t.Errorf("got %v, %v", again, err)
	}
}

func TestSchemaRemembersTheReading(t *testing.T) {
	f := file("y,d,w,ok,n\n1,13/01/1970,5 kg,true,19700102\n2,14/01/1970,-9,false,19700103\n")
	f.Missing = []string{"-9"}
	fitted, err := Read(f, justY)
	if err != nil {
		t.Fatal(err)
	}
	table, err := readSaved(fitted.Schema, "d,w,ok,n\n01/02/1970,-9,1,19700105\n01/03/1970,7,0,19700106\n")
	if want := "[31 NaN 1 4 59 7 0 5]"; err != nil || fmt.Sprint(table.X) != want {
		t.Errorf("got %v, %v, want %s", table, err, want)
	}
	_, err = readSaved(fitted.Schema, "d,w,ok,n\n,7 lb,,\n")
	wantError(t, err, `"7 lb" is not in "kg"`)

	// Where points separated thousands, one is no longer presumed to be a decimal mark.
	fitted = mustRead(t, "y\tx\n1\t1.200,5\n2\t900\n", justY)
	_, err = readSaved(fitted.Schema, "x\n1.300\n")
	wantError(t, err, `"1.300" is ambiguous`)
	if table, err := readSaved(fitted.Schema, "x\n1.300\n2.5\n"); err != nil || fmt.Sprint(table.X) != "[1.3 2.5]" {
		t.Errorf("got %v, %v", table, err)
	}

	// A model keeps the kinds that it has, whatever the cells would be taken for.
	s := Schema{Columns: []Column{{Name: "n", Kind: Number}, {Name: "g", Kind: Category, Levels: []string{"2021-01", "5 mg", "true"}}}}
	if table, err := readSaved(s, "n,g\n20230102,true\n20230103,2021-01\n"); err != nil || fmt.Sprint(table.X) != "[2.0230102e+07 0 1 2.0230103e+07 0 0]" {
		t.Errorf("got %v, %v", table, err)
	}
}
