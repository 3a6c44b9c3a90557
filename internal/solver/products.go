package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// Products are rᵀW·r and [1 X]ᵀW·r for each response of a panel, less its trial. The
// first is not finite for a response with a gap or a bad value.
type products struct {
	sums         []float64 // a column for each response
	down, across int       // their strides

	coordinates, steps []float64 // R⁻ᵀ times the gradients, and R⁻¹ times that; row-major

	x, y      fold.Tile
	projector asm.Projector
	present   []asm.RowSet
}

var idleProducts scratch.Pool[products]

func (p *products) release() { idleProducts.Put(p) }

func (p *products) squares(k int) *float64 { return &p.sums[k*p.across] }

// leaves cuts the rows so that few tiles are summed in turn.
func (s *panel) leaves() parallel.Split {
	rows, _ := s.y.Dims()
	return parallel.Chunks(rows, 2*asm.SetRows, asm.PanelRows)
}

// sum makes a pass over the rows.
func (s *panel) sum() *products {
	leaves := s.leaves()
	flops := float64(leaves.N) * float64(len(s.needs)) * float64(2*s.model.designCols+20)
	return parallel.Tree(leaves.Parts, s.x.Threads.Workers(flops), s)
}

func (*panel) Merge(left, right *products) *products {
	asm.Axpy(1, right.sums, left.sums)
	right.release()
	return left
}

func (s *panel) Leaf(leaf int) *products {
	p, cols, n := idleProducts.Get(), s.model.designCols, len(s.needs)
	inPlace, width, height := s.trials == nil && s.projects(), asm.Lanes, asm.RunRows()
	if _, rowStride, _ := s.y.Raw(); rowStride != 1 {
		width = 8 * asm.Lanes // longer runs of memory
	}
	p.down, p.across = scratch.Padded(n)|asm.Lanes, 1 // an odd number of cache lines
	p.sums = scratch.Zeros(p.sums, (1+cols)*p.down)
	if inPlace {
		p.down, p.across, height = 1, 1+cols, asm.SetRows
	}
	start, end := s.leaves().Part(leaf)
	tiles := parallel.Chunks(end-start, height, asm.PanelRows)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		p.x.Resize(hi-lo, cols+1)
		observations := s.x.Load(&p.x, start+lo)
		if inPlace {
			s.project(p, start+lo)
			continue
		}
		for k := 0; k < n; k += width {
			s.multiply(p, start+lo, k, min(k+width, n), observations < hi-lo)
		}
	}
	return p
}

// projects reports whether a copy of the responses would take most of the time. That needs a
// narrow X, and the widest vectors or, if the copy must transpose, the next widest.
func (s *panel) projects() bool {
	_, rowStride, _ := s.y.Raw()
	kernels := asm.Kernels()
	return s.model.designCols <= asm.ProjectedVectors && (kernels == "avx512" || kernels == "avx2" && rowStride != 1)
}

// project adds the rows of p.x, which start at first, and reads the responses where they lie.
func (s *panel) project(p *products, first int) {
	x, cols := &p.x, s.model.designCols
	p.present = scratch.Zeros(p.present, len(s.needs))
	p.projector.Load(x.Column(0), cols, x.Data, 1, x.Stride)
	data, rowStride, colStride := s.y.Raw()
	p.projector.Project(data[first*rowStride:], rowStride, colStride, s.shift, p.sums, p.across, p.present)
	var wanted asm.RowSet
	for i, root := range x.Column(0) {
		if root > 0 || !s.x.SkipMissing {
			wanted[i/64] |= 1 << (i % 64)
		}
	}
	for k := range p.present {
		for i, word := range &p.present[k] {
			if wanted[i]&^word != 0 {
				*p.squares(k) = math.NaN()
			}
		}
	}
}

// multiply does the same for any X and any trials, and for responses lo to hi−1.
func (s *panel) multiply(p *products, first, lo, hi int, dropsRows bool) {
	x, y, cols, need := &p.x, &p.y, s.model.designCols, needsGradient
	if s.trials != nil {
		need = slices.Max(s.needs[lo:hi])
		if need == needsNothing {
			return
		}
	}
	data, rowStride, colStride := s.y.Raw()
	y.Resize(x.Rows, scratch.Padded(hi-lo))
	asm.Pack(x.Rows, hi-lo, y.Data, y.Stride, data[first*rowStride+lo*colStride:], rowStride, colStride, s.shift[lo:])
	if rowStride == 1 && hi < len(s.needs) {
		y.Ahead = asm.Runs(data[first+hi*colStride:], colStride, hi-lo)
	}
	for k := 0; k < hi-lo && (dropsRows || s.x.Weights != nil); k++ {
		if dropsRows && s.x.refuses(y.Column(k)) {
			*p.squares(lo + k) = math.NaN()
		}
		asm.Weigh(y.Column(k), x.Column(0))
	}
	if s.trials != nil {
		asm.Product(x.Padded(), hi-lo, cols, -1, x.Data, x.Stride, s.trials[lo*cols:], cols, y.Data, y.Stride)
	}
	for k := range hi - lo {
		if k%asm.Lanes == 0 && need == needsGradient {
			asm.Cross(x.Padded(), cols, x.Data, y.Data[k*y.Stride:], x.Stride, p.sums[p.down+lo+k:], p.down, &y.Ahead)
		}
		column := y.Data[k*y.Stride:][:y.Padded()]
		*p.squares(lo + k) += asm.Dot(column, column)
	}
}
