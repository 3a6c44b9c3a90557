package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

var nan = math.NaN()

// sample imitates a fit of one column, with heavy tails and one outlier.
func sample(n int) Fit {
	random := rand.New(rand.NewPCG(1, 2))
	f := Fit{Rank: 2, Label: func(row int) string { return fmt.Sprint("line ", row+2) }}
	for i := range n {
		x := random.NormFloat64()
		r := random.NormFloat64() * math.Exp(x/8)
		if i == n/2 {
			r = 2 * math.Log10(float64(n))
		}
		f.Fitted, f.Residuals = append(f.Fitted, 50+10*x), append(f.Residuals, 3*r)
		f.Standardized, f.Leverage = append(f.Standardized, r), append(f.Leverage, min((1+x*x)/float64(n), 0.9))
	}
	return f
}

var undefinedAttribute = regexp.MustCompile(`="[^"<>]*(NaN|Inf)`)

// draw checks that a picture is small and well-formed, and returns its texts.
func draw(t *testing.T, picture func(io.Writer) error) (texts []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := picture(&svg); err != nil {
		t.Fatal(err)
	}
	if svg.Len() >= 1e6 || undefinedAttribute.Match(svg.Bytes()) {
		t.Fatalf("%d bytes, undefined attribute %q", svg.Len(), undefinedAttribute.Find(svg.Bytes()))
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func (f Fit) picture(w io.Writer) error { return Diagnostics(w, "fit", f) }

func screening(names []string, r2 []float64) func(io.Writer) error {
	s := new(stats.Screening)
	for j, name := range names {
		s.Columns = append(s.Columns, stats.ScreenedColumn{Name: name, R2: r2[j]})
	}
	return func(w io.Writer) error { return Screen(w, s, 0) }
}

func selection(response string, start stats.Step, steps ...stats.Step) func(io.Writer) error {
	s := &stats.Selection{Method: "Forward", Start: start, Steps: steps, Fit: &stats.Fit{Response: response}}
	return func(w io.Writer) error { return Path(w, s) }
}

func expect(t *testing.T, texts []string, text string, times int) {
	t.Helper()
	if got := len(slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s != text })); got != times {
		t.Errorf("%q appears %d times, want %d", text, got, times)
	}
}

func TestOutlierIsNamedInEveryPanel(t *testing.T) {
	for _, n := range []int{1, 5, 300, maxDots + 1, 20000} {
		f := sample(n)
		f.Residuals[n/2], f.Standardized[n/2] = -300, -100
		expect(t, draw(t, f.picture), f.Label(n/2), 4)
	}
}

func TestUndefinedRows(t *testing.T) {
	expect(t, draw(t, Fit{}.picture), "Undefined for this fit", 4)
	f := sample(5)
	f.Fitted[0], f.Residuals[0], f.Standardized[0], f.Leverage[0] = nan, nan, nan, nan
	expect(t, draw(t, f.picture), "4 rows", 4)
	f.Standardized = slices.Repeat([]float64{nan}, 5)
	expect(t, draw(t, f.picture), "Undefined for this fit", 3)
}

// Uniform points that fill every bin, in mixed shades, make the largest file.
func TestLargestPicture(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	f, random := sample(250000), rand.New(rand.NewPCG(3, 4))
	for i := range f.Fitted {
		f.Fitted[i], f.Leverage[i] = random.Float64(), random.Float64()
		f.Residuals[i], f.Standardized[i] = random.Float64(), math.Pow(random.Float64(), 1.5)
	}
	expect(t, draw(t, f.picture), "250,000 rows", 4)
}

func TestLonePointGetsADot(t *testing.T) {
	p := panel{page: new(page), box: box{0, 0, 100, 100}, x: axis{hi: 1}, y: axis{hi: 1}}
	xs, ys := make([]float64, 5000), make([]float64, 5000)
	xs[7], ys[7] = 0.5, 0.75
	p.scatter(xs, ys)
	if svg := p.body.String(); strings.Count(svg, "h0") != 2 || !strings.Contains(svg, "m50 24h0") {
		t.Errorf("want a dot at (50, 24) and one other:\n%s", svg)
	}
}

func TestCookContours(t *testing.T) {
	p := panel{page: new(page), box: box{0, 0, 1000, 1000}, x: axis{hi: 0.5}, y: axis{lo: -4, hi: 4}}
	p.cookContour(0.5, 4, warning)
	p.cookContour(1, 4, danger)
	// At h = 1/2, D = r²/4: D = 1 at r = ±2, and D = 1/2 at r = ±√2.
	for _, y := range []string{"250.0", "750.0", "323.2", "676.8"} {
		if !strings.Contains(p.body.String(), "M1000.0 "+y) {
			t.Errorf("no contour meets the right edge at %s", y)
		}
	}
}

