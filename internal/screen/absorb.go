package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
)

// An absorption relates a model of the deviations from each level's mean to that with
// a dummy for each level. They have the same slopes and residuals (Frisch, Waugh and Lovell).
type absorption struct {
	extraRank  int       // the levels that have an observation, less one
	xExp, yExp int       // the last column of X, and y, were divided by 2 to these powers
	baseline   []float64 // the means of X and y in the level whose dummy would be left out
}

// absorb returns the model of data with a category, if that has levels, or nil if there
// is no observation. It overwrites data, whose columns are contiguous.
func absorb(data *solver.Problem, category variable) (m *solver.Model, a absorption) {
	if category.levels == 0 {
		m, _ = solver.New(data)
		return m, a
	}
	o, _ := data.Observe() // the values have been checked
	if o.N == 0 {
		return nil, a
	}
	levels := newLevels(category, o.Roots)
	rows, cols := data.Dims()
	x, _, _ := data.X.Raw()
	y, _, _ := data.Y.Raw()
	sizes := make([]float64, cols)
	for j := 1; j < cols; j++ {
		column := y
		if j < cols-1 {
			column = x[(j-1)*rows:][:rows]
		}
		asm.Weigh(column, levels.counts)
		a.xExp, a.yExp = a.yExp, fold.Exponent(fold.Largest(column))
		fold.Rescale(column, -a.yExp)
		sizes[j] = math.Sqrt(asm.Dot(column, column) / float64(o.N))
		first := levels.centre(column)
		a.baseline = append(a.baseline, first+levels.centre(column)) // again, for the rounding of the first means
	}
	for i, counts := range levels.counts {
		if counts == 0 {
			y[i] = math.NaN()
		}
	}
	var r solver.Reduction
	_ = r.Reduce(data)
	// The deviations carry the rounding of the columns that they came from. A constant
	// of the same size tells the verdicts so, and changes no slope or residual.
	asm.Axpy(1, sizes, r.Shift)
	a.extraRank = levels.observed - 1
	return solver.FromReduction(&r, &solver.Problem{Intercept: true, Threads: data.Threads}), a
}

// coefficients returns the last slope and the intercept of the model with dummies.
func (a *absorption) coefficients(e *solver.Estimate, last int) (slope, intercept float64) {
	intercept = e.Coef(0)
	if a.baseline != nil {
		intercept = a.baseline[last]
		for j, mean := range a.baseline[:last] {
			intercept -= e.Coef(1+j) * mean
		}
	}
	return fold.Ldexp(e.Coef(last), a.yExp-a.xExp), fold.Ldexp(intercept, a.yExp)
}

// levels are those of a category, on some observations.
type levels struct {
	of       []int     // each row
	counts   []float64 // 1 in each row that is an observation, and otherwise 0
	shares   []float64 // of each row in the weight of its level
	means    []float64
	observed int
	baseline int // level 0, or without it the last, whose dummy would be aliased
}

func newLevels(category variable, roots []float64) *levels {
	l := &levels{of: make([]int, len(roots)), counts: make([]float64, len(roots)), shares: roots, means: make([]float64, category.levels)}
	heaviest, totals := make([]float64, category.levels), l.means
	for i, root := range roots {
		if root > 0 {
			l.of[i], l.counts[i] = int(category.values[i]), 1
			heaviest[l.of[i]] = max(heaviest[l.of[i]], root)
		}
	}
	for i, level := range l.of {
		if roots[i] > 0 {
			l.shares[i] = square(roots[i] / heaviest[level])
			totals[level] += l.shares[i]
		}
	}
	for i, level := range l.of {
		if l.counts[i] > 0 {
			l.shares[i] /= totals[level]
		}
	}
	for level, total := range totals {
		if total > 0 {
			l.observed++
			l.baseline = level
		}
	}
	if totals[0] > 0 {
		l.baseline = 0
	}
	return l
}

// centre takes from x the weighted mean of each level, and returns that of the baseline.
func (l *levels) centre(x []float64) float64 {
	clear(l.means)
	for i, level := range l.of {
		l.means[level] += l.shares[i] * x[i]
	}
	for i, level := range l.of {
		x[i] -= l.means[level]
	}
	return l.means[l.baseline]
}
