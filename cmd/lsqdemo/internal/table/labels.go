package table

import "slices"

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
