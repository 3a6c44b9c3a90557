package table

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// outcome writes all that a caller can see of a result.
func outcome(t *Table, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(content(t), t.Weights, t.Clusters, t.Groups, t.Notes, t.Schema, t.lines)
}

// FuzzRead holds small blocks to large ones,
// and streams and schemas to the first read.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"y,x,g\n1.5,-2e3,b\r\n 2 ,NA,a\n,,\n3,12345678901234567.8,b,\n",
		"Title\n;y;x\n1;1,5;2024-01-02\n2;1,234;\n",
		"y|x|g\n$1,200.5|01/02/2023 10:00|true\n(3)|13/02/2023|?\n\nSource: a|b\n",
		"y x  g\n1 20230102 \"NA\" \n2 20230103 \xe9\n3 20230104 \xe9\n",
		"y\tx\tg\n\"a\"\t1\t2\t\"u\nv\"\nb\t.\t0\tw\n",
	} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(255))
	}
	f.Fuzz(func(t *testing.T, text string, options uint8) {
		spec := Spec{Response: "y", NoIntercept: options&1 != 0, Pairwise: options&2 != 0}
		if options&4 != 0 {
			spec.Weights = "x"
		}
		if options&8 != 0 {
			spec.Cluster, spec.Predictors = "g", []string{"g", "x"}
		}
		if options&16 != 0 {
			// Rows past the sample are the ones that blocks cut apart.
			header, body, _ := strings.Cut(text, "\n")
			text = header + strings.Repeat("\n", 4090) + body
		}
		table, err := Read(file(text), spec)
		want := outcome(table, err)

		small := func() *reader {
			r := newReader(file(text), spec)
			r.blockSize = 1 + int(options>>5)
			return r
		}
		if other, otherErr := small().read(); (err == nil || otherErr == nil) && outcome(other, otherErr) != want {
			t.Fatalf("small blocks: %s\nlarge: %s", outcome(other, otherErr), want)
		}
		if streamed, streamErr := streamAll(small()); streamErr == nil && (err != nil || content(streamed) != content(table)) {
			t.Fatalf("stream: %s\nwhole: %s", content(streamed), want)
		}
		// A stream that judges by its first rows may refuse more, but loses none.
		hasty := small()
		hasty.window = 1
		if streamed, streamErr := streamAll(hasty); streamErr == nil && err == nil && streamed.Rows != table.Rows {
			t.Fatalf("hasty stream: %s\nwhole: %s", content(streamed), want)
		}
		if err != nil {
			if !utf8.ValidString(want) || strings.ContainsFunc(want, unicode.IsControl) {
				t.Fatalf("unsafe message %q", want)
			}
			return
		}
		if slices.ContainsFunc(slices.Concat(table.X, table.Y, table.Weights), func(v float64) bool { return math.IsInf(v, 0) }) {
			t.Fatalf("infinite value in %s", want)
		}
		if again, err := readSaved(table.Schema, text); err == nil && !slices.Equal(again.Names, table.Names) {
			t.Fatalf("the schema gives %q, not %q", again.Names, table.Names)
		}
	})
}

// FuzzCut holds the splitting of records to encoding/csv, on all that it accepts.
func FuzzCut(f *testing.F) {
	f.Add("a,\"b,\"\"c\"\"\r\nd\",,\"\"\r\ne")
	f.Fuzz(func(t *testing.T, text string) {
		text = "first," + text + "\n"
		want, err := csv.NewReader(strings.NewReader(text)).Read()
		for at, i := 0, 0; err == nil && i < len(want); i++ {
			got, _, end := cut(text, at, ',')
			if end < 0 || got != strings.TrimSpace(want[i]) || (text[end] == '\n') != (i == len(want)-1) {
				t.Fatalf("cell %d is %q, ending at %d; want %q", i, got, end, want)
			}
			at = end + 1
		}
	})
}

var decimalSyntax = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)

// checkNumber holds scanNumber to the grammar and to strconv, both at the end
// of the data and before more of it.
func checkNumber(t *testing.T, s string) {
	want, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	for _, after := range []string{"", ";12345678"} {
		got, f, end := scanNumber(s+after, 0, ',')
		ok := f != text && end == len(s)
		if ok != decimalSyntax.MatchString(s) || ok && (math.Float64bits(got) != math.Float64bits(want) || (f == infinite) != math.IsInf(want, 0)) {
			t.Fatalf("%q: got %v, of form %d, ending at %d; want %v", s, got, f, end, want)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, s := range []string{"-0", "1e", "1,5E-3", "0x1p3", "1_0", "1e999", "5e-324", "9007199254740993", "18446744073709551616", "0.00012345678901234567", "1.2345678\xb9"} {
		f.Add(s)
	}
	f.Fuzz(checkNumber)
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	n := 20_000
	if testing.Short() {
		n = 500
	}
	for range n {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(40)-20)
		checkNumber(t, strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(22)-1, 64))
		// The hardest cases lie at or next to the middle of two floats.
		middle := new(big.Float).SetPrec(60).SetFloat64(v)
		middle.Add(middle, big.NewFloat(math.Nextafter(v, 0))).Quo(middle, big.NewFloat(2))
		checkNumber(t, middle.Text('e', 18))
	}
}
