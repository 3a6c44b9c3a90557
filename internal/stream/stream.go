// Package stream keeps the triangle of rows that come in pieces: it lets that
// grow, merge with others, and be stored.
package stream

import (
	"fmt"
	"math/bits"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A Stream reduces rows as they come. A partial reduction merges only with
// one of about its own size, as in pairwise summation, so that rounding
// errors and memory both grow with the logarithm of the rows. Merging and
// storing streams keep those levels apart.
//
// A program may keep many streams, so each owns just the memory that it needs:
// what comes from a pool is copied, never kept.
type Stream struct {
	cols int // of X

	levels [7]*level // level k is empty or has from 32^k observations on; the last has no bound
	folded int64     // their observations

	queue // rows too few to be worth a fold
}

const levelBits = 5

var idleReductions scratch.Pool[solver.Reduction]

// New returns an empty stream for an X of so many columns.
func New(cols int) *Stream { return &Stream{cols: cols} }

// Reset empties s and keeps its memory.
func (s *Stream) Reset() {
	for _, level := range s.levels {
		if level != nil {
			level.n = 0
		}
	}
	s.folded, s.waiting = 0, 0
}

// Cols returns the number of columns of X.
func (s *Stream) Cols() int { return s.cols }

// maxRows keeps counts of observations from overflowing. The few single rows
// that fit where others wait are not held to it.
const maxRows = 1 << 61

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
	const worthAFold = 256
	if rows, _ := p.Dims(); rows < min(worthAFold, longestQueue(s.cols)/2) {
		return s.enqueue(p)
	}
	return s.fold(p)
}

// enqueue puts p's rows among those that wait. It folds them once as many again would not fit.
func (s *Stream) enqueue(p *solver.Problem) error {
	rows, _ := p.Dims()
	longest := longestQueue(s.cols)
	if s.waiting+rows > longest { // only after smaller batches
		if err := s.fold(p); err != nil {
			return err
		}
	} else if err := s.queue.add(p, s.cols); err != nil {
		return err
	}
	if s.waiting+rows > longest {
		s.flush(p.Threads)
	}
	return nil
}

// AddRow takes one row, unless it returns an error.
func (s *Stream) AddRow(x []float64, y, w float64) error {
	n := s.waiting
	if len(x) != s.cols || n == len(s.y) {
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
	const run, lead = 8, 48 // rows
	if s.waiting == s.longest {
		s.flush(1)
	} else if len(x) > 4 && n%run == 0 && cap(x) >= (lead+run)*len(x) { // x is likely one row of many
		asm.Prefetch(x[lead*len(x) : (lead+run)*len(x)])
	}
	return nil
}

// addRowAsBatch deals with whatever is unusual about a row.
func (s *Stream) addRowAsBatch(x []float64, y, w float64) error {
	if err := s.Accepts(1, len(x)); err != nil {
		return err
	}
	return s.enqueue(&solver.Problem{X: *mat.NewDense(1, len(x), x), Y: *mat.NewDense(1, 1, []float64{y}), Weights: []float64{w}, Threads: 1})
}

// flush folds the rows that wait.
func (s *Stream) flush(threads parallel.Limit) {
	p := s.problem(s.cols, threads)
	mustBeValid(s.fold(&p))
	s.waiting = 0
}

func mustBeValid(err error) {
	if err != nil {
		panic(err) // the rows were checked as they came
	}
}

func (s *Stream) fold(p *solver.Problem) error {
	work := idleReductions.Get()
	defer idleReductions.Put(work)
	if !s.continueLatest(p, work) {
		if err := work.Reduce(p); err != nil {
			return err
		}
	}
	s.push(work, p.Threads)
	return nil
}

// continueLatest moves the latest rows to work with a small batch folded straight into
// them, if it can. A merge would add a fifth to its cost.
func (s *Stream) continueLatest(p *solver.Problem, work *solver.Reduction) bool {
	const smallBatch, k = 1 << 15, 2 // in elements; and that of 1,024 to 32,767 rows
	rows, cols := p.Dims()
	latest := s.levels[k]
	if latest.empty() || rows > smallBatch/cols {
		return false
	}
	latest.unpack(work, cols)
	if !work.Continue(p) {
		return false
	}
	s.folded, latest.n = s.folded-latest.n, 0
	return true
}

// push adds the rows of a part to the levels, and spoils it.
func (s *Stream) push(part *solver.Reduction, threads parallel.Limit) {
	s.folded += part.N
	for part.N > 0 {
		k := min((bits.Len64(uint64(part.N))-1)/levelBits, len(s.levels)-1)
		if s.levels[k] == nil {
			s.levels[k] = new(level)
		}
		if s.levels[k].empty() {
			s.levels[k].pack(part)
			return
		}
		sum := idleReductions.Get()
		s.levels[k].unpack(sum, part.Cols)
		sum.Merge(part, threads)
		*part, *sum, s.levels[k].n = *sum, *part, 0 // it may have outgrown its level
		idleReductions.Put(sum)
	}
}

// Merge adds the rows of other, level by level, and only reads it.
func (s *Stream) Merge(other *Stream, threads parallel.Limit) {
	for _, part := range other.parts(threads) { // all of them first, in case other is s
		s.push(part, threads)
		idleReductions.Put(part)
	}
}

// parts returns reductions of the rows that wait and of the levels, smallest first.
func (s *Stream) parts(threads parallel.Limit) (parts []*solver.Reduction) {
	if s.waiting > 0 {
		p := s.problem(s.cols, threads)
		parts = append(parts, idleReductions.Get())
		mustBeValid(parts[0].Reduce(&p))
	}
	for _, level := range s.levels {
		if !level.empty() {
			parts = append(parts, idleReductions.Get())
			level.unpack(parts[len(parts)-1], s.cols+2)
		}
	}
	return parts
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
	all := new(solver.Reduction) // the caller may keep it
	all.Copy(parts[0])
	for _, part := range parts {
		idleReductions.Put(part)
	}
	return all
}
