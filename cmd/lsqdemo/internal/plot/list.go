package plot

import (
	"math"

	"github.com/qrfit/qrfit/internal/plain"
)

const (
	shortList = 30 // a longer list gets an overview above it
	rowHeight = 20
	nameCells = 44
	listRight = pageWidth - 100 // leaves room for the values
)

// overview starts the panel at the top of the page that shows the whole of a
// long list.
func (p *page) overview(heading string, x, y axis) *panel {
	return p.panel(box{100, 75, listRight - 100, 220}, heading, x, y)
}

// list starts a panel with a row for each name, the name on its left and a
// value on its right. Row i is at y = i. It goes below the overview, if any.
func (p *page) list(overview *panel, heading string, x axis, names, values []string) *panel {
	top, widest := 75.0, 0
	if overview != nil {
		top = overview.bottom() + 80
	}
	for i := range names {
		names[i] = shorten(names[i], nameCells)
		widest = max(widest, plain.Width(names[i]))
	}
	left, rows := max(100, math.Ceil(30+cellWidth*float64(widest))), float64(max(len(names), 1))
	l := p.panel(box{left, top, listRight - left, rowHeight * (rows + 0.5)}, heading, x, axis{lo: rows - 0.25, hi: -0.75})
	for i, name := range names {
		_, y := l.pixel(0, float64(i))
		p.line(left, y, listRight, y, gridColor)
		p.text(left-8, y+4, "name end", name)
		p.text(listRight+8, y+4, "note", values[i])
	}
	return l
}
