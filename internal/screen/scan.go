package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// A method decides columns from sums over their rows.
type method interface {
	// shape returns how many sums a column has, and about how many flops an element costs.
	shape() (sums, flops int)
	// add takes the sums of a block, into zeros.
	add(sums []float64, b block)
	decide(column int, sums []float64, shift float64) Result
}

// A block is some rows of a strip of X, with a shift for each of its columns.
type block struct {
	strip             *mat.Dense
	top, bottom, left int
	shift             []float64
}

// sampleRows are enough to find a shift for all but the emptiest columns.
const sampleRows = 64

// scan is the one pass. Its strips of columns and leaves of rows depend on the
// shape alone.
func (s *job) scan(m method) {
	const stripCols, pValueFlops = 512, 2000
	rows, cols := s.X.Dims()
	if cols == 0 {
		return
	}
	count, flops := m.shape()
	strips := parallel.Chunks(cols, stripCols, asm.Lanes)
	leaves := parallel.Chunks(rows, tileRows*min(max(256/cols, 1), 8), asm.SetRows)
	workers := s.Threads.Workers(float64(cols) * (float64(flops)*float64(rows) + pValueFlops))
	gappy.EachStrip(strips, leaves, workers, func(strip gappy.Strip) {
		x, shift := s.X.Slice(0, rows, strip.Left, strip.Right), make([]float64, strip.Right-strip.Left)
		solver.ChooseShifts(shift, x, s.sample)
		strip.Sum(count*len(shift), func(sums []float64, top, bottom int) {
			m.add(sums, block{x, top, bottom, strip.Left, shift})
		}, func(sums []float64) {
			shares := parallel.Split{N: len(shift), Parts: strip.Workers, Unit: 1}
			parallel.For(shares.Parts, shares.Parts, func(share int) {
				for k, end := shares.Part(share); k < end; k++ {
					if j := strip.Left + k; s.results[j].Verdict == undecided && s.terms[j] == nil {
						s.results[j] = m.decide(j, sums[k*count:][:count], shift[k])
					}
				}
			})
		})
	})
}

// Sums decide a column only within these bounds, all of which are on squares.
const (
	mostLoss = 1 << 10 // terms over what is left when they cancel: 12 digits survive
	margin   = 16 * 16 // by which a remainder must clear a verdict's threshold
)

// The thresholds of the rank rule and of the perfect-fit rule, for a bulk of 1.
var (
	unitRelation = verdict.Relate(&verdict.Norms{Data: 1}, 0)
	rankFloor    = margin * square(verdict.RankTolerance)
	fitFloor     = margin * square(unitRelation.Floor(true))
)

// survives reports whether rest, which is what cancellation has left of terms,
// has kept its digits and is clear of the floor. Inf and NaN fail.
func survives(rest, terms, floor float64) bool {
	return rest > terms/mostLoss && rest > floor+gappy.LeastSum && rest < math.MaxFloat64
}

func square(x float64) float64 { return x * x }
