package infer

import (
	"math"
	"slices"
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

	// Values alone are found from x where it lies, unless it needs scaling or has many
	// relations to obey. Otherwise the steps are copied to a tile first.
	tiled bool

	origin      []float64    // an element for each column
	originTerms []wide.Float // as in a point
	originValue float64
	slopes      []float64 // the coefficients of the columns, of x or of the tile, less the intercept
	zeros       []float64 // one for each term
	noise       float64   // the scaled σ of an observation of the mean weight, or 0

	combinations factors               // of the relations, for a tile
	misses       []float64             // or else, end to end, what multiplies x to give the miss of each
	coordinates  func() *coordinateMap // made on demand, since values need none
}

// worthBlocks reports whether so many rows repay the making of a batch.
// Located says that they need their coordinates.
func (s *Solution) worthBlocks(rows int, located bool) bool {
	return len(s.place) > s.Coefficient(0) && (rows >= 32 || located && rows >= asm.Lanes && rows*s.rank() >= 128)
}

const tallestBlock = 8192

// blockHeight is a multiple of the rows that a matrix kernel takes at a time.
func (b *batch) blockHeight() int {
	const unit = 32
	width := len(b.place)
	// A second reading, for gaps or relations, should come from the cache.
	height := 1 << 15 / width
	if _, rowStride, _ := b.x.Raw(); rowStride == 1 && b.rank() == width { // columns come faster in long runs
		height *= 64
	}
	if b.tiled || b.polynomial {
		height = 3072 / width
	}
	return min(max(height/unit, 2)*unit, tallestBlock)
}

// eachBlock cuts x by its shape alone, and reports whether it holds an infinity.
func (s *Solution) eachBlock(x *mat.Dense, located bool, threads parallel.Limit, visit func(b *block)) bool {
	rows, _ := x.Dims()
	batch := s.newBatch(x, located)
	width, height := len(s.place), batch.blockHeight()
	flops := 16 + width - s.rank() // for each element
	if located {
		flops += 16 + s.rank()
	}
	blocks := parallel.Chunks(rows, height, asm.PanelRows)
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

func (s *Solution) newBatch(x *mat.Dense, located bool) *batch {
	first, width := s.Coefficient(0), len(s.place)
	numbers := make([]float64, 3*width)
	b := &batch{
		Solution: s, x: x, origin: numbers[first:width], slopes: numbers[width+first : 2*width], zeros: numbers[2*width:],
		originTerms: make([]wide.Float, width),
		tiled:       located || width-s.rank() > 3 || slices.ContainsFunc(s.units, func(unit int) bool { return unit != 0 }),
	}
	if s.intercept {
		b.originTerms[0].Hi = 1
	}
	for j := 0; j < len(b.origin) && !s.polynomial; j++ {
		b.origin[j] = offset(x, j)
		b.originTerms[s.place[first+j]].Hi = fold.Ldexp(b.origin[j], -s.units[first+j])
	}
	for j, i := range s.place[first:] {
		if b.tiled {
			j = i - first
		}
		if i < s.rank() {
			b.slopes[j] = s.coef[i].Hi
		}
	}
	b.originValue = wideDot(s.coef, b.originTerms).Hi
	total := math.Exp(s.fingerprint[0] - float64(s.weightUnit)*math.Ln2) // the root of the sum of the weights
	if noise := s.covariance.sigma * math.Sqrt(float64(s.covariance.df)) / total; noise < math.MaxFloat64 {
		b.noise = noise
	}
	if b.tiled {
		b.combinations = newFactors(s.relations.combinations, s.rank())
	} else {
		b.misses = s.relationsByColumn()
	}
	b.coordinates = sync.OnceValue(b.newCoordinateMap)
	return b
}

// relationsByColumn returns the factors of the columns of x in the miss of each relation.
func (s *Solution) relationsByColumn() (factors []float64) {
	rank := s.rank()
	for k := range s.relations.tolerance {
		for _, i := range s.place[s.Coefficient(0):] {
			factor := 0.0
			if i < rank {
				factor = -s.relations.combinations[k*rank+i]
			} else if i == rank+k {
				factor = 1
			}
			factors = append(factors, factor)
		}
	}
	return factors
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
