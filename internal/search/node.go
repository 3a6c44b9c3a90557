package search

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A node is the triangle of some open terms and y, once the terms that have been
// settled in the model are projected out. It takes no notice of rank: a column
// of mere rounding can only lower a residual, and these serve as bounds.
type node struct {
	terms  []int
	starts []int     // term i has the columns from starts[i] to starts[i+1]−1, and y the next
	data   []float64 // row-major, side × side
	side   int
	source []int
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
	n.side = len(n.source)
	n.data = scratch.Zeros(n.data, (parent.side-top)*n.side)
	for k, j := range n.source {
		from, to := top*parent.side+j, k
		for range j + 1 - top {
			n.data[to] = parent.data[from]
			from, to = from+parent.side, to+n.side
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

// losses sets, for each term, the most that dropping one of its columns adds to
// the RSS. It reports whether they are right to six digits. Work is side long.
func (n *node) losses(losses, work []float64) (accurate bool) {
	y := n.side - 1
	clear(losses)
	accurate = true
	for term := range n.terms {
		for j := n.starts[term]; j < n.starts[term+1]; j++ {
			// Forward substitution finds row j of the inverse, and with it coefficient j.
			clear(work[j:n.side])
			work[j] = -1
			squares, own := 0.0, 0.0
			for i := j; i < y; i++ {
				row := n.row(i)[i:]
				w := -work[i] / row[0]
				squares += w * w
				tail := work[i:][:len(row)]
				for k, v := range row {
					tail[k] += w * v
				}
			}
			for i := range j + 1 {
				own += n.data[i*n.side+j] * n.data[i*n.side+j]
			}
			accurate = accurate && squares*own < 1e12
			if loss := work[y] * work[y] / squares; !math.IsNaN(loss) {
				losses[term] = max(losses[term], loss)
			}
		}
	}
	return accurate
}
