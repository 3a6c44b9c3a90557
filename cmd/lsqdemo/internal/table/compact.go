package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// compactDate spells out a number such as 20230102, which may also end at the
// month or go on to the second.
func compactDate(v float64) (string, bool) {
	const layout = "20060102150405"
	if v < 1800_01 { // which spares most columns the parsing
		return "", false
	}
	s := strconv.FormatFloat(v, 'f', -1, 64)
	t, err := time.Parse(layout[:min(max(len(s), 6), len(layout))&^1], s)
	return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00"), err == nil && 1800 <= t.Year() && t.Year() < 2100
}

// compactDates returns the numbers of a column that spell dates, and the first that does
// not. It gives up, with no dates, once many do not.
func (c *column) compactDates(held []*chunk, width int) (dates []cell, stray cell) {
	for _, s := range c.waiting {
		*s.value = math.NaN()
	}
	strays := 0
	for _, k := range held {
		for i := range k.rows {
			v := &k.values[i*width+c.index]
			if math.IsNaN(*v) {
				continue
			}
			if date, ok := compactDate(*v); ok {
				dates = append(dates, cell{text: date, value: v})
				continue
			}
			if strays == 0 {
				stray = cell{text: strconv.FormatFloat(*v, 'f', -1, 64), line: k.lines.line(i)}
			}
			strays++
			if strays > datesPerStray+len(dates)/datesPerStray {
				return nil, stray
			}
		}
	}
	if strays*datesPerStray > len(dates) {
		return nil, stray
	}
	return dates, stray
}

// datesPerStray is how many dates it takes to make a number among them a flaw.
const datesPerStray = 9

// evidentDates reports whether numbers that spell dates do so by more than chance. A few
// may spell months, and serial numbers spell dates until their last two digits grow too large.
func evidentDates(dates []cell, stray cell) bool {
	const fewestMonths, longestMonth = 6, 999999
	if len(dates) == 0 || len(dates) < fewestMonths && *dates[0].value <= longestMonth {
		return false
	}
	hundreds := math.Floor(*dates[0].value / 100)
	return stray.line == 0 || slices.ContainsFunc(dates, func(s cell) bool { return math.Floor(*s.value/100) != hundreds })
}
