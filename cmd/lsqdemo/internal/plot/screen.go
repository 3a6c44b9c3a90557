package plot

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

// Screen draws a bar for each of the columns with the highest R² and, if there
// are more, the curve of them all by rank. The columns may come in any order;
// those whose R² is NaN are only counted.
func Screen(w io.Writer, title string, names []string, r2 []float64) error {
	var ranked []int
	for j, v := range r2 {
		if numeric.Finite(v) {
			ranked = append(ranked, j)
		}
	}
	slices.SortFunc(ranked, func(i, j int) int { return cmp.Or(cmp.Compare(r2[j], r2[i]), i-j) })

	var p page
	var all *panel
	scale := newAxis("R²", 0, 1)
	if _, best := extent(r2); best > 1e-300 {
		scale = newAxis("R²", 0, 1.04*best)
	}
	n, heading := len(ranked), count(len(ranked), "column")
	if n > shortList {
		all = p.overview("All "+heading, rankAxis(n), scale)
		all.curve(solid, n, func(i int) (x, y float64) { return math.Log10(float64(i + 1)), r2[ranked[i]] })
		all.note(fmt.Sprintf("median %.3g", (r2[ranked[(n-1)/2]]+r2[ranked[n/2]])/2))
		ranked, heading = ranked[:shortList], fmt.Sprint("The top ", shortList)
	}
	var labels, values []string
	for _, j := range ranked {
		labels, values = append(labels, names[j]), append(values, fmt.Sprintf("%#.3g", r2[j]))
	}
	top := p.list(all, heading, scale, labels, values)
	for i, j := range ranked {
		x, y := top.pixel(max(r2[j], 0), float64(i))
		p.printf(`<path d="M%g %.1fH%.1f" stroke="%s" stroke-width="14"/>`+"\n", top.left, y, x, blue)
	}
	if n < len(r2) {
		top.note("R² is undefined for " + count(len(r2)-n, "other column"))
	}
	return p.write(w, title, top.bottom()+55)
}
