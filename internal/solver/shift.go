package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/mat"
)

// LargestShift can be taken from any number without overflow.
const LargestShift = 0x1p960

// shiftCandidates is the number of a column's values from which its shift is chosen.
const shiftCandidates = 3

// ChooseShifts sets the shift of each column of x to the smallest in size of the first three
// values that it has in the sample rows. So a large outlier is no shift, and in a column that is
// scattered about zero the shift is close to none. In one far from zero the second smallest is
// within a quarter of that, and is taken instead, as likely to be nearer the mean. Being a value
// of the column, the shift turns a constant into exact zeros.
func ChooseShifts(shift []float64, x *mat.Dense, sample []int) {
	_, cols := x.Dims()
	data, rowStride, colStride := x.Raw()
	for j := range shift[:cols] {
		smallest, second, found := LargestShift, LargestShift, 0
		for _, i := range sample {
			v := data[i*rowStride+j*colStride]
			if magnitude(v) < magnitude(smallest) {
				smallest, second = v, smallest
			} else if magnitude(v) < magnitude(second) {
				second = v
			}
			if !math.IsNaN(v) {
				found++
			}
			if found == shiftCandidates {
				break
			}
		}
		if magnitude(second-smallest) < magnitude(smallest/4) {
			smallest = second
		}
		if shift[j] = smallest; smallest == LargestShift {
			shift[j] = 0
		}
	}
}

// magnitude orders numbers by their absolute value, with NaN last.
func magnitude(v float64) uint64 { return math.Float64bits(v) << 1 }

// chooseShift sets the shifts of [1 X Y], and returns the largest weight.
func (p *Problem) chooseShift(shift []float64) (heaviest float64) {
	var room [shiftCandidates]int
	sample := p.Sample(room[:0])
	_, predictors := p.X.Dims()
	ChooseShifts(shift[1:], &p.X, sample)
	ChooseShifts(shift[1+predictors:], &p.Y, sample)
	if len(sample) == 0 || !p.weighted() {
		return 1
	}
	return p.Weights[sample[0]]
}

func (p *Problem) weighted() bool { return p.Weights != nil && !p.unweighted }

// Sample appends observations to rows, up to its capacity. The heaviest comes first,
// and none is negligible beside it. The others follow the golden ratio, so that any
// number of them are spread evenly, and out of step with blocks in the data.
func (p *Problem) Sample(rows []int) []int {
	const tries, golden = 64, 0.6180339887498949
	n, _ := p.Dims()
	first, lightest := p.heaviest(), 0.0
	if first < 0 {
		return rows
	}
	rows = append(rows, first)
	if p.weighted() {
		lightest = 0x1p-20 * p.Weights[first]
	}
	for k, at := 0, 0.0; k < tries && len(rows) < cap(rows); k++ {
		at += golden
		if at >= 1 {
			at--
		}
		if i := int(at * float64(n)); (!p.weighted() || p.Weights[i] >= lightest) && p.Usable(i) {
			rows = append(rows, i)
		}
	}
	return rows
}

// heaviest returns the first observation of the largest weight, or −1 if there is none.
func (p *Problem) heaviest() (row int) {
	const run = 1024
	n, _ := p.Dims()
	if !p.weighted() {
		for i := range n {
			if p.Usable(i) {
				return i
			}
		}
		return -1
	}
	row, most := -1, 0.0
	for first := 0; first < n; first += run {
		weights := p.Weights[first:min(first+run, n)]
		_, largest := asm.Extremes(weights)
		if !(largest > most) {
			continue
		}
		if i := first + slices.Index(weights, largest); p.Usable(i) {
			row, most = i, largest
			continue
		}
		for i, w := range weights {
			if w > most && p.Usable(first+i) {
				row, most = first+i, w
			}
		}
	}
	return row
}
