package plot

import (
	"fmt"
	"io"
	"math"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

const maxNamedSteps = 1000

// A Step is one move of a selection.
type Step struct {
	Term      string
	Dropped   bool    // the term left the model
	Criterion float64 // after the move
	Rows      int64   // of the model, printed unless 0
}

// Path draws the named criterion from its value at the start, which may be
// NaN, through each step of a selection. A long path also gets an overview, and
// only its first thousand steps are named.
func Path(w io.Writer, title, criterion string, start float64, steps []Step) error {
	values := []float64{start}
	for _, s := range steps {
		values = append(values, s.Criterion)
	}
	var p page
	var all *panel
	scale, heading := axisOver(shorten(criterion, 72), values), count(len(steps), "step")
	if len(steps) > shortList {
		all = p.overview("All "+heading, newAxis("Step", 0, float64(len(steps))), scale)
		all.curve(solid, len(values), func(i int) (x, y float64) { return float64(i), values[i] })
		heading = "Step by step"
	}
	if len(steps) > maxNamedSteps {
		steps, heading = steps[:maxNamedSteps], "The first "+count(maxNamedSteps, "step")
	}
	names, printed, colors := []string{"start"}, []string{criterionText(start)}, []string{grey}
	for _, s := range steps {
		sign, color := "+ ", blue
		if s.Dropped {
			sign, color = "− ", orange
		}
		name := sign + s.Term
		if s.Rows > 0 {
			rows := fmt.Sprintf(" (%d rows)", s.Rows)
			name = shorten(name, nameCells-len(rows)) + rows
		}
		names, printed, colors = append(names, name), append(printed, criterionText(s.Criterion)), append(colors, color)
	}
	list := p.list(all, heading, scale, names, printed)
	list.note("+ added, − dropped")
	list.curve(solid, len(names), func(i int) (x, y float64) { return values[i], float64(i) })
	for i, color := range colors {
		if x, y := list.pixel(values[i], float64(i)); numeric.Finite(x) {
			p.dot(x, y, 4.5, color, 1)
		}
	}
	return p.write(w, title, list.bottom()+55)
}

// criterionText gives a likelihood criterion two decimals, since its
// differences matter at any size, and a p-value three digits.
func criterionText(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return ""
	case 1 <= size && size < 1e9:
		return fmt.Sprintf("%.2f", v)
	}
	return fmt.Sprintf("%.3g", v)
}
