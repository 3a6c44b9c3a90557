package fold

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
)

// Gram returns AᵀA for the rows of src, in half the flops of a fold. It scales
// nothing: NaN, Inf and overflow show on the diagonal. A tile that src leaves without
// columns adds nothing.
func Gram(src Source, p asm.Precision, threads parallel.Limit) *gram.Matrix {
	return gram.Sum(gramSource{src}, p, threads)
}

type gramSource struct{ Source }

func (s gramSource) AddTiles(g *gram.Matrix, first int, tiles parallel.Split) {
	l := idleLinks.Get() // a Tile, and room for reflectors that goes unused here
	defer idleLinks.Put(l)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		l.Resize(hi-lo, g.Cols)
		g.N += int64(s.Load(&l.Tile, first+lo))
		if l.Abandoned {
			return
		}
		if l.Cols > 0 {
			g.Add(l.Padded(), l.Data, l.Stride, l.Ahead)
		}
	}
}
