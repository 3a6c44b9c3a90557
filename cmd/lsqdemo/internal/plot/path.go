package plot

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/stats"
)

const maxNamedSteps = 1000

// Path draws the criterion from its value at the start, which may be NaN, through each step
// of a selection. A long path also gets an overview, and only its first thousand steps are named.
//
// If the models differ in their rows, those are named. A criterion falls as rows go, so it
// then draws the sum of the changes, each of which is on the same rows.
func Path(w io.Writer, s *stats.Selection) error {
	steps, criterion, values := s.Steps, s.Criterion.String(), []float64{s.Start.Criterion}
	gappy := slices.ContainsFunc(steps, func(step stats.Step) bool { return step.N != s.Start.N })
	summed := gappy && criterion != "p"
	if summed {
		criterion += fmt.Sprintf(" on %d rows, plus each move's change on its own rows", s.Start.N)
	}
	for i, step := range steps {
		if summed {
			step.Criterion = values[i] + step.Change
		}
		values = append(values, step.Criterion)
	}
	var p page
	scale, heading := axisOver(criterion, values), count(len(steps), "step")
	if len(steps) > shortList {
		all := p.overview("All "+heading, newAxis("Step", 0, float64(len(steps))), scale)
		all.curve(solid, len(values), func(i int) (x, y float64) { return float64(i), values[i] })
		heading = "Step by step"
	}
	if len(steps) > maxNamedSteps {
		steps, heading = steps[:maxNamedSteps], "The first "+count(maxNamedSteps, "step")
	}
	rows, colors := []listRow{{"start", criterionText(values[0])}}, []string{grey}
	for i, step := range steps {
		name, color := "+ "+step.Term, blue
		if step.Action == "drop" {
			name, color = "− "+step.Term, orange
		}
		if gappy {
			n := fmt.Sprintf(" (%d rows)", step.N)
			name = shorten(name, nameCells-len(n)) + n
		}
		rows, colors = append(rows, listRow{name, criterionText(values[i+1])}), append(colors, color)
	}
	list := p.list(heading, scale, rows)
	list.note("+ added, − dropped")
	list.curve(solid, len(rows), func(i int) (x, y float64) { return values[i], float64(i) })
	for i, color := range colors {
		if x, y := list.pixel(values[i], float64(i)); numeric.Finite(x) {
			p.dot(x, y, 4.5, color, 1)
		}
	}
	return p.write(w, s.Method+" selection for "+s.Fit.Response, list.bottom()+55)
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
