package gappy

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A Block is rows Top to Bottom−1 of columns Left to Right−1.
type Block struct{ Top, Bottom, Left, Right int }

// SumStrips takes count sums of each column of a matrix, in strips of columns and leaves of
// rows. Add sums one block, into zeros that have room for whole lanes of columns. Use is lent
// the pairwise total of a strip. The workers share the strips or the leaves, whichever are
// more, and use is told how many are free to help it.
func SumStrips(strips, leaves parallel.Split, workers, count int, add func(sums []float64, b Block), use func(sums []float64, left, right, workers int)) {
	outer, inner := workers, 1
	if strips.Parts < leaves.Parts {
		outer, inner = inner, outer
	}
	parallel.For(strips.Parts, outer, func(strip int) {
		left, right := strips.Part(strip)
		if left == right {
			return
		}
		total := parallel.Reduce(leaves.Parts, inner, func(leaf int) *[]float64 {
			sums := zeroSums(count * scratch.Padded(right-left))
			top, bottom := leaves.Part(leaf)
			add(*sums, Block{top, bottom, left, right})
			return sums
		}, addSums)
		use(*total, left, right, inner)
		idleSums.Put(total)
	})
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
