package search

import "errors"

// On complete data, rough counts of flops choose between the engines.
const (
	readCost   = 40 // of an element that comes from memory
	usualSteps = 20 // a guess at how many are to come, where MaxTerms allows them
	fewColumns = 64 // in a model; the row engine's work for a step grows with their square
)

// reduceCost is the work of making the triangle of so many rows and columns. That of
// tall data usually comes by CholeskyQR, at half the cost.
func reduceCost(rows, cols int) float64 {
	short, long := float64(min(rows, cols)), float64(max(rows, cols))
	cost := short * long * (readCost + 2*short*(1-short/(3*long)))
	if rows/8 >= cols {
		return cost / 2
	}
	return cost
}

// triangleCost is the work of making the triangle and taking so many steps on it.
func triangleCost(rows, cols, steps int) float64 {
	return reduceCost(rows, cols) + 3*readCost*float64(steps)*float64(min(rows, cols))*float64(cols)
}

func passCost(rows, cols int) float64 {
	return float64(rows) * float64(cols) * (2*readCost + 2*lookahead)
}

func trialCost(rows, cols int) float64 { return reduceCost(rows, cols) + 8*readCost*float64(rows) }

func boundCost(rank int) float64 { return float64(2*rank*rank + 25*readCost) }

// trianglePays reports whether a search should start on the triangle.
func (s *Search) trianglePays() bool {
	rows, cols := s.Data.Dims()
	steps := min(min(s.MaxTerms, len(s.Terms))-len(s.members), usualSteps)
	added := steps * cols / max(len(s.Terms), 1) // columns
	passes := 2 + float64(added)/lookahead
	onRows := passes*passCost(rows, cols) + float64(steps)*trialCost(rows, s.width(s.members)+2+added/2)
	return triangleCost(rows, cols, steps) < onRows
}

// errOutgrown ends a contest on the rows, to be held again on the triangle.
var errOutgrown = errors.New("the row engine is outgrown")

// outgrown reports whether the row engine can and should hand over to the triangle: it has
// cost more than that would have. Among correlated columns, say, each step takes a pass.
func (s *Search) outgrown() bool {
	if s.rows == nil || s.rows.gappy {
		return false
	}
	rows, cols := s.Data.Dims()
	return len(s.rows.held) > fewColumns || s.rows.cost > triangleCost(rows, cols, len(s.members))
}
