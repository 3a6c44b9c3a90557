package stream

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// A level is a reduction at rest, packed without its zeros and its working memory.
type level struct {
	numbers    []float64 // the shifts, and then the triangle by rows, each from its diagonal
	exp        []int
	n          int64
	logWeights float64
	height     int
	weighted   bool
}

func (l *level) empty() bool { return l == nil || l.n == 0 }

// pack makes l equal to r.
func (l *level) pack(r *solver.Reduction) {
	size := r.Cols + r.Height*r.Cols - r.Height*(r.Height-1)/2
	if cap(l.numbers) < size {
		l.numbers = make([]float64, size)
	}
	numbers := append(l.numbers[:0], r.Shift...)
	for i := range r.Height {
		numbers = append(numbers, r.Row(i)[i:]...)
	}
	*l = level{numbers, slices.Clone(r.Exp), r.N, r.LogWeights, r.Height, r.Weighted}
}

// unpack makes r, of so many columns, equal to l.
func (l *level) unpack(r *solver.Reduction, cols int) {
	r.Reset(cols)
	r.Grow(l.height)
	r.Exp, r.N, r.LogWeights, r.Weighted = slices.Clone(l.exp), l.n, l.logWeights, l.weighted
	rest := l.numbers[copy(r.Shift, l.numbers):]
	for i := range l.height {
		rest = rest[copy(r.Row(i)[i:], rest):]
	}
}
