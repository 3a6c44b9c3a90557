package plot

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/plain"
)

const (
	maxDots = 2000 // more points than this are counted in bins
	binSize = 2    // pixels
)

// shades colours a bin by the least number of points in it. The first is
// strong enough to show a lone outlier.
var shades = [...]struct {
	least int
	color string
}{{1, "#5b9bd5"}, {3, "#3b7cbd"}, {10, "#255a9c"}, {30, "#1b3c78"}, {100, "#4a1f70"}, {300, "#a02a70"}, {1000, "#ee7096"}}

// scatter draws the finite points, in bins if they are many.
func (p *panel) scatter(xs, ys []float64) {
	n := 0
	for i, x := range xs {
		if numeric.Finite(x) && numeric.Finite(ys[i]) {
			n++
		}
	}
	p.note(count(n, "row"))
	switch {
	case n == 0:
		p.notice("Undefined for this fit")
	case n > maxDots:
		p.binned = true
		p.density(xs, ys)
	default:
		radius, opacity := 3.0, 0.7
		if n > 100 {
			radius, opacity = 2.3, 0.5
		}
		for i := range xs {
			if x, y := p.pixel(xs[i], ys[i]); numeric.Finite(x) && numeric.Finite(y) {
				p.dot(x, y, radius, blue, opacity)
			}
		}
	}
}

// density draws a dot on every bin that holds a point, the fullest on top.
func (p *panel) density(xs, ys []float64) {
	columns := int(p.width)/binSize + 1
	bins := make([]int, columns*(int(p.height)/binSize+1))
	for i := range xs {
		if x, y := p.pixel(xs[i], ys[i]); numeric.Finite(x) && numeric.Finite(y) {
			bins[int(y-p.top)/binSize*columns+int(x-p.left)/binSize]++
		}
	}
	for s, shade := range shades {
		limit, diameter := math.MaxInt, 3
		if s+1 < len(shades) {
			limit = shades[s+1].least
		}
		if s == 0 {
			diameter = 4
		}
		// A line of no length with round caps is the shortest way to write a dot.
		p.printf(`<path stroke="%s" stroke-width="%d" stroke-linecap="round" d="M%g %g`,
			shade.color, diameter, p.left+binSize/2, p.top+binSize/2)
		last := 0
		for i, n := range bins {
			if shade.least <= n && n < limit {
				p.printf("m%d %dh0", (i%columns-last%columns)*binSize, (i/columns-last/columns)*binSize)
				last = i
			}
		}
		p.printf(`"/>` + "\n")
	}
}

// densityKey explains the shades, in a line centred on the page.
func (p *page) densityKey(y float64) {
	p.text(350, y+4, "note end", "Rows in a dot, at least")
	for i, shade := range shades {
		x := 370 + 55*float64(i)
		p.dot(x, y, 5, shade.color, 1)
		p.text(x+9, y+4, "note", grouped(shade.least))
	}
}

// label marks a point and names it, on the side with more room and clear of
// the labels before it.
func (p *panel) label(x, y float64, name string) {
	x, y = p.pixel(x, y)
	if !numeric.Finite(x) || !numeric.Finite(y) {
		return
	}
	const gap, height = 9, 13
	name = shorten(name, 22)
	b := box{x + gap, y - height/2, cellWidth * float64(plain.Width(name)), height}
	edge, class, shift := b.left, "name halo", float64(height)
	if x > p.left+p.width/2 {
		b.left, edge, class = x-gap-b.width, x-gap, "name halo end"
	}
	// Make way outwards, where points are few, unless the frame is too near.
	if room := p.height/2 - math.Abs(y-p.top-p.height/2); (y < p.top+p.height/2) == (room > 4*height) {
		shift = -height
	}
	for slices.ContainsFunc(p.labels, b.overlaps) {
		b.top += shift
	}
	p.labels = append(p.labels, b)
	p.line(x, y, edge, b.top+height/2, orange)
	p.dot(x, y, 3, orange, 1)
	p.text(edge, b.top+10, class, name)
}
