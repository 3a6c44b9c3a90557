package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// sort puts the open terms in falling order of what dropping each adds to the RSS.
func (l *level) sort() *node {
	losses, bounds := l.measure()
	l.order, l.losses = l.order[:0], l.losses[:0]
	for i, loss := range losses { // by insertion, since the parent's order is nearly right
		l.order = append(l.order, i)
		for k := i; k > 0 && losses[l.order[k-1]] < loss; k-- {
			l.order[k], l.order[k-1] = l.order[k-1], i
		}
	}
	for _, i := range l.order {
		l.losses = append(l.losses, bounds[i])
	}
	l.sorted.arrange(&l.given, 0, l.order)
	return &l.sorted
}

// measure returns what dropping each term would add to the RSS if no dependent column
// stood in for it, and lower bounds that allow for one. They take the memory of the scans.
func (l *level) measure() (losses, bounds []float64) {
	n := &l.given
	l.squares, l.dots = scratch.Zeros(l.squares, len(n.terms)), scratch.Zeros(l.dots, len(n.terms))
	losses, bounds = l.squares, l.dots
	inverse, stride := l.invert()
	y := n.side - 1
	condition := 0.0 // the worst so far: a row of R⁻¹ passes its errors on to those above it
	for term := len(n.terms) - 1; term >= 0; term-- {
		lo, hi, replaceable := n.starts[term], n.starts[term+1], false
		for j := lo; j < hi; j++ {
			row, standIn := inverse[j*stride:][:stride], 0.0
			for _, k := range l.dependent {
				if row[k] != 0 && k != j {
					standIn = max(standIn, math.Abs(row[k])/n.scales[k].tolerance)
				}
				row[k] = 0
			}
			square := 0.0
			for _, v := range row[j:y] {
				square += v * v
			}
			replaceable = replaceable || standIn*standIn > square
			condition = max(condition, math.Sqrt(square)*n.scales[j].norm)
			losses[term] = row[y] * row[y] / square
		}
		if hi > lo+1 {
			losses[term] = jointLoss(inverse[lo*stride:hi*stride], stride, y, 0)
		}
		if !(losses[term] <= math.MaxFloat64) { // as for a dependent column
			losses[term] = 0
		}
		root := math.Sqrt(losses[term]) - 32*verdict.ArithmeticError*condition*n.scales[y].norm
		if root > 0 && !replaceable {
			bounds[term] = (1 - 1e-6) * root * root
		}
	}
	return losses, bounds
}

// invert returns the rows of R⁻¹ for the given node, and lists its dependent columns.
// In their places, as in that of y, stand minus their coefficients on the others.
func (l *level) invert() (inverse []float64, stride int) {
	n := &l.given
	y, stride := n.side-1, scratch.Padded(n.side)
	l.room, l.dependent = scratch.Aligned(l.room, n.side*stride), l.dependent[:0]
	inverse = l.room
	clear(inverse)
	inverse[y*stride+y] = 1
	for j := y - 1; j >= 0; j-- {
		from, left := n.row(j), j&^(asm.Lanes-1)
		row, scale := inverse[j*stride:][:stride], 1/from[j]
		if from[j] == 0 {
			row[j], l.dependent = 1, append(l.dependent, j)
			continue
		}
		asm.Product(stride-left, 1, y-j, -scale, inverse[(j+1)*stride+left:], stride, from[j+1:], 0, row[left:], 0)
		row[j] = scale
	}
	return inverse, stride
}

// jointLoss returns what dropping several columns adds to the RSS. Each has a row
// of R⁻¹ of the given length, followed by its coefficient. The rows are spoilt.
// One whose square falls to least is passed over, which can only lower the loss.
func jointLoss(rows []float64, stride, length int, least float64) (loss float64) {
	for ; len(rows) > 0; rows = rows[stride:] {
		row := rows[:length+1]
		square := asm.Dot(row[:length], row[:length])
		if square <= least {
			continue
		}
		loss += row[length] * row[length] / square
		for rest := rows[stride:]; len(rest) > 0; rest = rest[stride:] {
			asm.Axpy(-asm.Dot(row[:length], rest[:length])/square, row, rest[:length+1])
		}
	}
	return loss
}
