package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
)

// sort puts the open terms in falling order of what dropping each adds to the RSS, and
// leaves in l.losses lower bounds on that.
func (l *level) sort() *node {
	n := &l.given
	l.squares, l.dots = scratch.Zeros(l.squares, n.side), scratch.Zeros(l.dots, n.side)
	losses, bounds := l.squares[:len(n.terms)], l.dots[:len(n.terms)]
	l.measure(losses, bounds)
	l.order, l.losses = l.order[:0], l.losses[:0]
	for i, loss := range losses { // by insertion, since the parent's order is nearly right
		k := len(l.order)
		for l.order = append(l.order, i); k > 0 && losses[l.order[k-1]] < loss; k-- {
			l.order[k], l.order[k-1] = l.order[k-1], i
		}
	}
	for _, i := range l.order {
		l.losses = append(l.losses, bounds[i])
	}
	l.sorted.arrange(n, 0, l.order)
	return &l.sorted
}

// measure sets what dropping each term would add to the RSS if no dependent column
// stood in for it, and lower bounds that allow for one.
func (l *level) measure(losses, bounds []float64) {
	n := &l.given
	inverse, stride := l.invert()
	y, worst, margin := n.side-1, 1e14, 0.0
	for term := len(n.terms) - 1; term >= 0; term-- {
		lo, hi, replaceable := n.starts[term], n.starts[term+1], false
		for j := lo; j < hi; j++ {
			row, stand := inverse[j*stride:][:stride], 0.0
			for _, k := range l.dependent {
				if row[k] != 0 && k != j {
					stand = max(stand, math.Abs(row[k])/n.tolerance[k])
				}
				row[k] = 0
			}
			square := 0.0
			for _, v := range row[j:y] {
				square += v * v
			}
			replaceable = replaceable || stand*stand > square
			// An ill-conditioned row passes its errors on to those above, which are made from it.
			if condition := square * n.squares[j]; !(condition <= worst) {
				worst, margin = max(worst, condition), 32*verdict.ArithmeticError*math.Sqrt(max(worst, condition)*n.squares[y])
			}
			losses[term] = row[y] * row[y] / square
		}
		if hi > lo+1 {
			losses[term] = jointLoss(inverse[lo*stride:hi*stride], stride, y, 0)
		}
		if !(losses[term] <= math.MaxFloat64) { // as for a dependent column
			losses[term] = 0
		}
		switch {
		case replaceable:
		case margin == 0:
			bounds[term] = (1 - 1e-6) * losses[term]
		case losses[term] > margin*margin:
			root := math.Sqrt(losses[term]) - margin
			bounds[term] = root * root
		}
	}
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
		if from[j] == 0 && n.tolerance != nil {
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
