package solver

import (
	"fmt"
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
	folded int64     // their observations

	// Rows too few to be worth a fold wait here, checked already.
	x, y, w []float64
	waiting int
	enough  int // to fold them; set with the first
}

// MaxRows keeps counts of observations from overflowing. The few single rows
// that fit where others wait are not held to it.
const MaxRows = 1 << 61

// worthAFold is the number of rows from which a batch does not wait.
const worthAFold = 256

// Totals are a reduction and what the likelihood needs of its weights.
type Totals struct {
	Reduction
	Weighted   bool    // some observation's weight is not 1
	LogWeights float64 // Σ ln w
}

var idleTotals scratch.Pool[Totals]

func (t *Totals) reduce(p *Problem) error {
	if err := t.Reduce(p); err != nil {
		return err
	}
	_, largest := asm.Extremes(p.Weights)
	t.LogWeights = SumOfLogs(p.Weights)
	t.Weighted = t.LogWeights != 0 || largest > 1
	return nil
}

func (t *Totals) merge(other *Totals, threads parallel.Limit) {
	t.Merge(&other.Reduction, threads)
	t.Weighted, t.LogWeights = t.Weighted || other.Weighted, t.LogWeights+other.LogWeights
}

// N returns the number of observations.
func (s *Stream) N() int64 { return s.folded + int64(s.waiting) }

// Accepts returns an error unless there is room for more rows of that width.
func (s *Stream) Accepts(rows int64, cols int) error {
	switch {
	case cols != s.Cols:
		return fmt.Errorf("%w: got %d columns for an accumulator of %d", mat.ErrShape, cols, s.Cols)
	case cols > MaxCols:
		return fmt.Errorf("%w: %d columns, and the limit is %d", mat.ErrTooLarge, cols, MaxCols)
	case rows > 0 && s.N()+rows > MaxRows:
		return fmt.Errorf("%w: more than 2^61 rows", mat.ErrTooLarge)
	}
	return nil
}

// Add takes all of p's rows or, after an error, none.
func (s *Stream) Add(p *Problem) error {
	rows, _ := p.Dims()
	if rows < worthAFold {
		return s.queue(p, rows)
	}
	return s.fold(p)
}

func (s *Stream) fold(p *Problem) error {
	if s.continueLatest(p) {
		return nil
	}
	batch := idleTotals.Get()
	if err := batch.reduce(p); err != nil {
		return err
	}
	s.Push(batch, p.Threads)
	return nil
}

// continueLatest folds a small batch straight into the one before, if it can. A
// merge would add a fifth to its cost.
func (s *Stream) continueLatest(p *Problem) bool {
	const smallBatch, longestChain = 1 << 15, 1 << 14 // elements and rows
	rows, cols := p.Dims()
	if len(s.levels) == 0 || p.Weights != nil || rows > smallBatch/cols {
		return false
	}
	latest := s.levels[0]
	if latest == nil || latest.Weighted || latest.N < worthAFold || latest.N > longestChain {
		return false
	}
	src := newReader(p, latest.Shift, 0)
	defer src.release()
	if !latest.Continue(src) {
		return false
	}
	s.folded += int64(rows)
	return true
}

// queue puts p's rows among those that wait.
func (s *Stream) queue(p *Problem, rows int) error {
	s.reserve(rows)
	x, y := s.x[s.waiting*s.Cols:][:rows*s.Cols], s.y[s.waiting:][:rows]
	copyByRows(x, &p.X)
	copyByRows(y, &p.Y)
	if _, valid := heaviest(p.Weights); !valid || !fold.Finite(x) || !fold.Finite(y) || !fold.Finite(p.Weights) {
		return p.FirstBadValue()
	}
	if p.Weights == nil {
		s.waiting += copy(s.w[s.waiting:], ones[:rows])
	}
	for i, w := range p.Weights {
		if w > 0 { // moves the rows up over those of weight 0
			copy(s.x[s.waiting*s.Cols:], x[i*s.Cols:][:s.Cols])
			s.y[s.waiting], s.w[s.waiting] = y[i], w
			s.waiting++
		}
	}
	if s.waiting >= s.enough {
		s.flush(p.Threads)
	}
	return nil
}

func copyByRows(dst []float64, a *mat.Dense) {
	rows, cols := a.Dims()
	if data, rowStride, _ := a.Raw(); rowStride == cols && len(data) == len(dst) {
		copy(dst, data)
		return
	}
	mat.NewDense(rows, cols, dst).Copy(a)
}

// AddRow takes one row, unless it returns an error.
func (s *Stream) AddRow(x []float64, y, w float64) error {
	n := s.waiting
	if len(x) != s.Cols || n == len(s.y) {
		return s.addRowAsBatch(x, y, w)
	}
	// A finite sum has finite terms, and takes less time than a test of each.
	sum, row, j := y+w, s.x[n*len(x):][:len(x)], 0
	for ; j+4 <= len(x); j += 4 {
		from, to := x[j:j+4:j+4], row[j:j+4:j+4]
		a, b, c, d := from[0], from[1], from[2], from[3]
		to[0], to[1], to[2], to[3] = a, b, c, d
		sum += (a + b) + (c + d)
	}
	for ; j < len(x); j++ {
		row[j] = x[j]
		sum += x[j]
	}
	if !(sum-sum == 0 && w > 0) {
		return s.addRowAsBatch(x, y, w)
	}
	s.y[n], s.w[n], s.waiting = y, w, n+1
	if s.waiting >= s.enough {
		s.flush(1)
	}
	return nil
}

// addRowAsBatch deals with whatever is unusual about a row.
func (s *Stream) addRowAsBatch(x []float64, y, w float64) error {
	if err := s.Accepts(1, len(x)); err != nil {
		return err
	}
	row := Problem{X: *mat.NewDense(1, len(x), x), Y: *mat.NewDense(1, 1, []float64{y}), Weights: []float64{w}, Threads: 1}
	return s.queue(&row, 1)
}

// reserve makes room for a few more rows to wait. It does so by degrees, as a
// program may keep thousands of short streams.
func (s *Stream) reserve(rows int) {
	if s.waiting+rows <= len(s.y) {
		return
	}
	s.enough = max(min(1<<15/(s.Cols+2), 2048), 512)
	size := min(4*s.waiting+rows, s.enough+worthAFold)
	grow := func(v []float64, n int) []float64 { return append(make([]float64, 0, n), v...)[:n] }
	s.x, s.y, s.w = grow(s.x, size*s.Cols), grow(s.y, size), grow(s.w, size)
}

// flush folds the rows that wait.
func (s *Stream) flush(threads parallel.Limit) {
	p := s.waitingRows(threads)
	mustBeValid(s.fold(&p))
	s.waiting = 0
}

func (s *Stream) waitingRows(threads parallel.Limit) Problem {
	n := s.waiting
	p := Problem{X: *mat.NewDense(n, s.Cols, s.x[:n*s.Cols]), Y: *mat.NewDenseColMajor(n, 1, s.y[:n]), Threads: threads}
	if lo, hi := asm.Extremes(s.w[:n]); lo != 1 || hi != 1 {
		p.Weights = s.w[:n]
	}
	return p
}

func mustBeValid(err error) {
	if err != nil {
		panic(err) // the rows were checked as they came
	}
}

// Push adds a batch, and takes it over.
func (s *Stream) Push(batch *Totals, threads parallel.Limit) {
	s.folded += batch.N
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
		p := s.waitingRows(threads)
		mustBeValid(all.reduce(&p))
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
