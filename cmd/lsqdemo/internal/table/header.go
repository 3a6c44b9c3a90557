package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// A header describes the rows of a file.
type header struct {
	separator byte
	names     []string // one for each field of a row
	line      int
	unnamed   bool     // rows start with a label that the header has no field for
	titles    int      // records above the header
	marks     notation // the decimal marks that the first rows show
	values    []style  // by field: of its first value, if most of the first rows have one there
	rows      []record // the first
}

// A record is one of the file's first records, as split at some separator.
type record struct {
	cells          []string
	line           int
	start, end     int  // in bytes
	numbers, texts int  // cells of each sort
	flawed         bool // in its quotes
	wanted         bool // a cell is the name of a wanted column
}

// A candidate is the likeliest header under one separator.
type candidate struct {
	separator byte
	records   []record
	at        int // the header among them
	width     int // the commonest number of cells
	agreeing  int // records of that width
}

// readHeader consumes the file up to the end of its header. The names that the
// caller wants are the best evidence of the separator and of the header's line.
func (in *input) readHeader(wanted []string) (*header, error) {
	sample, err := in.sample()
	if err != nil {
		return nil, err
	}
	for lines, at := 0, 0; at < len(sample); lines++ {
		if at += bytes.IndexByte(sample[at:], '\n') + 1; lines == sampleLines {
			sample = sample[:at]
		}
	}
	isWanted := map[string]bool{}
	for _, name := range wanted {
		isWanted[strings.ToLower(name)] = true
	}
	var best *candidate
	for _, separator := range []byte("\t;,| ") {
		if best != nil && bytes.IndexByte(sample, separator) < 0 {
			continue
		}
		if c := newCandidate(sample, separator, isWanted); c != nil && (best == nil || slices.Compare(c.merit(), best.merit()) > 0) {
			best = c
		}
	}
	if best == nil {
		return nil, in.errorf(0, "the file is empty")
	}
	names := best.records[best.at]
	if names.texts == 0 || !names.wanted && names.numbers >= names.texts {
		return nil, in.errorf(names.line, "found data (%s) where the header should be; add a first line that names the columns", quoteList(names.cells))
	}
	if len(names.cells) > maxColumns {
		return nil, in.errorf(names.line, "%d columns are more than the limit of %d", len(names.cells), maxColumns)
	}
	h := best.header(sample)
	in.line += countLines(sample[:names.end])
	in.pending = in.pending[names.end:]
	return h, nil
}

// newCandidate returns nil if the sample is no table.
func newCandidate(sample []byte, separator byte, wanted map[string]bool) *candidate {
	c := &candidate{separator: separator, records: splitRecords(sample, separator, 1, wanted), width: 1}
	if len(c.records) == 0 {
		return nil
	}
	widths := map[int]int{}
	for _, r := range c.records {
		n := len(r.cells)
		if widths[n]++; n > 1 && widths[n] >= c.agreeing {
			c.width, c.agreeing = n, widths[n]
		}
	}
	if separator == ' ' && 2*c.agreeing <= len(c.records) { // any title has spaces
		return nil
	}
	firstNumbers := slices.IndexFunc(c.records, func(r record) bool { return r.numbers > 0 && len(r.cells) >= c.width })
	// The header has a wanted name and, of such records, most text. It may
	// have numbers for names, but then no data and no better names precede it.
	// A title can match it in all that, but does not stand just above the numbers.
	merit := func(i int) []int {
		r := c.records[i]
		return []int{oneIf(r.wanted), oneIf(len(r.cells) >= c.width-1), min(r.texts, c.width), oneIf(r.wanted && i+1 == firstNumbers)}
	}
	inData, mostTexts := false, 0
	for i, r := range c.records {
		eligible := r.numbers == 0 && (r.wanted || !inData) || !inData && r.texts >= mostTexts
		if eligible && slices.Compare(merit(i), merit(c.at)) > 0 {
			c.at = i
		}
		if len(r.cells) >= c.width {
			inData, mostTexts = inData || r.numbers > 0, max(mostTexts, r.texts)
		}
	}
	return c
}

