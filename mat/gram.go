package mat

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// gram returns mᵀ·m.
func (m *Dense) gram(threads parallel.Limit) *Dense {
	g := gram.Sum(gramSource{*m}, asm.Double, threads)
	defer g.Release()
	c := NewDense(m.cols, m.cols, nil)
	c.Copy(&Dense{g.Data, m.cols, m.cols, 1, g.Stride}) // the lower triangle
	for i := range m.cols {
		copy(c.data[i*m.cols+i:], g.Row(i)[i:])
	}
	return c
}

type gramSource struct{ m Dense }

func (s gramSource) Dims() (rows, cols int) { return s.m.Dims() }

func (s gramSource) AddTiles(g *gram.Matrix, first int, tiles parallel.Split) {
	room := packings.Get()
	defer packings.Put(room)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		part := s.m.slice(first+lo, first+hi, 0, g.Cols)
		tile, padded := packed(&room.block, &part), scratch.Padded(part.rows)
		for j := 0; j < g.Cols && part.rows < padded; j++ {
			clear(tile.data[j*tile.colStride:][part.rows:padded])
		}
		var ahead asm.Ahead
		ahead.Follow(part.rows, part.cols, part.data, part.rowStride, part.colStride)
		g.Add(padded, tile.data, tile.colStride, ahead)
	}
}
