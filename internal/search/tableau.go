package search

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
)

// A tableau is the coordinates of some columns in an orthonormal basis. The
// model's columns take the first places, where they form a triangle, and y the
// last. The rows below the triangle are free: they hold what the model leaves.
type tableau struct {
	n          int64 // observations
	logWeights float64
	intercept  bool

	rows      [][]float64
	columns   []*column // by place
	places    []int     // by column number; nil in a trial, which is narrow
	rank      int
	inherited int   // how many of the triangle's columns were there when the trial began
	aliased   []int // columns of the model's terms that depend on those in the triangle
	threads   parallel.Limit
	inverse   inverse

	coef, work []float64
	store      []float64 // behind the rows of a trial
	spare      *tableau  // for trials
}

type column struct {
	number int
	exp    int // it has been divided by 2^exp
	verdict.Norms
}

// newTableau takes over a reduction of the columns with the given numbers.
func newTableau(r *solver.Reduction, numbers []int, intercept bool, threads parallel.Limit) *tableau {
	if r.N == 0 {
		return new(tableau)
	}
	origins, discount := r.Origins(nil), r.Discount()
	t := &tableau{n: r.N, logWeights: r.LogWeights, intercept: intercept, threads: threads}
	squares, columns := make([]float64, r.Cols), make([]column, r.Cols)
	for i := range r.Height {
		t.rows = append(t.rows, r.Row(i))
	}
	for _, row := range t.rows[1:] {
		addSquares(squares, row)
	}
	top := t.rows[0]
	columns[0] = column{0, r.Exponent(0), verdict.Norms{}}
	columns[0].Measure(0, top[0], 0, discount, intercept)
	for j := 1; j < r.Cols; j++ {
		offset := top[0] * origins[j]
		columns[j] = column{numbers[j], r.Exponent(j), verdict.Norms{}}
		columns[j].Measure(top[j], offset, math.Sqrt(squares[j]), discount, intercept)
		top[j] += offset // undoes the shift; with an intercept, this row never mixes with the others
	}
	t.columns = make([]*column, r.Cols)
	for j := range columns {
		t.columns[j] = &columns[j]
	}
	if intercept {
		columns[0].Ones, t.rank = true, 1
	}
	return t
}

func addSquares(sums, x []float64) {
	sums = sums[:len(x)]
	for j, v := range x {
		sums[j] += v * v
	}
}

func (t *tableau) place(number int) int {
	if t.places == nil {
		return slices.IndexFunc(t.columns, func(c *column) bool { return c.number == number })
	}
	return t.places[number]
}

func (t *tableau) norms(number int) *verdict.Norms { return &t.columns[t.place(number)].Norms }

func (t *tableau) response() int { return len(t.columns) - 1 }

// trial returns a copy with the model, the ones, y and the given columns alone.
// The next trial overwrites it.
func (t *tableau) trial(numbers []int) *tableau {
	if t.spare == nil {
		t.spare = &tableau{n: t.n, logWeights: t.logWeights, intercept: t.intercept, threads: 1}
	}
	c := t.spare
	c.rank, c.inherited, c.aliased = t.rank, t.rank, append(c.aliased[:0], t.aliased...)
	others := make([]int, 0, 64) // the places to copy, besides those of the triangle
	for _, number := range slices.Concat(t.aliased, numbers) {
		others = append(others, t.place(number))
	}
	if !t.intercept {
		others = append(others, t.place(0))
	}
	others = append(others, t.response())
	c.columns = append(c.columns[:0], t.columns[:t.rank]...)
	for _, j := range others {
		c.columns = append(c.columns, t.columns[j])
	}
	width := len(c.columns)
	c.rows, c.store = c.rows[:0], scratch.Aligned(c.store, width*len(t.rows))
	for i, from := range t.rows {
		row := c.store[i*width:][:width]
		copy(row, from[:t.rank])
		for k, j := range others {
			row[t.rank+k] = from[j]
		}
		c.rows = append(c.rows, row)
	}
	return c
}

// with returns the trial in which the given columns have been added.
func (t *tableau) with(numbers []int) *tableau {
	c := t.trial(numbers)
	c.add(numbers)
	return c
}

// gained returns the columns that have entered a trial. They can outnumber the rise
// in its rank, since a column may enter in exchange for another.
func (t *tableau) gained() []*column { return t.columns[t.inherited:t.rank] }

// add puts columns into the model.
func (t *tableau) add(numbers []int) {
	for _, number := range numbers {
		if t.makeRoom(number) {
			t.enter(t.place(number))
		} else {
			t.aliased = append(t.aliased, number)
		}
	}
}

// makeRoom reports whether a column may enter. If the model's own columns are to
// blame for its dependence, the weakest of them becomes aliased in its stead.
func (t *tableau) makeRoom(number int) bool {
	for exchanged := false; ; exchanged = true {
		relation := t.relation(t.place(number))
		if !relation.Dependent() {
			return true
		}
		weakest, ok := relation.Exchange(exchanged)
		if !ok {
			return false
		}
		t.aliased = append(t.aliased, t.columns[weakest].number)
		t.leave(weakest)
	}
}

// drop takes columns out of the model, which may make room for aliased ones.
func (t *tableau) drop(numbers []int) {
	for _, number := range numbers {
		if j := t.place(number); j < t.rank {
			t.leave(j)
		}
	}
	waiting := without(t.aliased, numbers)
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

// relation writes the column in place j in terms of the model's, which it numbers by
// their places. It leaves their coefficients in t.coef.
func (t *tableau) relation(j int) verdict.Relation {
	relation := verdict.Relate(&t.columns[j].Norms, t.remainder(j))
	for i, c := range t.regress(j, t.rank) {
		relation.Add(c, i, &t.columns[i].Norms)
	}
	return relation
}

func (t *tableau) spansConstant() bool {
	if t.intercept {
		return true
	}
	relation := t.relation(t.place(0))
	return relation.SpansConstant()
}
