package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A tableau is the coordinates of some columns in an orthonormal basis. The
// model's columns take the first places, where they form a triangle, and y the
// last. The rows below the triangle are free: they hold what the model leaves.
type tableau struct {
	*lengths
	rows    [][]float64
	label   []int // the column in each place
	places  []int // the inverse of label; nil in a trial, which is narrow
	rank    int
	aliased []int // columns of the model's terms that depend on those in the triangle
	threads parallel.Limit
	dual    dual

	coef, work []float64
	store      []float64 // behind the rows of a trial
	spare      *tableau  // for trials
}

// lengths are the norms that a tableau shares with its trials.
type lengths struct {
	raw       []float64 // of each column as given
	size      []float64 // what the arithmetic's rounding errors in it scale with
	centred   float64   // of y about its mean
	intercept bool
}

// newTableau takes over the coordinates of columns less their origins, in a
// basis that starts with the ones. Outside has the squares that they lack.
func newTableau(rows [][]float64, outside, origins []float64, intercept bool, threads parallel.Limit) *tableau {
	cols, top := len(origins), rows[0]
	t := &tableau{lengths: &lengths{make([]float64, cols), make([]float64, cols), 0, intercept}, rows: rows, threads: threads}
	squares := slices.Clone(outside)
	for _, row := range rows[1:] {
		addSquares(squares, row)
	}
	for j, square := range squares {
		t.size[j] = math.Sqrt(top[j]*top[j] + square)
		top[j] += top[0] * origins[j] // an intercept keeps this row out of all arithmetic
		if t.raw[j] = math.Sqrt(top[j]*top[j] + square); !intercept {
			t.size[j] = max(t.size[j], t.raw[j])
		}
		t.label = append(t.label, j)
	}
	if t.centred, t.places = math.Sqrt(squares[cols-1]), slices.Clone(t.label); intercept {
		t.rank = 1
	}
	return t
}

func addSquares(sums, x []float64) {
	sums = sums[:len(x)]
	for j, v := range x {
		sums[j] += v * v
	}
}

// appendRow adds a free row, which is given in the order of the columns.
func (t *tableau) appendRow(row []float64) {
	t.work = append(t.work[:0], row...)
	for j, column := range t.label {
		row[j] = t.work[column]
	}
	t.rows = append(t.rows, row)
}

func (t *tableau) place(column int) int {
	if t.places == nil {
		return slices.Index(t.label, column)
	}
	return t.places[column]
}

func (t *tableau) response() int { return len(t.label) - 1 }

// trial returns a copy with the model, the ones, y and the given columns alone.
// The next trial overwrites it.
func (t *tableau) trial(columns []int) *tableau {
	if t.spare == nil {
		t.spare = &tableau{lengths: t.lengths, threads: 1}
	}
	c := t.spare
	c.rank, c.aliased = t.rank, append(c.aliased[:0], t.aliased...)
	c.label = append(append(append(c.label[:0], t.label[:t.rank]...), t.aliased...), columns...)
	if !t.intercept {
		c.label = append(c.label, 0)
	}
	c.label = append(c.label, t.label[t.response()])
	width := len(c.label)
	c.rows, c.store = c.rows[:0], slices.Grow(c.store[:0], width*len(t.rows))[:width*len(t.rows)]
	for i, from := range t.rows {
		row := c.store[i*width:][:width]
		for j := copy(row, from[:t.rank]); j < width; j++ {
			row[j] = from[t.place(c.label[j])]
		}
		c.rows = append(c.rows, row)
	}
	return c
}

// add puts a term's columns into the model.
func (t *tableau) add(columns []int) {
	for _, column := range columns {
		if j := t.place(column); t.dependent(j) {
			t.aliased = append(t.aliased, column)
		} else {
			t.enter(j)
		}
	}
}

// drop takes a term's columns out, which may make room for aliased ones.
func (t *tableau) drop(columns []int) {
	for _, column := range columns {
		if j := t.place(column); j < t.rank {
			t.leave(j)
		}
	}
	waiting := slices.DeleteFunc(t.aliased, func(column int) bool { return slices.Contains(columns, column) })
	t.aliased = nil
	t.add(waiting)
}

// remainder returns the norm of what the model leaves of the column in place j.
func (t *tableau) remainder(j int) float64 {
	sum := 0.0
	for _, row := range t.rows[t.rank:] {
		sum += row[j] * row[j]
	}
	return math.Sqrt(sum)
}

