package plot

import (
	"math"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

const gridColor = "#e8e8e8"

// A box is a rectangle on the page.
type box struct{ left, top, width, height float64 }

func (b box) right() float64  { return b.left + b.width }
func (b box) bottom() float64 { return b.top + b.height }

func (b box) overlaps(c box) bool {
	return b.left < c.right() && c.left < b.right() && b.top < c.bottom() && c.top < b.bottom()
}

// A panel is a framed part of a page, drawn on in the units of its axes.
type panel struct {
	*page
	box
	x, y   axis
	labels []box // the room that labels have taken
}

// panel draws the heading, grid, frame and axes of a new panel.
func (p *page) panel(b box, heading string, x, y axis) *panel {
	n := &panel{page: p, box: b, x: x, y: y}
	p.text(b.left, b.top-8, "head", heading)
	for _, t := range x.ticks {
		at, _ := n.pixel(t.at, 0)
		p.line(at, b.top, at, b.bottom(), gridColor)
		p.text(at, b.bottom()+16, "mid", t.label)
	}
	longest := 0
	for _, t := range y.ticks {
		_, at := n.pixel(0, t.at)
		p.line(b.left, at, b.right(), at, gridColor)
		p.text(b.left-6, at+4, "end", t.label)
		longest = max(longest, len(t.label))
	}
	p.printf(`<path d="M%g %gh%gv%gH%[1]gz" stroke="#aaa"/>`+"\n", b.left, b.top, b.width, b.height)
	p.text(b.left+b.width/2, b.bottom()+36, "mid", x.title)
	p.printf(`<g transform="rotate(-90)">`)
	p.text(-b.top-b.height/2, b.left-16-7*float64(max(longest, 3)), "mid", y.title)
	p.printf("</g>\n")
	return n
}

func (p *panel) pixel(x, y float64) (float64, float64) {
	return p.left + p.width*p.x.fraction(x), p.bottom() - p.height*p.y.fraction(y)
}

// note writes a remark opposite the heading.
func (p *panel) note(s string) { p.text(p.right(), p.top-8, "note end", s) }

// notice says why the panel is empty.
func (p *panel) notice(s string) { p.text(p.left+p.width/2, p.top+p.height/2+4, "note mid halo", s) }

// Strokes for curves.
const (
	solid   = `stroke="` + blue + `" stroke-width="2" stroke-linejoin="round"`
	guide   = `stroke="` + grey + `" stroke-dasharray="4 3"`
	warning = `stroke="` + orange + `" stroke-dasharray="5 3"`
	danger  = `stroke="` + orange + `"`
)

// key explains a stroke, in line with the title of the x axis.
func (p *panel) key(left float64, stroke, meaning string) {
	p.printf(`<path %s d="M%g %gh21"/>`, stroke, left, p.bottom()+32)
	p.text(left+26, p.bottom()+36, "note", meaning)
}

// curve joins the finite ones of n points, clipped to the frame. It skips
// those within a pixel of the last one drawn.
func (p *panel) curve(stroke string, n int, point func(i int) (x, y float64)) {
	p.printf(`<svg x="%g" y="%g" width="%g" height="%g"><path %s d="`, p.left, p.top, p.width, p.height, stroke)
	command, lastX, lastY := 'M', math.Inf(1), 0.0
	for i := range n {
		x, y := p.pixel(point(i))
		if numeric.Finite(x) && numeric.Finite(y) && (math.Abs(x-lastX) >= 1 || math.Abs(y-lastY) >= 1) {
			p.printf("%c%.1f %.1f", command, x-p.left, y-p.top)
			command, lastX, lastY = 'L', x, y
		}
	}
	p.printf(`"/></svg>` + "\n")
}

// guide draws a straight line across the panel.
func (p *panel) guide(intercept, slope float64) {
	ends := [2]float64{p.x.lo, p.x.hi}
	p.curve(guide, 2, func(i int) (x, y float64) { return ends[i], intercept + slope*ends[i] })
}
