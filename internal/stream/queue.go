package stream

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A queue holds observations that have been checked, until there are enough for a fold.
type queue struct {
	x, y, w []float64 // x by rows
	waiting int
	longest int // as longestQueue says; set with the first rows
}

// longestQueue returns how many rows may wait. More would spread the fixed cost of a fold
// further, but the narrowest streams are those that programs keep by the thousand.
func longestQueue(cols int) int {
	if narrow := max(cols, 2); narrow <= 4 {
		return 24 * narrow * narrow * narrow
	}
	return max(min(1<<15/(cols+2), 2048), 512)
}

// add appends the observations of p, or after an error none.
func (q *queue) add(p *solver.Problem, cols int) error {
	rows, _ := p.Dims()
	q.reserve(q.waiting+rows, cols)
	x, y := q.x[q.waiting*cols:][:rows*cols], q.y[q.waiting:][:rows]
	copyByRows(x, &p.X)
	copyByRows(y, &p.Y)
	if !solver.ValidWeights(p.Weights) || !fold.Finite(x) || !fold.Finite(y) || !fold.Finite(p.Weights) {
		return p.FirstBadValue()
	}
	for i := 0; p.Weights == nil && i < rows; i++ {
		q.w[q.waiting] = 1
		q.waiting++
	}
	for i, w := range p.Weights {
		if p.Usable(i) { // moves the rows up over those of weight 0
			copy(q.x[q.waiting*cols:], x[i*cols:][:cols])
			q.y[q.waiting], q.w[q.waiting] = y[i], w
			q.waiting++
		}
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

// reserve makes room for so many rows. It does so by degrees, as many streams stay short.
func (q *queue) reserve(rows, cols int) {
	if rows <= len(q.y) {
		return
	}
	q.longest = longestQueue(cols)
	size := min(3*q.waiting+rows, q.longest)
	grow := func(v []float64, n int) []float64 { return append(make([]float64, 0, n), v...)[:n] }
	q.x, q.y, q.w = grow(q.x, size*cols), grow(q.y, size), grow(q.w, size)
}

// problem returns the rows that wait.
func (q *queue) problem(cols int, threads parallel.Limit) solver.Problem {
	n := q.waiting
	p := solver.Problem{X: *mat.NewDense(n, cols, q.x[:n*cols]), Y: *mat.NewDenseColMajor(n, 1, q.y[:n]), Threads: threads}
	if lo, hi := asm.Extremes(q.w[:n]); lo != 1 || hi != 1 {
		p.Weights = q.w[:n]
	}
	return p
}
