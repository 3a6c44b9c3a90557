// Package screen regresses one response on each column of a matrix in turn,
// over the rows that each column has.
//
// One pass takes masked sums of every column, less a typical value of its own.
// Sums of squares can cancel, overflow and underflow, so they decide only the
// columns for which a check shows that they have not. Each of the others is
// read again and fitted by package solver, which also has the last word on what
// is constant, collinear or perfect.
package screen

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
)

// A Verdict says which figures a column has.
type Verdict uint8

// The verdicts. Those after Perfect come with no figure but N.
const (
	undecided Verdict = iota // by the sums
	Tested
	Perfect // P is 0
	Given
	TooFewRows
	Constant
	Collinear    // with the given columns
	FlatResponse // the constant and the given columns leave nothing of y
)

// A Result describes the model of a constant, the given columns and one more.
type Result struct {
	N                       int64
	R2, Slope, Intercept, P float64
	Verdict                 Verdict
	Refitted                bool // the column was read a second time
}

// fewestRows leaves a line one degree of freedom.
const fewestRows = 3

func untested(n int64, why Verdict) Result {
	nan := math.NaN()
	return Result{N: n, R2: nan, Slope: nan, Intercept: nan, P: nan, Verdict: why}
}

// tested takes the sum of squares that the column explains and that which it
// leaves, so that neither end of R² needs a subtraction.
func tested(n, df int64, explained, rss, slope, intercept float64) Result {
	t := math.Sqrt(explained / rss * float64(df))
	return Result{N: n, R2: explained / (explained + rss), Slope: slope, Intercept: intercept, P: 2 * dist.TTail(t, float64(df)), Verdict: Tested}
}

// A job is one call of Run.
type job struct {
	*solver.Problem
	y       []float64
	given   []int
	probes  []int // observations from which to take shifts
	results []Result
}

// Run screens the columns of data, whose one response is y. The given columns
// are valid and distinct.
func Run(data *solver.Problem, y []float64, given []int) ([]Result, error) {
	_, cols := data.X.Dims()
	s := &job{Problem: data, y: y, given: given, results: make([]Result, cols)}
	m := s.method()
	if m == nil {
		return nil, data.FirstBadValue()
	}
	s.scan(m)
	if !s.refitUndecided() {
		return nil, data.FirstBadValue()
	}
	return s.results, nil
}

// A method decides columns from sums over their rows.
type method interface {
	// shape returns how many sums a column has, and how many columns to take at a time.
	shape() (sums, width int)
	// add takes the sums of a block, into zeros.
	add(sums []float64, b block)
	// decide may spoil the sums.
	decide(sums []float64, shift float64) Result
}

// A block is part of X, with a shift for each of its columns.
type block struct {
	top, bottom, left int
	shift             []float64
}

// method returns nil if it meets a bad value.
func (s *job) method() method {
	if len(s.given) == 0 {
		return s.newSimple()
	}
	return s.newPartial()
}

var idleSums scratch.Pool[[]float64]

// scan is the one pass. Its strips of columns and leaves of rows depend on the
// shape alone.
func (s *job) scan(m method) {
	rows, cols := s.X.Dims()
	count, width := m.shape()
	if count == 0 || cols == 0 {
		return
	}
	strips := parallel.Chunks(cols, width, asm.Lanes)
	leaves := parallel.Chunks(rows, tileRows*min(max(256/cols, 1), 8), asm.Lanes)
	const pValue = 2000 // flops' worth of time
	outer, inner := s.Threads.Workers(float64(cols)*(2*float64(count)*float64(rows)+pValue)), 1
	if strips.Parts < leaves.Parts {
		outer, inner = inner, outer
	}
	parallel.For(strips.Parts, outer, func(strip int) {
		left, right := strips.Part(strip)
		shift := s.shifts(left, right)
		sums := parallel.Reduce(leaves.Parts, inner, func(leaf int) *[]float64 {
			top, bottom := leaves.Part(leaf)
			sums := idleSums.Get()
			*sums = scratch.Zeros(*sums, count*len(shift))
			m.add(*sums, block{top, bottom, left, shift})
			return sums
		}, func(upper, lower *[]float64) *[]float64 {
			asm.Axpy(1, *lower, *upper)
			idleSums.Put(lower)
			return upper
		})
		for j := range shift {
			if !slices.Contains(s.given, left+j) {
				s.results[left+j] = m.decide((*sums)[j*count:][:count], shift[j])
			}
		}
		idleSums.Put(sums)
	})
}

// Sums decide a column only within these bounds, all of which are on squares.
const (
	mostLoss  = 1 << 10  // terms over what is left when they cancel: 12 digits survive
	leastSum  = 0x1p-600 // underflow has taken nothing that counts from a larger sum
	rankFloor = 1e-24    // of the size of x: ten times the tolerance of the rank test
	fitFloor  = 1e-29    // of the size of y: ten times the rounding in a perfect fit
)

// survives reports whether rest, which is what cancellation has left of terms,
// has kept its digits and is clear of the floor. Inf and NaN fail.
func survives(rest, terms, floor float64) bool {
	return rest > terms/mostLoss && rest > floor+leastSum && rest < math.MaxFloat64
}

func square(x float64) float64 { return x * x }
