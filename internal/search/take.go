package search

import (
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// Take copies columns of x into room, in x's own storage order.
func Take(room *[]float64, x *mat.Dense, columns []int, threads parallel.Limit) *mat.Dense {
	rows, _ := x.Dims()
	*room = scratch.Aligned(*room, rows*len(columns))
	from, rowStride, colStride := x.Raw()
	to, workers := *room, threads.Workers(100*float64(len(*room)))
	if rowStride == 1 {
		parallel.For(len(columns), workers, func(k int) { copy(to[k*rows:][:rows], from[columns[k]*colStride:]) })
		return mat.NewDenseColMajor(rows, len(columns), to)
	}
	bands := parallel.Chunks(rows, 1024, 1)
	parallel.For(bands.Parts, workers, func(band int) {
		for i, end := bands.Part(band); i < end && len(columns) > 0; i++ {
			row, whole := to[i*len(columns):][:len(columns)], from[i*rowStride:]
			for k, j := range columns {
				row[k] = whole[j]
			}
		}
	})
	return mat.NewDense(rows, len(columns), to)
}
