package infer

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A batch is a matrix of new rows, with the solution laid out for the kernels. Its
// columns are those of x or, for a polynomial, the powers of t.
//
// Columns far from 0, such as timestamps, would cancel against the intercept. So
// each row is taken as a step from an origin near the rows, whose own value and
// coordinates are found once, in doubled precision.
type batch struct {
	*Solution
	x *mat.Dense

	origin      []float64    // an element for each column
	originTerms []wide.Float // as in a point
	originValue float64
	slopes      []float64 // the scaled change in the value for a unit step in each column
	noise       float64   // the scaled σ of an observation of the mean weight, or 0

	combinations factors
	coordinates  func() *coordinateMap // made on demand, since values need none
}

// worthBlocks reports whether so many rows repay the making of a batch.
// Located says that they need their coordinates.
func (s *Solution) worthBlocks(rows int, located bool) bool {
	return len(s.place) > s.Coefficient(0) && (rows >= 32 || located && rows >= asm.Lanes && rows*s.rank() >= 128)
}

const tallestBlock = 8192

// blockHeight is a multiple of the rows that a matrix kernel takes at a time.
func (s *Solution) blockHeight(x *mat.Dense, located bool) int {
	const unit = 32
	width := len(s.place)
	height := 1 << 17 / width
	if _, rowStride, _ := x.Raw(); rowStride == 1 { // columns come faster in long runs
		height *= 16
	}
	if located || width > s.rank() || s.polynomial { // a tile must stay in the cache
		height = min(max(2*unit, 6144/width), 256, height)
	}
	return min(max(height/unit, 1)*unit, tallestBlock)
}

// eachBlock cuts x by its shape alone, and reports whether it holds an infinity.
func (s *Solution) eachBlock(x *mat.Dense, located bool, threads parallel.Limit, visit func(b *block)) bool {
	rows, _ := x.Dims()
	width, height := len(s.place), s.blockHeight(x, located)
	flops := 16 + width - s.rank() // for each element
	if located {
		flops += 16 + s.rank()
	}
	batch, blocks := s.newBatch(x), parallel.Chunks(rows, height, asm.PanelRows)
	tasks := parallel.Chunks(blocks.Parts, max(1<<16/width/height, 1), 1)
	var infinite atomic.Bool
	parallel.For(tasks.Parts, threads.Workers(float64(flops)*float64(rows)*float64(width)), func(task int) {
		b := batch.block()
		defer b.release()
		for i, end := tasks.Part(task); i < end; i++ {
			b.moveTo(blocks.Part(i))
			visit(b)
		}
		if b.infinite {
			infinite.Store(true)
		}
	})
	return infinite.Load()
}

func (s *Solution) newBatch(x *mat.Dense) *batch {
	first := s.Coefficient(0)
	b := &batch{Solution: s, x: x, origin: make([]float64, len(s.place)-first), originTerms: make([]wide.Float, len(s.place))}
	if s.intercept {
		b.originTerms[0].Hi = 1
	}
	for j := 0; j < len(b.origin) && !s.polynomial; j++ {
		b.origin[j] = offset(x, j)
		b.originTerms[s.place[first+j]].Hi = fold.Ldexp(b.origin[j], -s.units[first+j])
	}
	b.slopes = make([]float64, len(b.origin))
	for j, i := range s.place[first:] {
		if unit := s.units[first+j]; i < s.rank() {
			if b.slopes[j] = fold.Ldexp(s.coef[i].Hi, -unit); fold.Ldexp(b.slopes[j], unit) != s.coef[i].Hi {
				b.slopes[j] = math.NaN() // out of range, so every row is in doubt
			}
		}
	}
	b.originValue = wideDot(s.coef, b.originTerms).Hi
	total := math.Exp(s.sample[0] - float64(s.weightUnit)*math.Ln2) // the root of the sum of the weights
	if noise := s.covariance.sigma * math.Sqrt(float64(s.covariance.df)) / total; noise < math.MaxFloat64 {
		b.noise = noise
	}
	b.combinations = newFactors(s.relations.combinations, s.rank())
	b.coordinates = sync.OnceValue(b.newCoordinateMap)
	return b
}

// offset returns a value of column j if a sample shows that to be far from 0, or else 0.
func offset(x *mat.Dense, j int) float64 {
	rows, _ := x.Dims()
	var sample [asm.Lanes]float64
	for k := range sample {
		sample[k] = x.At(k*((rows-1)/(len(sample)-1)), j)
	}
	if lo, hi := asm.Extremes(sample[:]); math.Abs(hi-lo) < math.Abs(lo)/2 {
		return lo
	}
	return 0
}
