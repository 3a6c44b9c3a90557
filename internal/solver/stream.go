package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// A Stream reduces rows as they come. Its partial reductions merge like the
// digits of a binary counter, so that rounding errors and memory both grow with
// the logarithm of the rows.
type Stream struct {
	Cols int // of X

	levels []*Totals // level k is nil or stands for 2^k batches

	// Rows too few to be worth a fold wait here, checked already.
	x, y, w []float64
	waiting int
}

// Totals are a reduction and what the likelihood needs of its weights.
type Totals struct {
	Reduction
	Weighted   bool    // some weight is not 1
	LogWeights float64 // Σ ln w
}

var idleTotals scratch.Pool[Totals]

func (t *Totals) reduce(p *Problem) error {
	if err := t.Reduce(p); err != nil {
		return err
	}
	t.Weighted, t.LogWeights = p.Weights != nil, SumOfLogs(p.Weights)
	return nil
}

func (t *Totals) merge(other *Totals, threads parallel.Limit) {
	t.Merge(&other.Reduction, threads)
	t.Weighted, t.LogWeights = t.Weighted || other.Weighted, t.LogWeights+other.LogWeights
}

// N returns the number of observations.
func (s *Stream) N() int64 {
	n := int64(s.waiting)
	for _, level := range s.levels {
		if level != nil {
			n += level.N
		}
	}
	return n
}

// Add takes all of p's rows or, after an error, none.
func (s *Stream) Add(p *Problem) error {
	const worthAFold = 256
	rows, _ := p.Dims()
	if rows >= worthAFold {
		batch := idleTotals.Get()
		if err := batch.reduce(p); err != nil {
			return err
		}
		s.Push(batch, p.Threads)
		return nil
	}
	s.reserve(rows)
	x, y := s.x[s.waiting*s.Cols:][:rows*s.Cols], s.y[s.waiting:][:rows]
	mat.NewDense(rows, s.Cols, x).Copy(&p.X)
	mat.NewDense(rows, 1, y).Copy(&p.Y)
	if _, valid := heaviest(p.Weights); !valid || !fold.Finite(x) || !fold.Finite(y) || !fold.Finite(p.Weights) {
		return p.FirstBadValue()
	}
	if p.Weights == nil {
		s.waiting += copy(s.w[s.waiting:], ones[:rows])
	}
	for i, w := range p.Weights { // moves the rows up over those of weight 0
		s.AddRow(x[i*s.Cols:][:s.Cols], y[i], w)
	}
	return nil
}

// AddRow takes a row of Cols values, unless one is not finite or w is negative.
func (s *Stream) AddRow(x []float64, y, w float64) (valid bool) {
	if s.waiting == len(s.y) {
		s.reserve(1)
	}
	row, check := s.x[s.waiting*s.Cols:][:len(x)], (y-y)+(w-w)
	for j, v := range x {
		row[j] = v
		check += v - v
	}
	if check != 0 || w < 0 {
		return false
	}
	if w > 0 {
		s.y[s.waiting], s.w[s.waiting] = y, w
		s.waiting++
	}
	return true
}

// reserve makes room for a few more rows to wait.
func (s *Stream) reserve(rows int) {
	capacity := max(min(1<<15/(s.Cols+1), 2048), 512)
	if s.waiting+rows > capacity {
		batch := idleTotals.Get()
		s.reduceWaiting(batch, 0)
		s.Push(batch, 0)
		s.waiting = 0
	}
	if s.waiting+rows > len(s.y) { // by degrees, as a program may keep thousands of short streams
		size := min(2*(s.waiting+rows), capacity)
		grow := func(v []float64, n int) []float64 { return append(make([]float64, 0, n), v...)[:n] }
		s.x, s.y, s.w = grow(s.x, size*s.Cols), grow(s.y, size), grow(s.w, size)
	}
}

func (s *Stream) reduceWaiting(into *Totals, threads parallel.Limit) {
	n := s.waiting
	p := Problem{X: *mat.NewDense(n, s.Cols, s.x[:n*s.Cols]), Y: *mat.NewDenseColMajor(n, 1, s.y[:n]), Threads: threads}
	if lo, hi := asm.Extremes(s.w[:n]); lo != 1 || hi != 1 {
		p.Weights = s.w[:n]
	}
	if err := into.reduce(&p); err != nil {
		panic(err) // the rows were checked as they came
	}
}

// Push adds a batch, and takes it over.
func (s *Stream) Push(batch *Totals, threads parallel.Limit) {
	for k, level := range s.levels {
		if level == nil {
			s.levels[k] = batch
			return
		}
		level.merge(batch, threads)
		idleTotals.Put(batch)
		batch, s.levels[k] = level, nil
	}
	s.levels = append(s.levels, batch)
}

// Totals returns the totals of all the rows, and changes nothing.
func (s *Stream) Totals(threads parallel.Limit) *Totals {
	all, part := new(Totals), idleTotals.Get()
	defer idleTotals.Put(part)
	all.Reset(s.Cols + 2)
	if s.waiting > 0 {
		s.reduceWaiting(all, threads)
	}
	for _, level := range s.levels {
		if level != nil {
			part.Copy(&level.Reduction)
			part.Weighted, part.LogWeights = level.Weighted, level.LogWeights
			all.merge(part, threads)
		}
	}
	return all
}

// SumOfLogs returns Σ ln x over the positive x, which are finite. It multiplies
// mantissas and adds exponents, and takes one logarithm for a run of them.
func SumOfLogs(x []float64) (sum float64) {
	const mantissa, one, run = 1<<52 - 1, 0x3ff << 52, 512
	for lo := 0; lo < len(x); lo += run {
		product, exponent := 1.0, 0
		for _, v := range x[lo:min(lo+run, len(x))] {
			if v < 0x1p-1022 {
				if v <= 0 {
					continue
				}
				v, exponent = v*0x1p64, exponent-64
			}
			bits := math.Float64bits(v)
			product *= math.Float64frombits(bits&mantissa | one)
			exponent += int(bits>>52) - 0x3ff
		}
		fraction, e := math.Frexp(product)
		sum += math.Log(2*fraction) + float64(exponent+e-1)*math.Ln2
	}
	return sum
}
