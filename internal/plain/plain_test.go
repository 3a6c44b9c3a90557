package plain_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/qrfit/qrfit/internal/plain"
)

func TestTextEscapes(t *testing.T) {
	for in, want := range map[string]string{
		"a\tb\r\n":         `a\tb\r\n`,
		"\x1b[31mred":      `\x1b[31mred`,
		"\x00\x7f\u009b":   `\x00\x7f\u009b`,
		"é\u202e体\u2066x":  `é\u202e体\u2066x`,
		"caf\xe9 \xe4\xbd": `caf\xe9 \xe4\xbd`,
		"\u2028\uffff":     `\u2028\uffff`,
	} {
		if got := plain.Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestTextKeepsOrdinaryText(t *testing.T) {
	for _, s := range []string{"", `a\b "c"`, "größe\u00a0m²", "体重\u3000kg", "می\u200cرود", "גיל\u200f", "👩\u200d🔬", "\ufffd"} {
		var got string
		if allocs := testing.AllocsPerRun(5, func() { got = plain.Text(s) }); got != s || allocs != 0 {
			t.Errorf("Text(%q) = %q with %v allocations", s, got, allocs)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\x1b\xff\u202e体\xe4\xbd")
	f.Fuzz(func(t *testing.T, s string) {
		got := plain.Text(s)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || plain.Text(got) != got {
			t.Errorf("Text(%q) = %q", s, got)
		}
	})
}

func TestWidth(t *testing.T) {
	for s, want := range map[string]int{
		"": 0, "price": 5, "größe": 5, "e\u0301": 1, "вес": 3, "R²": 2, "x体重": 5, "ｘｶ": 3, "한글": 4,
		"\u1112\u1161\u11ab": 2, "か\u3099": 2, "🙂✅": 4, "𠮷": 2, "a\u200db": 2, "น้ำ": 2, "→": 1,
	} {
		if got := plain.Width(s); got != want {
			t.Errorf("Width(%q) = %d, want %d", s, got, want)
		}
	}
}

func TestTableOfRaggedRows(t *testing.T) {
	got := plain.Table([]string{"a", "b"}, [][]string{{"体重", ""}, {}, {"x\n", "1", "22"}})
	if want := "a     b\n-----------\n体重\n\n" + `x\n   1  22` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func ExampleTable() {
	fmt.Print(plain.Table([]string{"name", "n", "R²"}, [][]string{{"weight", "32", "0.753"}, {"hp", "7", "0.6"}}))
	// Output:
	// name     n     R²
	// -----------------
	// weight  32  0.753
	// hp       7    0.6
}
