package table

import "slices"

// A labelList holds a text for each row, end to end.
type labelList struct {
	text []byte
	ends []int
}

func (l *labelList) add(label string) {
	l.text = append(l.text, label...)
	l.ends = append(l.ends, len(l.text))
}

func (l *labelList) extend(more labelList) {
	for _, end := range more.ends {
		l.ends = append(l.ends, len(l.text)+end)
	}
	l.text = append(l.text, more.text...)
}

func (l *labelList) at(row int) string {
	start := 0
	if row > 0 {
		start = l.ends[row-1]
	}
	return Escape(string(l.text[start:l.ends[row]]))
}

// isIndexName reports whether R or pandas gives this name to row labels.
func isIndexName(name string) bool { return name == "" || name == "rownames" || name == "Unnamed: 0" }

// mostlyDistinct is the mark of labels, in so many cells with so many values.
func mostlyDistinct(values, cells int) bool {
	const fewLevels = 4
	return values == cells || values > max(cells/2, fewLevels)
}

// findLabels returns the field that names the rows, or -1. Among those that were not
// asked for, it is the preferred one, the first of distinct text, or an index.
func (r *reader) findLabels(preferred string) int {
	h, asked, index := r.header, map[int]bool{}, -1
	for _, c := range r.columns {
		asked[c.field] = asked[c.field] || !c.optional && c.role != identifier
	}
	if field := slices.Index(h.names, preferred); preferred != "" && field >= 0 && !asked[field] {
		return field
	}
	for field, name := range h.names {
		if asked[field] || h.values[field].fits != 0 && !isIndexName(name) {
			continue
		}
		switch cells := h.firstCells(field); {
		case 2*len(cells) <= len(h.rows):
		case h.values[field].fits == 0 && mostlyDistinct(len(setOf(cells)), len(cells)):
			return field
		case index < 0 && isIndexName(name):
			index = field
		}
	}
	return index
}
