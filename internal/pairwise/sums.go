package pairwise

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

var ones = slices.Repeat([]float64{1}, asm.SetRows)

type workspace struct {
	tile  fold.Tile
	table []float64 // the tile by rows
	list  asm.RowList
}

var idleWorkspaces scratch.Pool[workspace]

// load fills a tile with columns left to right−1 less their shifts, and leaves a spare column.
func (s *job) load(tile *fold.Tile, t, left, right int) {
	top := t * asm.SetRows
	tile.Resize(min(asm.SetRows, s.rows-top), right-left+1)
	tile.Load(0, s.x.Slice(0, s.rows, left, right), top, s.shift[left:])
}

// multiply is the first pass. It finds the Gram matrix, the totals and the gaps.
func (s *job) multiply() {
	s.columns = make([]column, s.cols)
	for j, present := range gappy.NewMap(s.rows, s.cols) {
		s.columns[j].present = present
	}
	s.gram = gram.Sum(s, asm.Double, s.threads)
	for j := range s.columns {
		c := &s.columns[j]
		c.n, c.sum, c.squares = asm.CommonRows(c.present, c.present), s.gram.At(j, s.cols), s.gram.Squares(j)
	}
}

// Dims is that of a gram.Source.
func (s *job) Dims() (rows, cols int) { return s.rows, s.cols + 1 }

// AddTiles takes those of the job's own tiles that start among the given rows.
func (s *job) AddTiles(g *gram.Matrix, first int, rows parallel.Split) {
	space := idleWorkspaces.Get()
	defer idleWorkspaces.Put(space)
	tile := &space.tile
	for t := gappy.Tiles(first); t*asm.SetRows < first+rows.N; t++ {
		s.load(tile, t, 0, s.cols)
		for j := range s.columns {
			s.columns[j].present[t] = asm.WeighPresent(tile.Column(j), ones[:tile.Rows])
		}
		copy(tile.Column(s.cols), ones)
		g.Add(tile.Padded(), tile.Data, tile.Stride, tile.Ahead)
	}
}

// subtracts reports whether sums over the rows of column j are the totals less its
// gaps. If most of it is gaps, its rows are added up instead.
func (s *job) subtracts(j int) bool { return s.columns[j].n > s.rows/2 }

// sumOverEachColumn is the second pass, which complete data does not need.
func (s *job) sumOverEachColumn() {
	const stripCols, leafTiles = 128, 32
	s.sums, s.squares = make([]float64, s.cols*s.cols), make([]float64, s.cols*s.cols)
	listed := 0.0
	for j := range s.columns {
		listed += float64(min(s.columns[j].n, s.rows-s.columns[j].n))
	}
	strips, leaves := parallel.Chunks(s.cols, stripCols, asm.Lanes), parallel.Chunks(s.tiles, leafTiles, 1)
	if listed == 0 {
		leaves = parallel.Split{Parts: 1}
	}
	workers := s.threads.Workers(float64(s.cols) * (8*listed + 40*float64(s.rows)))
	gappy.SumStrips(strips, leaves, workers, 2*s.cols, s.addListed, s.keepListed)
}

// addListed adds, for each column, a strip's sums and then its squares over that column's
// gaps or rows. The block counts in tiles.
func (s *job) addListed(sums []float64, b gappy.Block) {
	space := idleWorkspaces.Get()
	defer idleWorkspaces.Put(space)
	tile, width := &space.tile, scratch.Padded(b.Right-b.Left)
	stride := width | asm.Lanes // an odd number of cache lines
	space.table = scratch.Aligned(space.table, asm.SetRows*stride)
	for t := b.Top; t < b.Bottom; t++ {
		s.load(tile, t, b.Left, b.Right)
		for j := range b.Right - b.Left {
			asm.WeighPresent(tile.Column(j), ones[:tile.Rows])
		}
		asm.Pack(b.Right-b.Left, tile.Rows, space.table, stride, tile.Data, tile.Stride, 1, nil)
		all := asm.WeighPresent(tile.Column(0), ones[:tile.Rows]) // the tile's rows, as no gap is left
		for j := range s.columns {
			space.list.Reset(stride)
			space.list.Add(&all, &s.columns[j].present[t], !s.subtracts(j), 0)
			if len(space.list.Starts()) > 0 {
				space.list.AddPowers(space.table, sums[2*width*j:][:width], sums[2*width*j+width:][:width])
			}
		}
	}
}

// keepListed turns what addListed has summed into the sums over the rows of each column.
func (s *job) keepListed(sums []float64, left, right, _ int) {
	width := scratch.Padded(right - left)
	for j := range s.cols {
		listed := sums[2*width*j:]
		for i := left; i < right; i++ {
			sum, squares := listed[i-left], listed[width+i-left]
			if s.subtracts(j) {
				sum, squares = s.columns[i].sum-sum, s.columns[i].squares-squares
			}
			s.sums[j*s.cols+i], s.squares[j*s.cols+i] = sum, squares
		}
	}
}
