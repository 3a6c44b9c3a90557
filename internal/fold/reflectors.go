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

// Thin returns the first columns of Q, as many as R has rows.
func (q *Reflectors) Thin(threads parallel.Limit) *mat.Dense {
	thin := mat.NewDenseColMajor(q.tiles.N, q.height, nil)
	q.inStrips(thin, threads, func(s *strip) {
		for j := range s.cols {
			s.head.Set(s.first+j, j, 1)
		}
		s.backward(nil, nil)
	})
	return thin
}

// Mul sets dst to Q·b, with column j of b divided by 2^exp[j].
func (q *Reflectors) Mul(dst, b *mat.Dense, exp []int, threads parallel.Limit) {
	q.inStrips(dst, threads, func(s *strip) {
		b, exp := s.of(b), exp[s.first:][:s.cols]
		s.head.Copy(b.Slice(0, q.height, 0, s.cols))
		for j, e := range exp {
			for i := 0; e != 0 && i < q.height; i++ {
				s.head.Set(i, j, Ldexp(s.head.At(i, j), -e))
			}
		}
		s.backward(b, exp)
	})
}

// MulTransposed is [Reflectors.Mul] for Qᵀ. A dst with only as many rows as R gets those.
func (q *Reflectors) MulTransposed(dst, b *mat.Dense, exp []int, threads parallel.Limit) {
	q.inStrips(dst, threads, func(s *strip) { s.forward(s.of(b), exp[s.first:][:s.cols]) })
}

// A strip is some columns of a product with Q. Its first rows travel apart from the
// rest, as those of R did.
type strip struct {
	*Reflectors
	first, cols int
	dst, head   *mat.Dense
	r           rows // the memory of head
	tile        *Tile
}

func (q *Reflectors) inStrips(dst *mat.Dense, threads parallel.Limit, compute func(*strip)) {
	const unit = 3 * asm.Lanes // whole vectors, so that the cuts change no rounding
	_, cols := dst.Dims()
	workers := threads.Workers(2 * Flops(q.tiles.N, q.height) / float64(max(q.height, 1)) * float64(cols))
	strips := parallel.Chunks(cols, min(chunkCols, roundUp(cols/workers+1, unit)), unit)
	parallel.For(strips.Parts, workers, func(i int) {
		lo, hi := strips.Part(i)
		work, stride := idleLinks.Get(), roundUp(hi-lo, asm.Lanes)+asm.Lanes
		defer idleLinks.Put(work)
		s := strip{Reflectors: q, first: lo, cols: hi - lo, tile: &work.Tile}
		s.r = rows{make([]float64, roundUp(q.height, width)*stride), stride}
		s.dst, s.head = s.of(dst), mat.NewDenseStrided(q.height, s.cols, s.r.data, stride, 1)
		compute(&s)
	})
}

// of returns the strip's columns of a.
func (s *strip) of(a *mat.Dense) *mat.Dense {
	rows, _ := a.Dims()
	return a.Slice(0, rows, s.first, s.first+s.cols)
}

// forward replays the fold on b.
func (s *strip) forward(b *mat.Dense, exp []int) {
	wanted, _ := s.dst.Dims()
	for i := range s.links {
		l := s.load(i, b, exp)
		for k := range l.panels {
			l.panels[k].apply(&l.Tile, s.tile, s.r, 0, s.cols)
		}
		if wanted > s.height {
			s.store(i)
		}
	}
	s.dst.Slice(0, s.height, 0, s.cols).Copy(s.head)
}

// backward runs the fold in reverse, on the head and the rest of b. A nil b stands for
// the identity, in which a panel finds only zeros to the left of its own columns.
func (s *strip) backward(b *mat.Dense, exp []int) {
	for i := len(s.links) - 1; i >= 0; i-- {
		l := s.load(i, b, exp)
		for k := len(l.panels) - 1; k >= 0; k-- {
			p, left := &l.panels[k], 0
			if b == nil {
				left = max(p.column-s.first, 0)
			}
			if left < s.cols {
				p.undo(&l.Tile, s.tile, s.r, left, s.cols)
			}
		}
		s.store(i)
	}
}

// load fills the tile with the rows of b, or with zeros, that go with link i.
func (s *strip) load(i int, b *mat.Dense, exp []int) *link {
	l := &s.links[i]
	s.tile.Resize(l.Rows, s.cols)
	if b == nil {
		clear(s.tile.Data)
		return l
	}
	first, _ := s.tiles.Part(i)
	s.tile.Load(0, b, first, nil)
	s.tile.Scale(exp)
	return l
}

func (s *strip) store(i int) {
	lo, hi := s.tiles.Part(i)
	s.dst.Slice(lo, hi, 0, s.cols).Copy(s.tile.Matrix())
}