// merit ranks separators, by its first element first.
func (c *candidate) merit() []int {
	names := c.records[c.at]
	splits := oneIf(len(names.cells) > 1) * (1 + oneIf(c.separator != ' '))
	if names.wanted {
		return []int{1, splits, len(names.cells)}
	}
	return []int{0, splits, c.agreeing}
}

// splitRecords returns the records that are not blank. Titles are free text, so
// a record that is not valid CSV is split at each separator of its first line.
func splitRecords(data []byte, separator byte, line int, wanted map[string]bool) (records []record) {
	for s, start := string(data), 0; start < len(s); {
		r := record{line: line, start: start, end: start}
		for r.end == start || s[r.end-1] != '\n' {
			content, _, end := cut(s, r.end, separator)
			if r.cells, r.end = append(r.cells, content), end+1; end < 0 {
				r.end, r.flawed = start+strings.IndexByte(s[start:], '\n')+1, true
				r.cells = strings.Split(s[start:r.end], string(separator))
			}
		}
		for i, cell := range r.cells {
			cell = cleanName(cell)
			value := styleOf(cell)
			isNumber := value.fits&(anyNumber|anyDate) != 0 && value.unit == ""
			r.numbers, r.texts = r.numbers+oneIf(isNumber), r.texts+oneIf(!isNumber && cell != "" && !slices.Contains(markers, cell))
			r.cells[i], r.wanted = cell, r.wanted || wanted[strings.ToLower(cell)]
		}
		if len(trimBlank(r.cells)) > 0 {
			records = append(records, r)
		}
		line, start = line+strings.Count(s[start:r.end], "\n"), r.end
	}
	return records
}

// cleanName trims a name, and joins the lines of one that was wrapped in its cell.
func cleanName(name string) string {
	if strings.Contains(name, "\n") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return Escape(strings.TrimSpace(name))
}

func (c *candidate) header(sample []byte) *header {
	names, rows := c.records[c.at], c.records[c.at+1:]
	h := &header{separator: c.separator, names: names.cells, line: names.line, titles: c.at}
	rows = slices.DeleteFunc(rows, func(r record) bool { return r.numbers == 0 && len(r.cells) != c.width }) // a footer

	used := 0 // fields, less the empty ones that a spreadsheet leaves at the end
	for _, r := range rows {
		used = max(used, len(trimBlank(r.cells)))
	}
	if used == len(h.names)+1 && startWithLabels(rows, used, sample) {
		h.names, h.unnamed = slices.Insert(h.names, 0, ""), true
	}
	h.names = h.names[:max(len(trimBlank(h.names)), min(used, len(h.names)))]
	h.rows = rows
	for field := range h.names {
		h.survey(rows, field)
	}
	return h
}

// survey records what the first rows show of the next field, if it holds more values than words.
func (h *header) survey(rows []record, field int) {
	var first style
	var marks notation
	lead := 0
	for _, r := range rows {
		if field >= len(r.cells) || isGap(r.cells[field]) {
			continue
		}
		s := styleOf(r.cells[field])
		if first.fits == 0 {
			first = s
		}
		lead += 2*oneIf(s.fits != 0) - 1
		marks |= s.fits.mark()
	}
	if lead <= 0 {
		first, marks = style{}, 0
	}
	h.values, h.marks = append(h.values, first), h.marks|marks
}

// startWithLabels tells the index that R and pandas write from a header that
// lacks a name by mistake. It is dates, or else it never repeats, and is quoted,
// text, the row's number, a rising series or many whole numbers.
func startWithLabels(rows []record, width int, sample []byte) bool {
	const series, many = 3, 10
	seen, previous := map[string]bool{}, math.Inf(-1)
	rising, whole, named := len(rows) >= series, len(rows) >= many, true
	for i, r := range rows {
		label := r.cells[0]
		v, f := plainNumber(label)
		if len(r.cells) < width || seen[label] && styleOf(label).fits&anyDate == 0 {
			return false
		}
		rising, whole = rising && v > previous, whole && v == math.Trunc(v)
		named = named && (f == text || sample[r.start] == '"' || v == float64(i+1))
		seen[label], previous = true, v
	}
	return rising || whole || named
}

// trimBlank removes the blank cells at the end.
func trimBlank(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
