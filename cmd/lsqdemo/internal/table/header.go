package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
)

// A header describes the rows of a file.
type header struct {
	separator byte
	names     []string       // one for each field of a row
	fields    map[string]int // by name; duplicate if two have it
	line      int
	rows      []record // the first
	marks     notation // the decimal marks that they show
	values    []style  // by field: of its first value, if most of them have one there
}

const duplicate = -1

// readHeader consumes the file up to the end of its header. The names that the
// caller wants are the best evidence of the separator and of the header's line.
func (r *reader) readHeader(wanted []string) error {
	sample, err := r.sample()
	if err != nil {
		return err
	}
	best := bestSplit(sample, wanted)
	if best == nil {
		return r.errorf(0, "the file is empty")
	}
	head := best.records[best.header]
	if head.texts == 0 || !best.wanted[best.header] && head.numbers >= head.texts {
		return r.errorf(head.line, "found data (%s) where the header should be; add a first line that names the columns", quoteList(head.cells))
	}
	if len(head.cells) > maxColumns {
		return r.errorf(head.line, "%d columns are more than the limit of %d", len(head.cells), maxColumns)
	}
	r.line += countLines(r.pending[:head.end])
	r.pending = r.pending[head.end:]

	inFooter := func(row record) bool { return row.numbers == 0 && len(row.cells) != best.width }
	h := &header{separator: best.separator, names: head.cells, line: head.line, rows: slices.DeleteFunc(best.records[best.header+1:], inFooter)}
	used := 0 // fields, less the empty ones that a spreadsheet leaves at the end
	for _, row := range h.rows {
		used = max(used, len(trimBlank(row.cells)))
	}
	if used == len(h.names)+1 && startWithLabels(h.rows, used) {
		h.names = slices.Insert(h.names, 0, "")
		r.notef("The header has one field fewer than the rows, so its names start at the second column.")
	}
	if best.header > 0 {
		r.notef("Skipped %s above the header, which is on line %d.", plain.Count(best.header, "title line"), h.line)
	}
	h.names = h.names[:max(len(trimBlank(h.names)), min(used, len(h.names)))]
	h.survey()
	r.header = h
	return nil
}

// survey indexes the names, and records what the first rows show of each field that has more values than words.
func (h *header) survey() {
	h.fields, h.values = make(map[string]int, len(h.names)), make([]style, len(h.names))
	for field, name := range h.names {
		if _, seen := h.fields[name]; seen {
			h.fields[name] = duplicate
		} else if name != "" {
			h.fields[name] = field
		}
		var first style
		var marks notation
		cells, values := h.firstCells(field), 0
		for _, cell := range cells {
			if s := styleOf(cell); s.fits != 0 {
				first, marks, values = cmp.Or(first, s), marks|s.fits.mark(), values+1
			}
		}
		if 2*values > len(cells) {
			h.values[field], h.marks = first, h.marks|marks
		}
	}
}

// firstCells returns those of a field in the first rows, less the gaps.
func (h *header) firstCells(field int) []string {
	cells := make([]string, 0, len(h.rows))
	for _, row := range h.rows {
		if field < len(row.cells) && !isPlaceholder(row.cells[field]) {
			cells = append(cells, row.cells[field])
		}
	}
	return cells
}

// startWithLabels tells the index that R and pandas write from a header that
// lacks a name by mistake. It is dates, or else it never repeats, and is quoted,
// text, the row's number, a rising series or many whole numbers.
func startWithLabels(rows []record, width int) bool {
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
		named = named && (f == text || r.quoted || v == float64(i+1))
		seen[label], previous = true, v
	}
	return rising || whole || named
}
