package search

import (
	"math"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A node is the triangle of some open terms and y, once the terms that have been
// fixed in the model are projected out. A column that depends on those
// before it may have a row of zeros. If it has a pivot of mere rounding instead,
// that can only lower a residual, and these serve as bounds.
type node struct {
	terms  []int
	starts []int     // term i has the columns from starts[i] to starts[i+1]−1, and y the next
	data   []float64 // row-major, side × side
	side   int
	scales []scale // of each column
	source []int   // its place in the parent
}

type scale struct {
	norm      float64 // at the root
	tolerance float64 // the largest pivot that is mere rounding; 0 if the root has full rank
}

// positions are cut for the orders that keep terms as they are.
var positions = indices(maxSubsetTerms)

func (n *node) row(i int) []float64 { return n.data[i*n.side:][:n.side] }

// rss is what all the open terms together leave.
func (n *node) rss() float64 {
	last := n.data[n.side*n.side-1]
	return last * last
}

// arrange makes n the node of some of the terms of parent, in the given order,
// with its first fixed terms in the model.
func (n *node) arrange(parent *node, fixed int, order []int) {
	top := parent.starts[fixed]
	n.terms, n.starts, n.source = n.terms[:0], append(n.starts[:0], 0), n.source[:0]
	for _, i := range order {
		for j := parent.starts[i]; j < parent.starts[i+1]; j++ {
			n.source = append(n.source, j)
		}
		n.terms, n.starts = append(n.terms, parent.terms[i]), append(n.starts, len(n.source))
	}
	n.source = append(n.source, parent.side-1)
	n.side, n.scales = len(n.source), n.scales[:0]
	for _, j := range n.source {
		n.scales = append(n.scales, parent.scales[j])
	}
	n.data = scratch.Zeros(n.data, (parent.side-top)*n.side)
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
	n.deflate()
}

// deflate gives each dependent column a row of zeros, so that it explains nothing.
func (n *node) deflate() {
	for k, scale := range n.scales[:n.side-1] {
		if scale.tolerance == 0 { // and so for every column
			return
		}
		row := n.row(k)
		if math.Abs(row[k]) > scale.tolerance {
			continue
		}
		row[k] = 0
		for j := k + 1; j < n.side; j++ {
			if row[j] != 0 {
				pivot := n.row(j)
				fold.Givens(&pivot[j], &row[j]).Apply(pivot[j+1:], row[j+1:])
			}
		}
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
