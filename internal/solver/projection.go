package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

var idleTiles scratch.Pool[fold.Tile]

// each visits rows lo to hi−1 of Z, a tile at a time.
func (b *Basis) each(lo, hi int, visit func(z *fold.Tile, first int)) {
	z := idleTiles.Get()
	defer idleTiles.Put(z)
	_, rank := b.Dims()
	tiles := fold.Tiles(hi-lo, rank)
	for i := range tiles.Parts {
		start, end := tiles.Part(i)
		z.Resize(end-start, rank)
		b.Load(z, lo+start)
		visit(z, lo+start)
	}
}

// leaves cuts the rows for a pass over Z.
func (b *Basis) leaves() (leaves parallel.Split, workers int) {
	return b.pass.leaves(float64(60 + 2*len(b.columns)))
}

// sum returns what add, called for every tile, adds to size zeros.
func (b *Basis) sum(size int, add func(z *fold.Tile, first int, sums []float64)) []float64 {
	rows, rank := b.Dims()
	leaves, workers := b.leaves()
	leaves.Parts = max(1, min(leaves.Parts, rows/8/(1+size/(1+rank)))) // a leaf must outweigh its sums
	return parallel.Reduce(leaves.Parts, workers, func(leaf int) []float64 {
		sums := make([]float64, size)
		lo, hi := leaves.Part(leaf)
		b.each(lo, hi, func(z *fold.Tile, first int) { add(z, first, sums) })
		return sums
	}, func(left, right []float64) []float64 {
		asm.Axpy(1, right, left)
		return left
	})
}

// Weighted returns residuals times √w, in the model's units. Rows that are no
// observations get NaN. The result may be residuals itself.
func (b *Basis) Weighted(residuals []float64) []float64 {
	p := &b.pass
	unit := p.model.Unit(p.response)
	if p.Weights == nil && unit == 0 {
		return residuals
	}
	e := slices.Clone(residuals)
	fold.Rescale(e, -unit)
	for i, w := range p.Weights {
		if e[i] *= fold.Ldexp(math.Sqrt(w), -p.weightExp); w == 0 {
			e[i] = math.NaN()
		}
	}
	return e
}

// Coordinates returns ZᵀW^½·1, and the same for the response, less any constant
// that the model spans.
func (b *Basis) Coordinates() (constant, response []float64) {
	p, m := &b.pass, b.pass.model
	rank := len(m.Kept)
	if b.Correction == nil && m.HasConstant == (m.Anchor >= 0) { // the triangle has them to full precision
		for i := range rank {
			constant, response = append(constant, m.Row(i)[0]), append(response, m.Row(i)[p.response])
		}
		return constant, response
	}
	var shift []float64
	if m.HasConstant {
		shift = m.Shift
	}
	sums := b.sum(2*rank, func(z *fold.Tile, first int, sums []float64) {
		rows := idleBlocks.Get()
		defer idleBlocks.Put(rows)
		rows.place(first, z.Rows)
		p.load(rows, shift)
		p.rowFactors(rows.room, &rows.Tile, first)
		asm.Weigh(rows.Column(m.Response), rows.room)
		for k := range rank {
			sums[k] += asm.Dot(z.Column(k), rows.room)
			sums[rank+k] += asm.Dot(z.Column(k), rows.Column(m.Response))
		}
	})
	return sums[:rank], sums[rank:]
}
