package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A node is the triangle of some open terms and y, once the terms that have been
// settled in the model are projected out. It takes no notice of rank: a column
// of mere rounding can only lower a residual, and these serve as bounds.
type node struct {
	terms   []int
	starts  []int     // term i has the columns from starts[i] to starts[i+1]−1, and y the next
	data    []float64 // row-major, side × side
	side    int
	squares []float64 // of each column at the root
	source  []int
}

func (n *node) row(i int) []float64 { return n.data[i*n.side:][:n.side] }

// rss is what all the open terms together leave.
func (n *node) rss() float64 {
	last := n.data[n.side*n.side-1]
	return last * last
}

// arrange makes n the node of some of the terms of parent, in the given order,
// with its first settled terms in the model.
func (n *node) arrange(parent *node, settled int, order []int) {
	top := parent.starts[settled]
	n.terms, n.starts, n.source = n.terms[:0], append(n.starts[:0], 0), n.source[:0]
	for _, i := range order {
		for j := parent.starts[i]; j < parent.starts[i+1]; j++ {
			n.source = append(n.source, j)
		}
		n.terms, n.starts = append(n.terms, parent.terms[i]), append(n.starts, len(n.source))
	}
	n.source = append(n.source, parent.side-1)
	n.side, n.squares = len(n.source), n.squares[:0]
	n.data = scratch.Zeros(n.data, (parent.side-top)*n.side)
	for _, j := range n.source {
		n.squares = append(n.squares, parent.squares[j])
	}
	for i, first := top, 0; i < parent.side; i++ {
		for n.source[first] < i { // these columns have ended
			first++
		}
		from, source := parent.row(i), n.source[first:]
		to := n.row(i - top)[first:][:len(source)]
		for k, j := range source {
			to[k] = from[j]
		}
	}
	lowest := 0
	for k, j := range n.source {
		lowest = max(lowest, j-top)
		n.clear(k, lowest)
	}
}

// clear rotates column k, which ends at row lowest, into its diagonal.
func (n *node) clear(k, lowest int) {
	for i := lowest; i > k; i-- {
		if lower := n.row(i)[k:]; lower[0] != 0 {
			upper := n.row(i - 1)[k:]
			fold.Givens(&upper[0], &lower[0]).Apply(upper[1:], lower[1:])
		}
	}
}

// losses sets, for each term, what dropping it adds to the RSS.
// It reports whether the triangle is conditioned well enough to trust them.
func (n *node) losses(losses []float64, room *[]float64) (accurate bool) {
	y, stride := n.side-1, (n.side+asm.Lanes-1)&^(asm.Lanes-1)
	*room = scratch.Aligned(*room, n.side*stride)
	inverse := *room // by rows, with minus the coefficients in place of y
	clear(inverse)
	inverse[y*stride+y], accurate = 1, true
	for term := len(n.terms) - 1; term >= 0; term-- {
		losses[term] = 0
		for j := n.starts[term+1] - 1; j >= n.starts[term]; j-- {
			from, left := n.row(j), j&^(asm.Lanes-1)
			row, scale := inverse[j*stride:][:stride], 1/from[j]
			if math.IsInf(scale, 0) {
				accurate = false
				continue
			}
			asm.Product(stride-left, 1, y-j, -scale, inverse[(j+1)*stride+left:], stride, from[j+1:], 0, row[left:], 0)
			square := scale * scale
			for _, v := range row[j+1 : y] {
				square += v * v
			}
			row[j], accurate = scale, accurate && square*n.squares[j] < 1e14
			if loss := row[y] * row[y] / square; loss > losses[term] {
				losses[term] = loss
			}
		}
	}
	for term := range n.terms {
		if lo, hi := n.starts[term], n.starts[term+1]; hi > lo+1 && accurate {
			losses[term] = jointLoss(inverse[lo*stride:hi*stride], stride, y)
		}
	}
	return accurate
}

// jointLoss returns what dropping several columns adds to the RSS. Each has a row
// of R⁻¹ of the given length, followed by its coefficient. The rows are spoilt.
func jointLoss(rows []float64, stride, length int) (loss float64) {
	for ; len(rows) > 0; rows = rows[stride:] {
		row := rows[:length+1]
		square := asm.Dot(row[:length], row[:length])
		loss += row[length] * row[length] / square
		for rest := rows[stride:]; len(rest) > 0; rest = rest[stride:] {
			asm.Axpy(-asm.Dot(row[:length], rest[:length])/square, row, rest[:length+1])
		}
	}
	return loss
}