// regress returns the coefficients of the column in place j on the first n. The
// next call overwrites them.
func (t *tableau) regress(j, n int) []float64 {
	t.coef = scratch.Zeros(t.coef, n)
	for i := n - 1; i >= 0; i-- {
		row := t.rows[i]
		t.coef[i] = (row[j] - asm.Dot(row[i+1:n], t.coef[i+1:])) / row[i]
	}
	return t.coef
}

// dependent applies the rule of [fold.RankTest] to the column in place j.
func (t *tableau) dependent(j int) bool {
	rest, bulk := t.remainder(j), t.raw[t.label[j]]
	if !(rest > fold.RankTolerance*bulk) {
		return true
	}
	for i, c := range t.regress(j, t.rank) {
		bulk += math.Abs(c) * t.raw[t.label[i]]
	}
	return rest < fold.RankTolerance*bulk
}

// spansOnes reports whether a model without an intercept has a constant all the same.
func (t *tableau) spansOnes() bool {
	j := t.place(0)
	return t.remainder(j) < 1e-8*t.raw[0] && t.dependent(j)
}

// eachStrip visits the places from first on in strips that stay in the cache,
// on as many threads as suit a pass over n rows.
func (t *tableau) eachStrip(first, n int, visit func(lo, hi int)) {
	const strip = 2048
	width := len(t.label) - first
	if width <= strip {
		visit(first, first+width)
		return
	}
	strips := parallel.Chunks(width, strip, asm.Lanes)
	parallel.For(strips.Parts, t.threads.Workers(readCost*float64(n)*float64(width)), func(i int) {
		lo, hi := strips.Part(i)
		visit(first+lo, first+hi)
	})
}

// enter moves the column in place j into the triangle.
func (t *tableau) enter(j int) {
	k, norm := t.rank, t.remainder(j)
	for _, row := range t.rows {
		row[j], row[k] = row[k], row[j]
	}
	t.label[j], t.label[k] = t.label[k], t.label[j]
	t.notePlaces(j, k)
	t.rank++
	// Only rows in which the column is not zero take part, the largest as the pivot.
	free, n := t.rows[k:], 0
	for i, row := range free {
		if row[k] != 0 {
			free[i], free[n] = free[n], row
			if math.Abs(row[k]) > math.Abs(free[0][k]) {
				free[0], free[n] = row, free[0]
			}
			n++
		}
	}
	if n > 1 {
		t.reflect(free[:n], k, -math.Copysign(norm, free[0][k]))
	}
}

// reflect maps place k of rows to a diagonal element on top of zeros.
func (t *tableau) reflect(rows [][]float64, k int, diagonal float64) {
	rows[0][k] -= diagonal
	beta := 1 / (diagonal * rows[0][k])
	t.work = scratch.Zeros(t.work, len(t.label))
	t.eachStrip(k+1, len(rows), func(lo, hi int) {
		dots := t.work[lo:hi]
		for _, row := range rows {
			asm.Axpy(row[k], row[lo:hi], dots)
		}
		for _, row := range rows {
			asm.Axpy(beta*row[k], dots, row[lo:hi])
		}
	})
	for _, row := range rows {
		row[k] = 0
	}
	rows[0][k] = diagonal
}

// leave moves the column in place j out of the triangle, and closes the gap.
func (t *tableau) leave(j int) {
	for _, row := range t.rows[:t.rank] {
		moveToEnd(row[j:t.rank])
	}
	moveToEnd(t.label[j:t.rank])
	t.rank--
	turns := make([]fold.Rotation, 0, t.rank-j)
	for i := j; i < t.rank; i++ {
		upper, lower := t.rows[i], t.rows[i+1]
		turn := fold.Givens(&upper[i], &lower[i])
		turn.Apply(upper[i+1:], lower[i+1:])
		turns = append(turns, turn)
		t.notePlaces(i)
	}
	t.notePlaces(t.rank)
	t.dual.remove(j, turns)
}

// notePlaces records the places whose columns have changed.
func (t *tableau) notePlaces(places ...int) {
	for _, j := range places {
		if t.places != nil {
			t.places[t.label[j]] = j
		}
	}
}

func moveToEnd[T any](s []T) {
	first := s[0]
	copy(s, s[1:])
	s[len(s)-1] = first
}
