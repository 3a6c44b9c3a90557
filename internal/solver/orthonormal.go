package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// Orthonormal is the Z of a [Basis], as a fold.Source: it is formed a tile at a time
// and never stored. It has a row for each row of the data, and those that are no
// observations are zero.
type Orthonormal struct {
	*Basis
	pass    pass
	shift   []float64
	factors []float64      // R⁻¹ by columns, with a row for each column of a block
	exact   [][]wide.Float // its columns for the data as given, where plain products would cancel
}

// Orthonormal needs a model that has its rows.
func (b *Basis) Orthonormal() *Orthonormal {
	m, rank := b.model, b.model.Rank()
	z := &Orthonormal{Basis: b, factors: make([]float64, m.designCols*rank), exact: make([][]wide.Float, rank)}
	z.pass.start(m, m.designCols)
	z.shift = z.pass.anchoredShift(nil)
	for k := range rank {
		column, squares := z.factors[k*m.designCols:][:m.designCols], 0.0
		for i, j := range m.echelon.Kept[:k+1] {
			column[j] = b.inverse[k*rank+i]
			squares += column[j] * m.errorScales[j] * column[j] * m.errorScales[j]
		}
		if m.data.Low != nil || math.Sqrt(squares) > m.tolerance()/4 {
			z.exact[k] = make([]wide.Float, m.r.Cols)
			for j, v := range column {
				z.exact[k][j].Hi = v
			}
			m.unanchor(z.exact[k])
		}
	}
	return z
}

// Dims returns the shape of Z.
func (z *Orthonormal) Dims() (rows, cols int) {
	rows, _ = z.pass.Dims()
	return rows, len(z.exact)
}

// Load fills a tile with rows of Z.
func (z *Orthonormal) Load(tile *fold.Tile, first int) (observations int) {
	return z.LoadTimes(tile, first, nil)
}

// LoadTimes also multiplies each row by the size of its factor, if there are factors.
func (z *Orthonormal) LoadTimes(tile *fold.Tile, first int, factors []float64) (observations int) {
	tile.Abandoned = z.pass.Cancelled() != nil
	if tile.Abandoned {
		return 0
	}
	p, rows := &z.pass, idleBlocks.Get()
	defer idleBlocks.Put(rows)
	rows.place(first, tile.Rows)
	p.load(rows, z.shift)
	tile.Ahead = rows.Ahead
	triangularProduct(tile, &rows.Tile, z.factors, p.model.designCols, p.model.echelon.Kept)
	z.redoCancelled(tile, rows)
	observations = z.weigh(tile, rows, factors)
	if z.Correction != nil {
		tile.Matrix().Copy(mat.Mul(tile.Matrix(), z.Correction, mat.Threads(1)))
	}
	return observations
}

// triangularProduct sets z = u·s, where column k of s ends at row last[k].
func triangularProduct(z, u *fold.Tile, s []float64, lds int, last []int) {
	const width = 12
	clear(z.Data[:z.Cols*z.Stride])
	for k := 0; k < z.Cols; k += width {
		n := min(width, z.Cols-k)
		asm.Product(z.Padded(), n, last[k+n-1]+1, 1, u.Data, u.Stride, s[k*lds:], lds, z.Data[k*z.Stride:], z.Stride)
	}
}

// redoCancelled forms again, in doubled precision, the columns of the tile that need it.
func (z *Orthonormal) redoCancelled(tile *fold.Tile, rows *block) {
	shifted := true
	for k, coef := range z.exact {
		if coef == nil {
			continue
		}
		if shifted {
			z.pass.load(rows, nil)
			shifted = false
		}
		z.pass.negated(rows, coef, z.model.echelon.Kept[k]+1)
		clear(tile.Column(k))
		asm.Axpy(-1, rows.hi, tile.Column(k))
	}
}

// weigh multiplies each row of the tile by √w and by the size of any factor.
func (z *Orthonormal) weigh(tile *fold.Tile, rows *block, factors []float64) (observations int) {
	p, roots := &z.pass, rows.room
	if height, _ := p.Dims(); p.Weights != nil || p.model.r.N < int64(height) {
		observations = p.rowFactors(roots, &rows.Tile, rows.first)
	} else if factors == nil {
		return len(roots)
	} else {
		observations = copy(roots, ones[:])
	}
	for i, factor := range factors {
		roots[i] *= math.Abs(factor)
	}
	for k := range tile.Cols {
		asm.Weigh(tile.Column(k), roots)
	}
	return observations
}

var idleTiles scratch.Pool[fold.Tile]

// Each visits rows lo to hi−1 of Z, a tile at a time.
func (z *Orthonormal) Each(lo, hi int, visit func(tile *fold.Tile, first int)) {
	tile := idleTiles.Get()
	defer idleTiles.Put(tile)
	_, rank := z.Dims()
	tiles := fold.Tiles(hi-lo, rank)
	for i := range tiles.Parts {
		start, end := tiles.Part(i)
		tile.Resize(end-start, rank)
		z.Load(tile, lo+start)
		if tile.Abandoned {
			return
		}
		visit(tile, lo+start)
	}
}

// Leaves cuts the rows for a pass over Z, and says how many workers suit it.
func (z *Orthonormal) Leaves() (leaves parallel.Split, workers int) {
	return z.pass.leaves(float64(60 + 2*len(z.exact)))
}

// Sum returns what add, called for every tile, adds to size zeros.
func (z *Orthonormal) Sum(size int, add func(tile *fold.Tile, first int, sums []float64)) []float64 {
	rows, rank := z.Dims()
	leaves, workers := z.Leaves()
	leaves.Parts = max(1, min(leaves.Parts, rows/8/(1+size/(1+rank)))) // a leaf must outweigh its sums
	return parallel.Reduce(leaves.Parts, workers, func(leaf int) []float64 {
		sums := make([]float64, size)
		lo, hi := leaves.Part(leaf)
		z.Each(lo, hi, func(tile *fold.Tile, first int) { add(tile, first, sums) })
		return sums
	}, func(left, right []float64) []float64 {
		asm.Axpy(1, right, left)
		return left
	})
}

// Coordinates returns Zᵀ·√w, and the same for the first response, less any constant
// that the model spans.
func (z *Orthonormal) Coordinates() (constant, response []float64) {
	p, m := &z.pass, z.model
	rank, hasConstant := m.Rank(), m.HasConstant()
	if z.Correction == nil && hasConstant == (m.anchor >= 0) { // the triangle has them to full precision
		for i := range rank {
			constant, response = append(constant, m.r.Row(i)[0]), append(response, m.r.Row(i)[p.response])
		}
		return constant, response
	}
	var shift []float64
	if hasConstant {
		shift = m.r.Shift
	}
	sums := z.Sum(2*rank, func(tile *fold.Tile, first int, sums []float64) {
		rows := idleBlocks.Get()
		defer idleBlocks.Put(rows)
		rows.place(first, tile.Rows)
		p.load(rows, shift)
		p.rowFactors(rows.room, &rows.Tile, first)
		asm.Weigh(rows.Column(m.designCols), rows.room)
		for k := range rank {
			sums[k] += asm.Dot(tile.Column(k), rows.room)
			sums[rank+k] += asm.Dot(tile.Column(k), rows.Column(m.designCols))
		}
	})
	return sums[:rank], sums[rank:]
}
