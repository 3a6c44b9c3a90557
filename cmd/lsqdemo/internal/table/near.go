package table

import (
	"cmp"
	"slices"
	"strings"
)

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
