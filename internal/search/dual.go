package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A dual is the leading rows of R⁻ᵀ, for a tableau's triangle R. Its column j is
// as long as the reciprocal of the distance from the model's column j to the
// span of the others. It turns with the rows of R, so that a step costs O(rank²).
type dual struct {
	rows [][]float64 // row i has i+1 elements
	peak []float64   // the largest that each column's sum of squares has been
	room []float64
}

// remove follows a column out of place j, and the turns that closed the gap.
func (d *dual) remove(j int, turns []fold.Rotation) {
	if j >= len(d.rows) {
		return
	}
	for i := j; i < len(d.rows); i++ {
		d.rows[i] = slices.Delete(d.rows[i], j, j+1)
	}
	last := len(d.rows) - 1
	for i := j; i < last; i++ {
		d.rows[i] = append(d.rows[i], 0)
		turns[i-j].Apply(d.rows[i], d.rows[i+1])
	}
	d.rows, d.peak = d.rows[:last], slices.Delete(d.peak, j, j+1)
}

// distances returns, to a few digits, how far each of the model's columns is
// from the span of the others. It returns nil if stop says so.
func (t *tableau) distances(stop func() bool) []float64 {
	d := &t.dual
	for i := len(d.rows); i < t.rank; i++ {
		if stop() {
			return nil
		}
		row := append(slices.Clone(t.regress(i, i)), -1)
		for j := range row {
			row[j] /= -t.rows[i][i]
		}
		d.rows, d.peak = append(d.rows, row), append(d.peak, 0)
	}
	squares := make([]float64, t.rank)
	for _, row := range d.rows {
		addSquares(squares, row)
	}
	for j, square := range squares {
		if square < 1e-4*d.peak[j] && t.label[j] != 0 { // the turns have cancelled its digits
			*d = dual{}
			return t.distances(stop)
		}
		d.peak[j], squares[j] = max(d.peak[j], square), 1/math.Sqrt(square)
	}
	return squares
}

// loss bounds from below, to a few digits, the root of what dropping the columns
// in the given places adds to the RSS.
func (d *dual) loss(places []int, coef, distances []float64) (loss float64) {
	for _, j := range places {
		loss = max(loss, math.Abs(coef[j])*distances[j])
	}
	if len(places) < 2 {
		return loss
	}
	first := slices.Min(places)
	length := len(d.rows) - first
	d.room = scratch.Zeros(d.room, len(places)*(length+1))
	for k, j := range places {
		unit := d.room[k*(length+1):][:length+1]
		for i := j; i < len(d.rows); i++ {
			unit[i-first] = d.rows[i][j] * distances[j]
		}
		unit[length] = coef[j] * distances[j]
	}
	return max(loss, math.Sqrt(jointLoss(d.room, length+1, length, 1e-4)))
}
