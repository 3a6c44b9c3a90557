package gappy

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A Strip is columns Left to Right−1 of a matrix, and the threads that may work on them.
type Strip struct {
	Left, Right, Workers int

	leaves parallel.Split
}

// EachStrip visits the strips of a matrix whose rows are summed in the given leaves.
// The workers share the strips or the leaves, whichever are more.
func EachStrip(strips, leaves parallel.Split, workers int, visit func(Strip)) {
	outer, inner := workers, 1
	if strips.Parts < leaves.Parts {
		outer, inner = inner, outer
	}
	parallel.For(strips.Parts, outer, func(strip int) {
		if left, right := strips.Part(strip); left < right {
			visit(Strip{left, right, inner, leaves})
		}
	})
}

// Sum has add take n sums over each leaf, into zeros, and lends their pairwise total to use.
func (s Strip) Sum(n int, add func(sums []float64, top, bottom int), use func(sums []float64)) {
	total := parallel.Reduce(s.leaves.Parts, s.Workers, func(leaf int) *[]float64 {
		sums := zeroSums(n)
		top, bottom := s.leaves.Part(leaf)
		add(*sums, top, bottom)
		return sums
	}, addSums)
	use(*total)
	idleSums.Put(total)
}

var idleSums scratch.Pool[[]float64]

func zeroSums(n int) *[]float64 {
	sums := idleSums.Get()
	*sums = scratch.Zeros(*sums, n)
	return sums
}

func addSums(upper, lower *[]float64) *[]float64 {
	asm.Axpy(1, *lower, *upper)
	idleSums.Put(lower)
	return upper
}
