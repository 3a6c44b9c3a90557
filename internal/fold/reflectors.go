package fold

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// Reflectors are an orthogonal matrix Q, as the tiles and panels of a fold.
type Reflectors struct {
	links  []link
	tiles  parallel.Split
	height int
}

// Factor folds a, and keeps the Q for which a = Q·R. It reports false for NaN
// and Inf.
func Factor(a *mat.Dense, threads parallel.Limit) (q *Reflectors, r *Triangle, finite bool) {
	rows, cols := a.Dims()
	q = &Reflectors{tiles: Tiles(rows, cols), height: min(rows, cols)}
	r = inRange(Matrix{a}, func(exp []int) *Triangle {
		t := NewTriangle(cols)
		q.links = make([]link, q.tiles.Parts)
		chain{into: t, src: Matrix{a}, tiles: q.tiles, exp: exp, keep: q.links}.run(threads.Workers(Flops(rows, cols)))
		return t
	})
	return q, r, r != nil
}

// ApplyInPlace overwrites b with Q·b or Qᵀ·b. It reports false, and leaves b
// alone, for NaN and Inf.
func (q *Reflectors) ApplyInPlace(b *mat.Dense, transpose bool, threads parallel.Limit) (finite bool) {
	exp, finite := Exponents(Matrix{b})
	if !finite {
		return false
	}
	const unit = 3 * asm.Lanes // whole vectors, so that the cuts change no rounding
	rows, cols := b.Dims()
	workers := threads.Workers(2 * Flops(rows, q.height) / float64(max(q.height, 1)) * float64(cols))
	chunks := parallel.Chunks(cols, min(chunkCols, roundUp(cols/workers+1, unit)), unit)
	parallel.For(chunks.Parts, workers, func(i int) {
		lo, hi := chunks.Part(i)
		part := b.Slice(0, rows, lo, hi)
		scaleColumns(part, exp[lo:hi], -1)
		q.apply(part, transpose)
		scaleColumns(part, exp[lo:hi], 1)
	})
	return true
}

func scaleColumns(b *mat.Dense, exp []int, sign int) {
	rows, _ := b.Dims()
	for j, e := range exp {
		for i := 0; e != 0 && i < rows; i++ {
			b.Set(i, j, Ldexp(b.At(i, j), sign*e))
		}
	}
}

// apply replays the fold on b, or runs it backwards. The first rows of b travel
// apart from the rest, as those of R did.
func (q *Reflectors) apply(b *mat.Dense, transpose bool) {
	_, cols := b.Dims()
	room := mat.NewDense(roundUp(q.height, asm.Panel), cols, nil)
	data, _, _ := room.Raw()
	r, head, top := rows{data, cols}, room.Slice(0, q.height, 0, cols), b.Slice(0, q.height, 0, cols)
	if !transpose {
		head.Copy(top)
		top.Copy(mat.NewDense(q.height, cols, nil))
	}
	work := idleLinks.Get()
	defer idleLinks.Put(work)
	for i := range q.links {
		if !transpose {
			i = len(q.links) - 1 - i
		}
		l := &q.links[i]
		lo, hi := q.tiles.Part(i)
		work.Resize(l.Rows, cols)
		work.Load(0, b, lo, nil)
		for k := range l.panels {
			if transpose {
				l.panels[k].apply(&l.Tile, &work.Tile, r, 0, cols)
			} else {
				l.panels[len(l.panels)-1-k].undo(&l.Tile, &work.Tile, r, 0, cols)
			}
		}
		b.Slice(lo, hi, 0, cols).Copy(work.Matrix())
	}
	if transpose {
		top.Copy(head)
	}
}
