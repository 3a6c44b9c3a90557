package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// A Tile is up to a few hundred rows in aligned column-major order, with zeros below
// them so that kernels have no tails.
type Tile struct {
	Data               []float64
	Rows, Cols, Stride int

	Ahead asm.Ahead // the rows that come next, which a fold prefetches
	room  []float64

	// Squares is the sum of squares of what [Tile.Load] has copied. It shows a gap or an outlier.
	Squares float64

	// Abandoned is set by a source that has been cancelled, and has loaded nothing. The
	// fold then passes over the tile.
	Abandoned bool
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// MaxTileRows bounds the height of a tile.
const MaxTileRows = 384

// Tiles cuts rows into tiles. Narrow ones are taller, since the wait for each
// reflector's square root is a larger part of their time.
func Tiles(rows, cols int) parallel.Split {
	if cols <= 64 {
		return parallel.Chunks(rows, MaxTileRows, asm.PanelRows)
	}
	return parallel.Chunks(rows, 256, asm.PanelRows)
}

// Resize readies t to be filled with rows × cols numbers.
func (t *Tile) Resize(rows, cols int) {
	t.Rows, t.Cols, t.Ahead, t.Squares, t.Abandoned = rows, cols, asm.Ahead{}, 0, false
	t.Stride = t.Padded() + asm.Lanes // an odd number of cache lines
	t.Data = scratch.Aligned(t.Data, t.Stride*roundUp(cols, asm.Panel))
	for j, last := 0, t.Padded()-asm.PanelRows; j < cols && rows%asm.PanelRows != 0; j++ {
		// Clearing the last few rows with the padding makes the length fixed, which spares a call.
		*(*[asm.PanelRows]float64)(t.Data[j*t.Stride+last:]) = [asm.PanelRows]float64{}
	}
}

// Padded returns the number of rows with the zeros below them.
func (t *Tile) Padded() int { return roundUp(t.Rows, asm.PanelRows) }

// Column returns column j without its padding.
func (t *Tile) Column(j int) []float64 { return t.Data[j*t.Stride:][:t.Rows] }

// Load fills columns from j on with the rows of a from first on, less any shift.
func (t *Tile) Load(j int, a *mat.Dense, first int, shift []float64) {
	_, cols := a.Dims()
	if cols == 0 {
		return
	}
	data, rowStride, colStride := a.Raw()
	t.Squares += asm.Pack(t.Rows, cols, t.Data[j*t.Stride:], t.Stride, data[first*rowStride:], rowStride, colStride, shift)
	t.Ahead.Follow(t.Rows, cols, data[first*rowStride:], rowStride, colStride)
}

// Complete reports whether all that was loaded is known to be finite.
func (t *Tile) Complete() bool { return t.Squares <= math.MaxFloat64 }

// Matrix returns the tile as a view.
func (t *Tile) Matrix() *mat.Dense {
	return mat.NewDenseColMajor(t.Stride, t.Cols, t.Data[:t.Stride*t.Cols]).Slice(0, t.Rows, 0, t.Cols)
}

// A Source supplies rows. Its methods may be called concurrently, and again.
type Source interface {
	Dims() (rows, cols int)
	// Load fills the tile from row first on, and returns how many rows count as
	// observations. The others are zero.
	Load(tile *Tile, first int) int
}

// Matrix is the Source of a matrix as it stands.
type Matrix struct{ *mat.Dense }

// Load copies the rows.
func (m Matrix) Load(tile *Tile, first int) int {
	tile.Load(0, m.Dense, first, nil)
	return tile.Rows
}
