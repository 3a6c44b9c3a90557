package table

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
)

// A header describes the rows of a file.
type header struct {
	separator byte
	names     []string // one for each field of a row
	line      int
	unnamed   bool           // rows start with a label that the header has no field for
	titles    int            // records above the header
	forms     formSet        // of all cells in the first rows
	totals    map[string]int // how often each word for a total labels one of the first rows
}

// A record is one of the file's first records, as split at some separator.
type record struct {
	cells          []string
	line           int
	start, end     int // in bytes
	numbers, texts int // cells of each sort
	forms          formSet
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
	isWanted := setOf(wanted)
	var best *candidate
	for _, separator := range []byte{'\t', ';', ','} {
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
	in.line += bytes.Count(sample[:names.end], newline)
	in.pending = in.pending[names.end:]
	return h, nil
}

// newCandidate returns nil if the sample is blank.
func newCandidate(sample []byte, separator byte, wanted map[string]bool) *candidate {
	c := &candidate{separator: separator, records: splitSample(sample, separator, wanted), width: 1}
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
	if names.wanted {
		return []int{1, len(names.cells)}
	}
	return []int{0, oneIf(len(names.cells) > 1), c.agreeing}
}

// splitSample returns the records that are not blank. Titles are free text,
// so a record that is not valid CSV is split leniently, on its first line alone.
func splitSample(sample []byte, separator byte, wanted map[string]bool) (records []record) {
	for start, line := 0, 1; start < len(sample) && line <= sampleLines; {
		rest := sample[start:]
		first := rest[:bytes.IndexByte(rest, '\n')+1]
		r := record{line: line, start: start, end: start + len(first)}
		if len(bytes.TrimSpace(first)) > 0 {
			split := newCSVReader(rest, separator)
			cells, err := split.Read()
			if err != nil {
				first = bytes.Clone(first)
				quotePadding(first, separator)
				split = newCSVReader(first, separator)
				split.LazyQuotes = true
				cells, _ = split.Read()
			}
			r.cells, r.end = cells, start+int(split.InputOffset())
		}
		if !allBlank(r.cells) {
			r.classify(wanted)
			records = append(records, r)
		}
		line += bytes.Count(sample[start:r.end], newline)
		start = r.end
	}
	return records
}

func newCSVReader(data []byte, separator byte) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = rune(separator)
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // which it would take for a space
	r.ReuseRecord = true
	return r
}

func (r *record) classify(wanted map[string]bool) {
	for i, cell := range r.cells {
		cell = cleanName(cell)
		_, f := parseCell(cell)
		r.cells[i] = cell
		r.forms |= 1 << f
		r.texts += oneIf(f == text)
		r.numbers += oneIf(f != text && f != missing)
		r.wanted = r.wanted || wanted[cell]
	}
}

// cleanName trims a name, and joins the lines of one that was wrapped in its cell.
func cleanName(name string) string {
	if strings.Contains(name, "\n") {
		return strings.Join(strings.Fields(name), " ")
	}
	return strings.TrimSpace(name)
}

func (c *candidate) header(sample []byte) *header {
	names, rows := c.records[c.at], c.records[c.at+1:]
	h := &header{separator: c.separator, names: names.cells, line: names.line, titles: c.at, totals: map[string]int{}}
	used := 0 // fields, less the empty ones that a spreadsheet leaves at the end
	for _, r := range rows {
		h.forms |= r.forms
		h.totals[totalLabel(sample[r.start:r.end], c.separator)]++
		used = max(used, len(trimBlank(r.cells)))
	}
	if used == len(h.names)+1 && startWithLabels(rows, used, sample) {
		h.names, h.unnamed = slices.Insert(h.names, 0, ""), true
	}
	h.names = h.names[:max(len(trimBlank(h.names)), min(used, len(h.names)))]
	return h
}

// startWithLabels tells the row names of R's write.table from a header that
// lacks a name by mistake: they differ, and are quoted, text or the row's number.
func startWithLabels(rows []record, width int, sample []byte) bool {
	seen := map[string]bool{}
	for i, r := range rows {
		label := r.cells[0]
		_, f := parseCell(label)
		if len(r.cells) < width || seen[label] || f != text && sample[r.start] != '"' && label != strconv.Itoa(i+1) {
			return false
		}
		seen[label] = true
	}
	return true
}

// trimBlank removes the blank cells at the end.
func trimBlank(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func allBlank(cells []string) bool { return len(trimBlank(cells)) == 0 }

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
