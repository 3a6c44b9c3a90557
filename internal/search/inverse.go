package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// An inverse is the leading rows of R⁻ᵀ, for a tableau's triangle R. Its column j is
// as long as the reciprocal of the distance from the model's column j to the
// span of the others. It is rotated with the rows of R, so that a step costs O(rank²).
type inverse struct {
	rows [][]float64 // row i has i+1 elements
	peak []float64   // the largest that each column's sum of squares has been
	room []float64
}

// remove follows a column out of place j, and the rotations that closed the gap.
func (v *inverse) remove(j int, rotations []fold.Rotation) {
	if j >= len(v.rows) {
		return
	}
	for i := j; i < len(v.rows); i++ {
		v.rows[i] = slices.Delete(v.rows[i], j, j+1)
	}
	last := len(v.rows) - 1
	for i := j; i < last; i++ {
		v.rows[i] = append(v.rows[i], 0)
		rotations[i-j].Apply(v.rows[i], v.rows[i+1])
	}
	v.rows, v.peak = v.rows[:last], slices.Delete(v.peak, j, j+1)
}

// distances returns, to a few digits, how far each of the model's columns is
// from the span of the others. It returns nil if stop says so.
func (t *tableau) distances(stop func() bool) []float64 {
	v := &t.inverse
	for i := len(v.rows); i < t.rank; i++ {
		if stop() {
			return nil
		}
		row := append(slices.Clone(t.regress(i, i)), -1)
		for j := range row {
			row[j] /= -t.rows[i][i]
		}
		v.rows, v.peak = append(v.rows, row), append(v.peak, 0)
	}
	squares := make([]float64, t.rank)
	for _, row := range v.rows {
		addSquares(squares, row)
	}
	for j, square := range squares {
		if square < 1e-4*v.peak[j] && !t.columns[j].Ones { // the rotations have cancelled its digits
			*v = inverse{}
			return t.distances(stop)
		}
		v.peak[j], squares[j] = max(v.peak[j], square), 1/math.Sqrt(square)
	}
	return squares
}

// loss bounds from below, to a few digits, the root of what dropping the columns
// in the given places adds to the RSS.
func (v *inverse) loss(places []int, coef, distances []float64) (loss float64) {
	for _, j := range places {
		loss = max(loss, math.Abs(coef[j])*distances[j])
	}
	if len(places) < 2 {
		return loss
	}
	first := slices.Min(places)
	length := len(v.rows) - first
	v.room = scratch.Zeros(v.room, len(places)*(length+1))
	for k, j := range places {
		unit := v.room[k*(length+1):][:length+1]
		for i := j; i < len(v.rows); i++ {
			unit[i-first] = v.rows[i][j] * distances[j]
		}
		unit[length] = coef[j] * distances[j]
	}
	return max(loss, math.Sqrt(jointLoss(v.room, length+1, length, 1e-4)))
}
