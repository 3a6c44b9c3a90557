package table

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var epoch = time.Unix(0, 0).UTC()

// daysBetween subtracts before it rounds, so that close times keep their digits.
func daysBetween(from, to time.Time) float64 {
	return (float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9) / (24 * 60 * 60)
}

// readDate reads a date whose fields are in some order, and any time after it.
// A month or a quarter stands for its first day.
func readDate(s string, order notation) (t time.Time, ok bool) {
	var clock time.Duration
	if colon := strings.IndexByte(s, ':'); colon >= 0 {
		at := len(strings.TrimRightFunc(s[:colon], unicode.IsDigit))
		if clock, ok = readClock(s[at:]); !ok {
			return t, false
		}
		s = strings.TrimSpace(strings.TrimSuffix(s[:at], "T"))
	}
	f, n, named := dateFields(s)
	year, month, day, monthAt := f[2], f[0], f[1], 0
	switch {
	case n == 3 && order == yearFirst:
		year, month, day, monthAt = f[0], f[1], f[2], 1
	case n == 3 && order == dayFirst:
		month, day, monthAt = f[1], f[0], 1
	case n == 2 && order == yearFirst:
		year, month, day, monthAt = f[0], f[1], "01", 1
	case n == 2 && order == monthFirst:
		year, day = f[1], "01"
	case n != 3:
		return t, false
	}
	y, _ := strconv.Atoi(year)
	m, _ := strconv.Atoi(month)
	d, _ := strconv.Atoi(day)
	// Scores, versions and part numbers are much like the shortest dates.
	switch {
	case named >= 0 && named != monthAt, len(month) > 2, len(day) > 2, named < 0 && (n == 2 || len(year) == 2) && strings.Contains(s, " "):
		return t, false
	case len(year) == 4:
		ok = n == 3 || 1600 <= y && y < 2200 && (named >= 0 || !strings.Contains(s, "."))
	case len(year) == 2 && named >= 0:
		ok = order != yearFirst && (n == 3 || strings.Contains(s, "-"))
	case len(year) == 2:
		ok = n == 3 && (len(month+day) == 4 || strings.Contains(s, "/"))
	}
	if len(year) == 2 {
		y += 1900 + 100*oneIf(y < 69) // as POSIX has it
	}
	t = time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return t.Add(clock), ok && 1 <= m && m <= 12 && t.Day() == d
}

// dateFields returns the n numbers in a date, and which of them, if any, is a
// month that was named or given as a quarter. Without a date, n is 0.
func dateFields(s string) (f [3]string, n, named int) {
	named = -1
	for s != "" {
		end := leadingDigits(s)
		field := s[:end]
		if end == 0 {
			end = len(s) - len(strings.TrimLeftFunc(s, unicode.IsLetter))
			word := strings.ToLower(s[:end])
			switch month := slices.IndexFunc(monthNames, func(name string) bool { return strings.HasPrefix(name, word) }); {
			case month >= 0 && len(word) >= 3:
				field, named = strconv.Itoa(month+1), n
			case word == "q" && leadingDigits(s[1:]) == 1:
				field, named, end = strconv.Itoa(3*int(s[1]-'0')-2), n, 2
			case s[:end] == "M" && n == 1 && leadingDigits(s[1:]) == 2: // as in 2021M03
			case word == "" || !strings.Contains(fillers, " "+word+" "):
				return f, 0, -1
			}
		}
		if field != "" {
			if n == len(f) {
				return f, 0, -1
			}
			f[n], n = field, n+1
		}
		s = strings.TrimLeftFunc(s[end:], func(r rune) bool { return r == ' ' || ',' <= r && r <= '/' })
	}
	return f, n, named
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

const fillers = " st nd rd th 年 月 日 mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday "

// readClock returns the time since midnight, in UTC unless s names its offset.
func readClock(s string) (time.Duration, bool) {
	s = strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(s, " ", ""), "\u202f", ""))
	suffix := strings.TrimLeftFunc(s, func(r rune) bool { return '0' <= r && r <= ':' || r == '.' || r == ',' })
	layout := "15:04"
	if strings.Count(s[:len(s)-len(suffix)], ":") > 1 {
		layout += ":05"
	}
	switch suffix {
	case "", "Z", "UTC", "GMT":
		s = strings.TrimSuffix(s, suffix)
	case "AM", "PM":
		layout = "3" + layout[2:] + "PM"
	default:
		layout += map[int]string{3: "-07", 5: "-0700", 6: "-07:00"}[len(suffix)]
	}
	t, err := time.Parse(layout, s)
	return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), err == nil
}
