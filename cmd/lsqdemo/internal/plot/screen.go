package plot

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// Screen draws a bar for each of the columns with the highest R² and, if there are more,
// the curve of them all by rank. So many terms were given, which have no R²; other such are counted.
func Screen(w io.Writer, s *stats.Screening, given int) error {
	ranked := slices.DeleteFunc(slices.Clone(s.Columns), func(c stats.ScreenedColumn) bool { return !numeric.Finite(c.R2) })
	slices.SortStableFunc(ranked, func(a, b stats.ScreenedColumn) int { return cmp.Compare(b.R2, a.R2) })

	var p page
	n, heading, scale := len(ranked), count(len(ranked), "column"), newAxis("R²", 0, 1)
	if n > 0 && ranked[0].R2 > 1e-300 {
		scale = newAxis("R²", 0, 1.04*ranked[0].R2)
	}
	if n > shortList {
		all := p.overview("All "+heading, rankAxis(n), scale)
		all.curve(solid, n, func(i int) (x, y float64) { return math.Log10(float64(i + 1)), ranked[i].R2 })
		all.note(fmt.Sprintf("median %.3g", (ranked[(n-1)/2].R2+ranked[n/2].R2)/2))
		ranked, heading = ranked[:shortList], fmt.Sprint("The top ", shortList)
	}
	var rows []listRow
	for _, c := range ranked {
		rows = append(rows, listRow{c.Name, fmt.Sprintf("%#.3g", c.R2)})
	}
	top := p.list(heading, scale, rows)
	for i, c := range ranked {
		x, y := top.pixel(max(c.R2, 0), float64(i))
		p.printf(`<path d="M%g %.1fH%.1f" stroke="%s" stroke-width="14"/>`+"\n", top.left, y, x, blue)
	}
	if undefined := len(s.Columns) - given - n; undefined > 0 {
		top.note("R² is undefined for " + count(undefined, "other column"))
	}
	title := "Screening for " + s.Response
	if given > 0 {
		title += ": partial R², given " + plain.Count(given, "term")
	}
	return p.write(w, title, top.bottom()+55)
}
