package table

import (
	"slices"
	"strings"
)

// A split is the first lines of a file, as one separator divides them.
type split struct {
	separator byte
	records   []record
	wanted    []bool // by record: a cell is the name of a wanted column
	width     int    // the commonest number of cells
	agreeing  int    // records of that width
	header    int    // the record that is likeliest to be it
}

// bestSplit tries each separator. It returns nil if the sample is blank.
func bestSplit(sample string, wanted []string) (best *split) {
	names := map[string]bool{}
	for _, name := range wanted {
		names[strings.ToLower(name)] = true
	}
	isWanted := func(cell string) bool { return names[strings.ToLower(cell)] }
	for _, separator := range []byte("\t;,| ") {
		if best != nil && strings.IndexByte(sample, separator) < 0 {
			continue
		}
		s := &split{separator: separator, records: splitRecords(sample, separator, 1), width: 1}
		widths := map[int]int{}
		for _, r := range s.records {
			s.wanted = append(s.wanted, slices.ContainsFunc(r.cells, isWanted))
			n := len(r.cells)
			widths[n]++
			if n > 1 && widths[n] >= s.agreeing {
				s.width, s.agreeing = n, widths[n]
			}
		}
		if len(s.records) == 0 || separator == ' ' && 2*s.agreeing <= len(s.records) { // any title has spaces
			continue
		}
		s.findHeader()
		if best == nil || slices.Compare(s.merit(), best.merit()) > 0 {
			best = s
		}
	}
	return best
}

// merit ranks separators, by its first element first.
func (s *split) merit() []int {
	names := len(s.records[s.header].cells)
	splits := oneIf(names > 1) * (1 + oneIf(s.separator != ' '))
	if s.wanted[s.header] {
		return []int{1, splits, names}
	}
	return []int{0, splits, s.agreeing}
}

// findHeader picks a record with a wanted name and, of such records, most text. It may
// have numbers for names, but then no data and no better names precede it.
// A title can match it in all that, but does not stand just above the numbers.
func (s *split) findHeader() {
	firstData := slices.IndexFunc(s.records, func(r record) bool { return r.numbers > 0 && len(r.cells) >= s.width })
	merit := func(i int) []int {
		r := s.records[i]
		return []int{oneIf(s.wanted[i]), oneIf(len(r.cells) >= s.width-1), min(r.texts, s.width), oneIf(s.wanted[i] && i+1 == firstData)}
	}
	mostTexts := 0
	for i, r := range s.records {
		eligible := r.numbers == 0 && s.wanted[i]
		if belowData := firstData >= 0 && i > firstData; !belowData {
			eligible = r.numbers == 0 || r.texts >= mostTexts
		}
		if eligible && slices.Compare(merit(i), merit(s.header)) > 0 {
			s.header = i
		}
		if len(r.cells) >= s.width {
			mostTexts = max(mostTexts, r.texts)
		}
	}
}
