package infer

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// factors are vectors, end to end, that multiply the rows of a tile. They go to the
// kernel a few at a time, less the zeros at both ends, so a triangle takes half the work.
type factors struct {
	data          []float64
	count, length int
	spans         [][2]int // of each group
}

const groupSize = 6

func newFactors(data []float64, length int) factors {
	f := factors{data: data, count: len(data) / max(length, 1), length: length}
	for k := range f.count {
		vector, lo, hi := data[k*length:][:length], 0, length
		for hi > 0 && vector[hi-1] == 0 {
			hi--
		}
		for lo < hi && vector[lo] == 0 {
			lo++
		}
		if k%groupSize == 0 {
			f.spans = append(f.spans, [2]int{lo, hi})
		}
		span := &f.spans[k/groupSize]
		span[0], span[1] = min(span[0], lo), max(span[1], hi)
	}
	return f
}

// multiply adds alpha times the products of the rows of src with the vectors to the columns
// of dst, which has the stride of src.
func (f *factors) multiply(dst []float64, alpha float64, src *fold.Tile) {
	for group, span := range f.spans {
		k, lo, hi := group*groupSize, span[0], span[1]
		asm.Product(src.Padded(), min(groupSize, f.count-k), hi-lo, alpha, src.Data[lo*src.Stride:], src.Stride,
			f.data[k*f.length+lo:], f.length, dst[k*src.Stride:], src.Stride)
	}
}

// lengths returns, in the memory of old, the norm of the products of each row of src with
// the vectors. Each product is added to an element of start, unless that is nil. The columns
// of src before first are zeros.
func (f *factors) lengths(old []float64, src *fold.Tile, first int, start []float64) []float64 {
	var zeros [groupSize]float64
	squares := scratch.Zeros(old, src.Padded())
	for group, span := range f.spans {
		k, lo, hi := group*groupSize, min(max(span[0], first), span[1]), span[1]
		starts := zeros[:min(groupSize, f.count-k)]
		if start != nil {
			starts = start[k:][:len(starts)]
		}
		asm.ProductSquares(hi-lo, src.Data[lo*src.Stride:], src.Stride, f.data[k*f.length+lo:], f.length, starts, squares, &src.Ahead)
	}
	if f.count > 0 {
		asm.Sqrt(squares)
	}
	return squares[:src.Rows]
}
