// Package plot draws a fit, a screen or a selection as an SVG picture whose
// size stays under 1 MB for any number of rows or columns.
package plot

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"sort"

	"github.com/qrfit/qrfit/internal/plain"
)

const (
	pageWidth = 1000
	cellWidth = 7.3 // of one terminal cell in the font of class "name"

	blue   = "#2f6fae"
	orange = "#c8500a"
	grey   = "#777"
)

// Users' names are set in a fixed-width font, so that their extent is known.
const style = `text{font-family:sans-serif;font-size:12px;fill:#222}` +
	`.title{font-size:17px;font-weight:bold}.head{font-size:13px;font-weight:bold}` +
	`.name{font-family:monospace}.note{fill:#666}.mid{text-anchor:middle}.end{text-anchor:end}` +
	`.halo{stroke:#fff;stroke-width:3px;stroke-linejoin:round;paint-order:stroke}path{fill:none}`

// A page collects the elements of a picture. Coordinates are pixels from the
// top left corner.
type page struct {
	body    bytes.Buffer
	listTop float64 // below the overview, or 0 if there is none
	binned  bool    // some points are, so their shades need a key
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.body, format, args...) }

// text is the only way for a string to reach the page, and so escapes them all.
func (p *page) text(x, y float64, class, s string) {
	p.printf(`<text x="%.1f" y="%.1f" class="%s">%s</text>`+"\n", x, y, class, html.EscapeString(plain.Text(s)))
}

func (p *page) line(x1, y1, x2, y2 float64, color string) {
	p.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, color)
}

func (p *page) dot(x, y, radius float64, color string, opacity float64) {
	p.printf(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s" opacity="%g"/>`+"\n", x, y, radius, color, opacity)
}

// write gives the page its title and height and sends it to w in one call.
func (p *page) write(w io.Writer, title string, height float64) error {
	p.text(pageWidth/2, 30, "title mid", shorten(title, 80))
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f">
<style>%s</style>
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, pageWidth, height, style, p.body.Bytes())
	return err
}

// shorten fits s into the given number of terminal cells. It cuts the middle,
// since long names often differ only at the end.
func shorten(s string, cells int) string {
	s = plain.Text(s)
	fits := func(part string, cells int) bool { // combining marks take bytes but no cells
		return len(part) <= 8*cells && plain.Width(part) <= cells
	}
	if fits(s, cells) {
		return s
	}
	runes := []rune(s)
	head := sort.Search(len(runes), func(i int) bool { return !fits(string(runes[:i+1]), cells/2) })
	tail := sort.Search(len(runes), func(i int) bool { return i > head && fits(string(runes[i:]), (cells-1)/2) })
	return string(runes[:head]) + "…" + string(runes[tail:])
}

// count writes n with its noun, as in "1 row" and "20,000 rows".
func count(n int, noun string) string { return grouped(n) + " " + plain.Plural(n, noun) }

func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
