package infer

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// MaxDegree is about where the powers of any x stop being independent in float64.
const MaxDegree = 40

// Powers are those of t = (x − centre)/2^exp, which lies in [−1, 1] and so makes
// far better columns than x. Results are mapped to the powers of x/2^exp in
// doubled precision.
type Powers struct {
	centre float64
	exp    int
}

// A Table is the problem that has the powers of t in place of the one column x.
type Table struct {
	Problem solver.Problem
	Powers  Powers

	low     mat.Dense
	numbers []float64
}

var idleTables scratch.Pool[Table]

// Tabulate takes a problem whose one column is x, and has no infinite x or y.
func Tabulate(data *solver.Problem, x []float64, degree int) *Table {
	t, rows := idleTables.Get(), len(x)
	var p Powers
	lo, hi := observedRange(data, x)
	if data.Intercept && lo <= hi {
		p.centre = lo/2 + hi/2
	}
	_, p.exp = math.Frexp(max(hi-p.centre, p.centre-lo))
	p.exp = max(p.exp, -1023) // so that 2^−exp is finite
	t.Problem, t.Powers, t.numbers = *data, p, scratch.Aligned(t.numbers, 2*rows*degree)
	t.Problem.Powers, t.Problem.Centre = true, math.Ldexp(p.centre, -p.exp)
	high, low := t.numbers[:rows*degree], t.numbers[rows*degree:]
	asm.Powers(degree, high, low, x, math.Ldexp(1, -p.exp), t.Problem.Centre)
	t.Problem.X, t.low, t.Problem.Low = *mat.NewDenseColMajor(rows, degree, high), *mat.NewDenseColMajor(rows, degree, low), &t.low
	if degree == 0 { // a gap in x is still one
		y := data.Y.Col(0)
		asm.Axpy(0, x, y)
		t.Problem.Y = *mat.NewDenseColMajor(rows, 1, y)
	}
	return t
}

// Release offers the memory of t for reuse.
func (t *Table) Release() {
	*t = Table{numbers: t.numbers}
	idleTables.Put(t)
}

// observedRange returns the least and the greatest x of the observations.
func observedRange(data *solver.Problem, x []float64) (lo, hi float64) {
	const run = 1024
	lo, hi = math.Inf(1), math.Inf(-1)
	for first := 0; first < len(x); first += run {
		part := x[first:min(first+run, len(x))]
		least, greatest := asm.Extremes(part)
		observed := func(v float64) bool { return data.Usable(first + slices.Index(part, v)) }
		if (least >= lo || observed(least)) && (greatest <= hi || observed(greatest)) {
			lo, hi = min(lo, least), max(hi, greatest)
			continue
		}
		for i, v := range part {
			if (v < lo || v > hi) && data.Usable(first+i) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	return lo, hi
}

// at returns t exactly.
func (p *Powers) at(x float64) wide.Float {
	return wide.Sum(math.Ldexp(x, -p.exp), -math.Ldexp(p.centre, -p.exp))
}

// shift returns the multiple of column k+1 that the change of variable moves to
// column k, for columns of the given units.
func (p *Powers) shift(k int, units []int) float64 {
	return math.Ldexp(p.centre, units[k]-units[k+1]-p.exp)
}

// expand turns coefficients of the powers of t into those of x/2^exp, by Horner's scheme.
func (p *Powers) expand(coef []wide.Float, units []int) {
	for i := range coef {
		for k := len(coef) - 2; k >= i; k-- {
			coef[k] = coef[k].Add(coef[k+1].Mul(wide.Float{Hi: -p.shift(k, units)}))
		}
	}
}

// expandRow does the same for a row of values of the powers.
func (p *Powers) expandRow(row []float64, units []int) {
	for i := range row {
		for k := len(row) - 2; k >= i; k-- {
			row[k+1] += row[k] * p.shift(k, units)
		}
	}
}
