package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A method decides columns from sums over their rows.
type method interface {
	// shape returns how many sums a column has, and about how many flops an element costs.
	shape() (sums, flops int)
	// add takes the sums of a block of X, less its shifts, into zeros.
	add(sums []float64, b gappy.Block)
	decide(column int, sums []float64) Result
}

const stripCols = 512

// chooseShifts takes those of X from the observations of a model, and returns their sample.
func (s *job) chooseShifts(model *solver.Problem) (sample []int) {
	const sampleRows = 64 // enough for all but the emptiest columns
	sample = model.Sample(make([]int, 0, sampleRows))
	rows, cols := s.X.Dims()
	s.shift = make([]float64, cols)
	strips := parallel.Chunks(cols, stripCols, asm.Lanes)
	parallel.For(strips.Parts, s.Threads.Workers(1000*float64(cols)), func(strip int) {
		left, right := strips.Part(strip)
		solver.ChooseShifts(s.shift[left:], s.X.Slice(0, rows, left, right), sample)
	})
	return sample
}

// scan is the one pass. Its strips of columns and leaves of rows depend on the
// shape alone.
func (s *job) scan(m method) {
	const pValueFlops = 2000
	rows, cols := s.X.Dims()
	if cols == 0 {
		return
	}
	count, flops := m.shape()
	strips := parallel.Chunks(cols, stripCols, asm.Lanes)
	leaves := parallel.Chunks(rows, tileRows*min(max(256/cols, 1), 8), asm.SetRows)
	workers := s.Threads.Workers(float64(cols) * (float64(flops)*float64(rows) + pValueFlops))
	gappy.SumStrips(strips, leaves, workers, count, m.add, func(sums []float64, left, right, workers int) {
		shares := parallel.Split{N: right - left, Parts: workers, Unit: 1}
		parallel.For(workers, workers, func(share int) {
			for k, end := shares.Part(share); k < end; k++ {
				if j := left + k; s.results[j].Verdict == undecided && s.terms[j] == nil {
					s.results[j] = m.decide(j, sums[k*count:][:count])
				}
			}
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
