package table

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A disguise is a way of writing a number or date that is not read. Columns
// in disguise must not pass for categories or row labels.
type disguise struct {
	pattern *regexp.Regexp
	cause   string
}

const hasUnit = "has a unit or other text with its number; keep only the number"

var disguises = sync.OnceValue(func() (all []disguise) {
	parts := strings.NewReplacer(
		"SIGN", `[-+\x{2212}]?`,
		"NUMBER", `[.,]?\d[\d.,'’\pZ]*`,
		"MONTH", `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.?`,
	)
	for _, d := range [][2]string{
		{`SIGN\d{1,3}([.,'’_\pZ]\d{2,3})*[.,'’_\pZ]\d{3}([.,]\d+)?`, "has thousands separators; save the numbers without them"},
		{`\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}日?([ T,].*)?|(\pL+, )?(\d{1,2}[-./ ]*)?MONTH[-/, ]*(\d{1,2}\pL*[-, ]+)?\d{2,4}( .*)?`,
			"is a date in an ambiguous or unknown form; write dates as YYYY-MM-DD"},
		{`\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?`, "is a time without a date; write it as a number, such as hours"},
		{`SIGNNUMBER[%‰]`, "has a percent sign; save the column as plain numbers"},
		{`\(?SIGN(\pL{0,2}\p{Sc}\pZ?SIGNNUMBER|NUMBER\p{Sc})\)?|(USD|EUR|GBP|CHF|JPY)\pZSIGNNUMBER`, "has a currency sign; save the column as plain numbers"},
		{`\(NUMBER\)|NUMBER-|[–—]NUMBER`, "is a negative number without a leading minus; write it as in -12.5"},
		{`('|=")SIGNNUMBER['"]?`, "is a number marked as text; save the column as plain numbers"},
		{`SIGN\p{Nd}+([.,٫．]\p{Nd}+)?|SIGN\d*\.\d*d[-+]?\d+`, "is not in plain decimal notation; write it as in 12.5 or 1.25e1"},
		{`SIGNNUMBER[\pL°][\pL/²³.]{0,11}|[<>≤≥~]=? ?SIGNNUMBER`, hasUnit},
	} {
		all = append(all, disguise{regexp.MustCompile(`(?i)^(` + parts.Replace(d[0]) + `)$`), d[1]})
	}
	return all
})

// diagnose says why a text was not read as a number or date, with the mend, or
// returns "" if it does not look like one.
func diagnose(s string, units bool) string {
	if !utf8.ValidString(s) {
		return notUTF8
	}
	for _, d := range disguises() {
		if (units || d.cause != hasUnit) && d.pattern.MatchString(s) {
			return d.cause
		}
	}
	return ""
}

// disguised returns the diagnosis of the first text if most of the early ones
// have one. A few repeated values with a unit, as of a dose, are a category.
func disguised(texts []string, distinct bool) string {
	const early, few = 25, 12
	units := distinct || len(texts) > few
	cause := diagnose(texts[0], units)
	if cause == "" || cause == notUTF8 {
		return ""
	}
	texts = texts[:min(early, len(texts))]
	n := 0
	for _, s := range texts {
		n += oneIf(diagnose(s, units) != "")
	}
	if 2*n <= len(texts) {
		return ""
	}
	return cause
}