func TestNormalScores(t *testing.T) {
	// R: qnorm(ppoints(n))[i+1]
	for _, c := range []struct {
		n, i int
		want float64
	}{{5, 0, -1.179761}, {5, 2, 0}, {5, 3, 0.4972006}, {100, 99, 2.575829}} {
		if got := normalScores(c.n)[c.i]; math.Abs(got-c.want) > 1e-6 {
			t.Errorf("score %d of %d = %v, want %v", c.i, c.n, got, c.want)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		lo, hi float64
		want   string
	}{
		{0, 1, "y: 0.0 0.2 0.4 0.6 0.8 1.0"},
		{1e12 - 0.1, 1e12 + 0.1, "y − 1e12: -0.10 -0.05 0.00 0.05 0.10"},
		{-1700000040, -1700000000, "y + 1.7e9: -40 -30 -20 -10 0"},
		{-1e-170, 3e-170, "y: -1e-170 0 1e-170 2e-170 3e-170"},
		{-1.7e308, 1.7e308, "y: -1e308 0 1e308"},
		{7, 7, "y: 6.5 7.0 7.5"},
		{0, 0, "y: -1.0 -0.5 0.0 0.5 1.0"},
	} {
		a := axisOver("y", []float64{c.lo, nan, c.hi})
		got := a.title + ":"
		for _, tick := range a.ticks {
			got += " " + tick.label
		}
		if got != c.want {
			t.Errorf("%v to %v: got %q, want %q", c.lo, c.hi, got, c.want)
		}
	}
}

func TestAxisHoldsAnyRange(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		lo := math.Ldexp(2*random.Float64()-1, random.IntN(2090)-1074)
		hi := lo + math.Ldexp(math.Abs(lo)*random.Float64(), 5-random.IntN(65))
		a := axisOver("", []float64{lo, hi})
		if from, to := a.fraction(lo), a.fraction(hi); !(0 <= from && to <= 1) || len(a.ticks) < 2 || len(a.ticks) > 9 {
			t.Fatalf("%v to %v lies at %v to %v of %v", lo, hi, from, to, a)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		`</text><b a="&'">]]>`:     `</text><b a="&'">]]>`,
		"a\x00\xff\uffff%d":        `a\x00\xff\uffff%d`,
		"体重 (kg)":                  "体重 (kg)",
		strings.Repeat("体", 50000): strings.Repeat("体", 11) + "…" + strings.Repeat("体", 10),
	} {
		expect(t, draw(t, screening([]string{name}, []float64{0.5})), want, 1)
		f := sample(5)
		f.Label = func(int) string { return name }
		draw(t, func(w io.Writer) error { return Diagnostics(w, name, f) })
		draw(t, selection(name, stats.Step{Criterion: 1}, stats.Step{Term: name}))
	}
	if got := shorten("e"+strings.Repeat("\u0301", 10000), 20); len(got) > 200 || plain.Width(got) > 20 {
		t.Errorf("a pile of accents was shortened to %d bytes", len(got))
	}
}

func TestScreenRanks(t *testing.T) {
	names, r2 := []string{"empty"}, []float64{nan}
	for j := range 5000 {
		names, r2 = append(names, "x"+strconv.Itoa(j)), append(r2, float64(j/2)/5000)
	}
	texts := draw(t, screening(names, r2))
	expect(t, texts, "All 5,000 columns", 1)
	expect(t, texts, "R² is undefined for 1 other column", 1)
	shown := slices.DeleteFunc(texts, func(s string) bool { return s[0] != 'x' })
	if len(shown) != shortList || !slices.Equal(shown[:3], []string{"x4998", "x4999", "x4996"}) {
		t.Errorf("shown: %v", shown)
	}
	expect(t, draw(t, screening(nil, nil)), "0 columns", 1)
}

func TestPathNamesItsSteps(t *testing.T) {
	for _, n := range []int{0, 1, 300, 1500} {
		steps := slices.Repeat([]stats.Step{{Action: "add", Term: "a", N: 12, Criterion: 5}, {Action: "drop", Term: "a", N: 12, Criterion: math.Inf(-1)}}, n)
		for startRows, suffix := range map[int64]string{12: "", 15: " (12 rows)"} {
			texts := draw(t, selection("", stats.Step{N: startRows, Criterion: nan}, steps...))
			expect(t, texts, "start", 1)
			expect(t, texts, "+ a"+suffix, min(n, maxNamedSteps/2))
			expect(t, texts, "− a"+suffix, min(n, maxNamedSteps/2))
		}
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if err := sample(5).picture(closed); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing to a closed pipe: %v", err)
	}
}

func BenchmarkDiagnostics(b *testing.B) {
	f := sample(1e6)
	b.ReportAllocs()
	for b.Loop() {
		if err := f.picture(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

func ExamplePath() {
	var svg strings.Builder
	err := Path(&svg, &stats.Selection{
		Method: "Forward", Fit: &stats.Fit{Response: "mpg"}, Start: stats.Step{Criterion: 208.2},
		Steps: []stats.Step{{Term: "wt", Criterion: 167}, {Term: "cyl", Criterion: 158.4}},
	})
	fmt.Println(err, strings.Contains(svg.String(), ">+ cyl<"))
	// Output: <nil> true
}
