package table

import (
	"math"
	"strings"
	"time"
)

// A form is the way in which a cell is written.
type form uint8

const (
	integer          form = iota // 12, 1e3
	point                        // 1.5
	comma                        // 1,5
	pointOrThousands             // 1.234
	commaOrThousands             // 1,234
	infinite
	date
	text
	missing
)

// A formSet has a bit for each form.
type formSet uint16

const (
	anyPoint  formSet = 1<<point | 1<<pointOrThousands
	anyComma  formSet = 1<<comma | 1<<commaOrThousands
	anyNumber formSet = 1<<integer | anyPoint | anyComma | 1<<infinite
)

func (s formSet) has(f form) bool { return s>>(f&15)&1 != 0 }

// parseCell returns the value and form of a cell without spaces around it.
// Text has no value yet.
func parseCell(s string) (float64, form) {
	if v, f, end := scanNumber(s, 0, ','); f != text && end == len(s) {
		return v, f
	}
	if isMissing(s) {
		return math.NaN(), missing
	}
	if rest, ok := strings.CutPrefix(s, "\u2212"); ok { // the minus sign of some locales
		return parseCell("-" + rest)
	}
	if days, ok := parseDate(s); ok {
		return days, date
	}
	if word := s[oneIf(s[0] == '-' || s[0] == '+'):]; strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") || word == "∞" {
		return math.Inf(1), infinite
	}
	return 0, text
}

// isMissing minds the case, since Na and Nan can be levels.
func isMissing(s string) bool {
	switch s {
	case "", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "NAN", "null", "NULL":
		return true
	}
	return false
}

// timeLayouts are what may follow a date.
var timeLayouts = []string{"15:04:05", "15:04:05Z07:00", "15:04", "15:04Z07:00", "15:04:05Z0700", "15:04:05Z07"}

// parseDate returns an ISO date as days since 1970-01-01. A time of day is a
// fraction, in UTC unless it names its offset.
func parseDate(s string) (days float64, ok bool) {
	const n, secondsPerDay = len(time.DateOnly), 24 * 60 * 60
	if len(s) < n || s[4] != s[7] || s[4] != '-' && s[4] != '/' {
		return 0, false
	}
	day, err := time.Parse(time.DateOnly, strings.ReplaceAll(s[:n], "/", "-"))
	if err != nil {
		return 0, false
	}
	if len(s) == n {
		return float64(day.Unix() / secondsPerDay), true
	}
	if s[n] != 'T' && s[n] != ' ' {
		return 0, false
	}
	midnight := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s[n+1:]); err == nil {
			return (float64(day.Unix()) + t.Sub(midnight).Seconds()) / secondsPerDay, true
		}
	}
	return 0, false
}
