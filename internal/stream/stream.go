// Package stream keeps the triangle of rows that come in pieces: it lets that
// grow, merge with others, and be stored.
package stream

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A Stream reduces rows as they come. A partial reduction merges only with
// one of about its own size, as in pairwise summation, so that rounding
// errors and memory both grow with the logarithm of the rows. Merging and
// storing streams keep those levels apart.
type Stream struct {
	cols int // of X

	levels [64/levelBits + 1]*solver.Reduction // level k is nil or has from 32^k observations on
	folded int64                               // their observations

	// Rows too few to be worth a fold wait here, checked already.
	x, y, w []float64
	waiting int
	enough  int // to fold them; set with the first
}

const levelBits = 5

var idleReductions scratch.Pool[solver.Reduction]

// New returns an empty stream for an X of so many columns.
func New(cols int) *Stream { return &Stream{cols: cols} }

// Cols returns the number of columns of X.
func (s *Stream) Cols() int { return s.cols }

// maxRows keeps counts of observations from overflowing. The few single rows
// that fit where others wait are not held to it.
const maxRows = 1 << 61

// worthAFold is the number of rows from which a batch does not wait.
const worthAFold = 256

// N returns the number of observations.
func (s *Stream) N() int64 { return s.folded + int64(s.waiting) }

// Accepts returns an error unless there is room for more rows of that width.
func (s *Stream) Accepts(rows int64, cols int) error {
	switch {
	case cols != s.cols:
		return fmt.Errorf("%w: got %d columns for an accumulator of %d", mat.ErrShape, cols, s.cols)
	case cols > solver.MaxCols:
		return fmt.Errorf("%w: %d columns, and the limit is %d", mat.ErrTooLarge, cols, solver.MaxCols)
	case rows > 0 && s.N()+rows > maxRows:
		return fmt.Errorf("%w: more than 2^61 rows", mat.ErrTooLarge)
	}
	return nil
}

// Add takes all of p's rows or, after an error, none.
func (s *Stream) Add(p *solver.Problem) error {
	rows, _ := p.Dims()
	if rows < worthAFold {
		return s.queue(p, rows)
	}
	return s.fold(p)
}

func (s *Stream) fold(p *solver.Problem) error {
	if s.continueLatest(p) {
		return nil
	}
	batch := idleReductions.Get()
	if err := batch.Reduce(p); err != nil {
		return err
	}
	s.push(batch, p.Threads)
	return nil
}

// continueLatest folds a small batch straight into the latest rows, if it can. A
// merge would add a fifth to its cost.
func (s *Stream) continueLatest(p *solver.Problem) bool {
	const smallBatch, level = 1 << 15, 2 // in elements; and that of 1,024 to 32,767 rows
	rows, cols := p.Dims()
	latest := s.levels[level]
	if latest == nil || rows > smallBatch/cols || !latest.Continue(p) {
		return false
	}
	s.folded += int64(rows) - latest.N
	s.levels[level] = nil
	s.push(latest, p.Threads) // which may have outgrown its level
	return true
}

// queue puts p's rows among those that wait.
func (s *Stream) queue(p *solver.Problem, rows int) error {
	s.reserve(rows)
	x, y := s.x[s.waiting*s.cols:][:rows*s.cols], s.y[s.waiting:][:rows]
	copyByRows(x, &p.X)
	copyByRows(y, &p.Y)
	if !solver.ValidWeights(p.Weights) || !fold.Finite(x) || !fold.Finite(y) || !fold.Finite(p.Weights) {
		return p.FirstBadValue()
	}
	for i := 0; p.Weights == nil && i < rows; i++ {
		s.w[s.waiting] = 1
		s.waiting++
	}
	for i, w := range p.Weights {
		if p.Usable(i) { // moves the rows up over those of weight 0
			copy(s.x[s.waiting*s.cols:], x[i*s.cols:][:s.cols])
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
	if len(x) != s.cols || n == len(s.y) {
		return s.addRowAsBatch(x, y, w)
	}
	const run, lead = 8, 48                        // rows
	if n%run == 0 && cap(x) >= (lead+run)*len(x) { // x is likely one row of many
		asm.Prefetch(x[lead*len(x) : (lead+run)*len(x)])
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
	row := solver.Problem{X: *mat.NewDense(1, len(x), x), Y: *mat.NewDense(1, 1, []float64{y}), Weights: []float64{w}, Threads: 1}
	return s.queue(&row, 1)
}

// reserve makes room for a few more rows to wait. It does so by degrees, as a
// program may keep thousands of short streams.
func (s *Stream) reserve(rows int) {
	if s.waiting+rows <= len(s.y) {
		return
	}
	s.enough = max(min(1<<15/(s.cols+2), 2048), 512)
	size := min(4*s.waiting+rows, s.enough+worthAFold)
	grow := func(v []float64, n int) []float64 { return append(make([]float64, 0, n), v...)[:n] }
	s.x, s.y, s.w = grow(s.x, size*s.cols), grow(s.y, size), grow(s.w, size)
}

// flush folds the rows that wait.
func (s *Stream) flush(threads parallel.Limit) {
	p := s.waitingRows(threads)
	mustBeValid(s.fold(&p))
	s.waiting = 0
}

func (s *Stream) waitingRows(threads parallel.Limit) solver.Problem {
	n := s.waiting
	p := solver.Problem{X: *mat.NewDense(n, s.cols, s.x[:n*s.cols]), Y: *mat.NewDenseColMajor(n, 1, s.y[:n]), Threads: threads}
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

// push adds a part, and takes it over.
func (s *Stream) push(part *solver.Reduction, threads parallel.Limit) {
	s.folded += part.N
	for part.N > 0 {
		k := (bits.Len64(uint64(part.N)) - 1) / levelBits
		level := s.levels[k]
		if level == nil {
			s.levels[k] = part
			return
		}
		level.Merge(part, threads)
		idleReductions.Put(part)
		part, s.levels[k] = level, nil
	}
}

// Merge adds the rows of other, level by level, and only reads it.
func (s *Stream) Merge(other *Stream, threads parallel.Limit) {
	var parts []*solver.Reduction // all of them first, in case other is s
	if other.waiting > 0 {
		p := other.waitingRows(threads)
		parts = append(parts, new(solver.Reduction))
		mustBeValid(parts[0].Reduce(&p))
	}
	for _, level := range other.levels {
		if level != nil {
			part := new(solver.Reduction)
			part.Copy(level)
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		s.push(part, threads)
	}
}

// parts returns copies of the levels, smallest first, with no rows left waiting.
func (s *Stream) parts(threads parallel.Limit) []*solver.Reduction {
	settled := Stream{cols: s.cols}
	settled.Merge(s, threads)
	return slices.DeleteFunc(settled.levels[:], func(level *solver.Reduction) bool { return level == nil })
}

// ErrEmpty is the failure to fit a stream that has no observations.
var ErrEmpty = fmt.Errorf("%w: the accumulator is empty", mat.ErrTooFewRows)

// Reduction returns that of all the rows, or nil if there are none. It changes nothing.
func (s *Stream) Reduction(threads parallel.Limit) *solver.Reduction {
	if s.N() == 0 {
		return nil
	}
	parts := s.parts(threads)
	for _, part := range parts[1:] {
		parts[0].Merge(part, threads)
	}
	return parts[0]
}
