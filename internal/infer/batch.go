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

// A coordinateMap takes the steps from the origin to their coordinates.
type coordinateMap struct {
	inverse, correction, meat, lone factors

	origin []float64 // its coordinates
	reach  []float64 // the length of those of a unit step in each column
}

// worthBlocks reports whether so many rows repay the making of a batch.
// Located says that they need their coordinates.
func (s *Solution) worthBlocks(rows int, located bool) bool {
	return len(s.place) > s.Coefficient(0) && (rows >= 32 || located && rows >= asm.Lanes && rows*s.rank() >= 128)
}

// eachBlock cuts x by its shape alone, and reports whether it holds an infinity.
func (s *Solution) eachBlock(x *mat.Dense, located bool, threads parallel.Limit, visit func(b *block)) bool {
	const unit, blocksInTask = asm.PanelRows, 8
	rows, _ := x.Dims()
	width := len(s.place)
	height, flops := min(4096, 1<<20/width), 16      // flops for each element
	if located || width > s.rank() || s.polynomial { // a tile must stay in the cache
		height, flops = min(max(64, 2048/width), 256, height), 32+width-s.rank()
	}
	if located {
		flops += s.rank()
	}
	batch, blocks := s.newBatch(x), parallel.Chunks(rows, max(height/(2*unit)*2, 1)*unit, unit)
	tasks := parallel.Chunks(blocks.Parts, blocksInTask, 1)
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
	b.originValue = wideDot(s.coef, b.originTerms).Hi
	b.slopes = s.perColumn(func(i int) float64 { return s.coef[i].Hi })
	ones := math.Exp(s.sample[0] - float64(s.weightUnit)*math.Ln2)
	if noise := s.covariance.sigma * math.Sqrt(float64(s.covariance.df)) / ones; noise < math.MaxFloat64 {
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

// perColumn turns a factor for each kept term into one for each column as it lies. A
// factor that leaves the range of a float64 is NaN, which sends every row to a point.
func (s *Solution) perColumn(factor func(i int) float64) []float64 {
	first := s.Coefficient(0)
	factors := make([]float64, len(s.place)-first)
	for j, i := range s.place[first:] {
		if unit := s.units[first+j]; i < s.rank() {
			if factors[j] = fold.Ldexp(factor(i), -unit); fold.Ldexp(factors[j], unit) != factor(i) {
				factors[j] = math.NaN()
			}
		}
	}
	return factors
}

func (b *batch) newCoordinateMap() *coordinateMap {
	rank, c := b.rank(), &b.covariance
	inverse, squares, origin := make([]float64, rank*rank), make([]float64, rank), make([]float64, rank)
	for k := range rank {
		origin[k] = wideDot(b.column(k), b.originTerms).Hi
		for i, v := range b.column(k) {
			inverse[k*rank+i] = v.Hi
			squares[i] += v.Hi * v.Hi
		}
	}
	return &coordinateMap{
		newFactors(inverse, rank), newFactors(b.correction, rank), newFactors(c.meat, rank), newFactors(c.lone, rank),
		origin, b.perColumn(func(i int) float64 { return math.Sqrt(squares[i]) }),
	}
}

// factors are vectors, end to end, that multiply the rows of a tile. They go to the
// kernel a few at a time, less the zeros at both ends, so a triangle takes half the work.
type factors struct {
	data          []float64
	count, length int
	spans         [][2]int // of each group
}

const groupSize = 6

func newFactors(data []float64, length int) factors {
	f := factors{data: data, count: len(data) / max(length, 1), length: length}
	for k := range f.count {
		vector, lo, hi := data[k*length:][:length], 0, length
		for hi > 0 && vector[hi-1] == 0 {
			hi--
		}
		for lo < hi && vector[lo] == 0 {
			lo++
		}
		if k%groupSize == 0 {
			f.spans = append(f.spans, [2]int{lo, hi})
		}
		span := &f.spans[k/groupSize]
		span[0], span[1] = min(span[0], lo), max(span[1], hi)
	}
	return f
}

// multiply adds alpha times the products of the rows of src with the vectors to the columns
// of dst, which has the stride of src.
func (f *factors) multiply(dst []float64, alpha float64, src *fold.Tile) {
	for group, span := range f.spans {
		k, lo, hi := group*groupSize, span[0], span[1]
		asm.Product(src.Padded(), min(groupSize, f.count-k), hi-lo, alpha, src.Data[lo*src.Stride:], src.Stride,
			f.data[k*f.length+lo:], f.length, dst[k*src.Stride:], src.Stride)
	}
}

// addSquares adds to the element of squares for each row of src, padding included, the sum
// of squares of its products with the vectors. Each starts at an element of start, or at 0.
func (f *factors) addSquares(squares []float64, src *fold.Tile, start []float64) {
	var room [groupSize]float64
	for group, span := range f.spans {
		k, lo, hi := group*groupSize, span[0], span[1]
		starts := room[:min(groupSize, f.count-k)]
		if start != nil {
			starts = start[k:][:len(starts)]
		}
		asm.ProductSquares(hi-lo, src.Data[lo*src.Stride:], src.Stride, f.data[k*f.length+lo:], f.length, starts, squares)
	}
}
