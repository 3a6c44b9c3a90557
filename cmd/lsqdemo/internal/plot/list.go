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
	b := box{100, 75, listRight - 100, 220}
	p.listTop = b.bottom() + 80
	return p.panel(b, heading, x, y)
}

// A listRow has a name on its left and a value on its right.
type listRow struct{ name, value string }

// list starts a panel in which row i is at y = i. It goes below the overview, if any.
func (p *page) list(heading string, x axis, rows []listRow) *panel {
	widest := 0
	for i := range rows {
		rows[i].name = shorten(rows[i].name, nameCells)
		widest = max(widest, plain.Width(rows[i].name))
	}
	left, n := max(100, math.Ceil(30+cellWidth*float64(widest))), float64(max(len(rows), 1))
	l := p.panel(box{left, max(p.listTop, 75), listRight - left, rowHeight * (n + 0.5)}, heading, x, axis{lo: n - 0.25, hi: -0.75})
	for i, row := range rows {
		_, y := l.pixel(0, float64(i))
		p.line(left, y, listRight, y, gridColor)
		p.text(left-8, y+4, "name end", row.name)
		p.text(listRight+8, y+4, "note", row.value)
	}
	return l
}
