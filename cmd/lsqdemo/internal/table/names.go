package table

import (
	"cmp"
	"slices"
	"strings"
)

// checkNames reports the first of some names that no column has, or that two have.
func (r *reader) checkNames(names ...string) error {
	h := r.header
	for _, name := range names {
		switch field, ok := h.fields[name]; {
		case !ok:
			return r.noColumn(name)
		case field == duplicate:
			first := slices.Index(h.names, name)
			second := first + 1 + slices.Index(h.names[first+1:], name)
			return r.errorf(h.line, "columns %d and %d are both named %s; rename one of them", first+1, second+1, quote(name))
		}
	}
	return nil
}

func (r *reader) noColumn(name string) error {
	hint := "the columns are " + quoteList(r.header.names)
	if near := nearMatches(name, r.header.names); len(near) > 0 {
		hint = "did you mean " + quoteList(near) + "?"
	}
	if strings.ContainsAny(name, "(^*+") {
		hint += " (a term is a column, log(a), sqrt(a), a whole power such as a^2, or a:b)"
	}
	return SpecError{r.errorf(r.header.line, "there is no column %s; %s", quote(name), hint)}
}

// matchCase gives a column the name by which it is asked for, if only the letter case differs.
func (r *reader) matchCase(asked []string) {
	h := r.header
	for _, name := range asked {
		if _, exact := h.fields[name]; exact || name == "" {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(h.names), func(s string) bool { return !strings.EqualFold(s, name) })
		if len(alike) == 1 && !slices.Contains(asked, alike[0]) {
			r.notef("Column %s is taken for %s.", quote(alike[0]), quote(name))
			field := h.fields[alike[0]]
			h.names[field], h.fields[name] = name, field
			delete(h.fields, alike[0])
		}
	}
}

// nearMatches returns the few names closest to want, best first: those within
// a typing slip or two, whatever their case, and then those that contain it.
func nearMatches(want string, names []string) []string {
	const limit = 5
	want = strings.ToLower(want)
	target := []rune(want)
	slips := min(len(target)/2, 2)
	var near []string
	distance := map[string]int{}
	for _, name := range names {
		lower, d := strings.ToLower(name), slips+1
		if runes := []rune(lower); max(len(runes)-len(target), len(target)-len(runes)) <= slips && len(target) <= 100 {
			d = min(d, editDistance(target, runes))
		}
		if _, seen := distance[name]; !seen && name != "" && (d <= slips || strings.Contains(lower, want)) {
			near, distance[name] = append(near, name), d
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(limit, len(near))]
}

// editDistance counts the insertions, deletions, changes and swaps of
// neighbours that turn a into b.
func editDistance(a, b []rune) int {
	before, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		before, above, row = above, row, before
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(row[j]+1, above[j+1]+1, above[j]+oneIf(a[i] != b[j]))
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
