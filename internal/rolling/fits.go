package rolling

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// Fits has the figures of the window that ends at each row.
type Fits struct {
	Coef, StdErr []float64 // by rows
	R2           []float64
	N            []int
	Traits       []Traits

	width int // coefficients
}

// Traits is a set of the things about a window that call for a word.
type Traits uint8

// The traits.
const (
	Empty Traits = 1 << iota
	Aliased
	Uncentred
	Saturated
	Perfect
	Constant
	Overflowed // a coefficient has
	finished
)

func (t Traits) when(holds bool) Traits {
	if holds {
		return t
	}
	return 0
}

// TraitsOf returns those of a fit that has observations, overflow aside.
func TraitsOf(m *solver.Model, squares verdict.Squares) Traits {
	saturated := m.N() == int64(m.Rank())
	return Aliased.when(m.Rank() < m.Width()) | Uncentred.when(squares.DFModel == m.Rank()) | Saturated.when(saturated) |
		Perfect.when(squares.Residual == 0 && !saturated) | Constant.when(squares.Constant)
}

func newFits(data *solver.Problem, window int) *Fits {
	rows, width := data.X.Dims()
	if data.Intercept {
		width++
	}
	f := &Fits{
		Coef: make([]float64, rows*width), StdErr: make([]float64, rows*width), R2: make([]float64, rows),
		N: make([]int, rows), Traits: make([]Traits, rows), width: width,
	}
	for last := range window - 1 {
		f.blank(last)
	}
	return f
}

func (f *Fits) row(last int) (coef, stdErr []float64) {
	return f.Coef[last*f.width:][:f.width], f.StdErr[last*f.width:][:f.width]
}

func (f *Fits) blank(last int) {
	coef, stdErr := f.row(last)
	for k := range coef {
		coef[k], stdErr[k] = math.NaN(), math.NaN()
	}
	f.R2[last] = math.NaN()
}

// solve has the solver judge and fit the window that ends at row last. Room has a
// number for each coefficient.
func (j *job) solve(last int, window *solver.Reduction, room []float64) {
	j.blank(last)
	if window.N == 0 {
		j.Traits[last] = finished | Empty
		return
	}
	m := solver.FromReduction(window, &solver.Problem{Intercept: j.data.Intercept, Threads: 1})
	defer m.Release()
	coef, stdErr := j.row(last)
	squares := infer.Brief(m, coef, stdErr, room)
	j.N[last], j.R2[last] = int(m.N()), squares.R2()
	j.Traits[last] = finished | TraitsOf(m, squares) |
		Overflowed.when(slices.ContainsFunc(coef, func(v float64) bool { return math.IsInf(v, 0) }))
}
