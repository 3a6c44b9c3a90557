package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// eachStrip visits the places from first on in strips that stay in the cache,
// on as many threads as suit a pass over n rows.
func (t *tableau) eachStrip(first, n int, visit func(lo, hi int)) {
	const strip = 2048
	width := len(t.columns) - first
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
	t.columns[j], t.columns[k] = t.columns[k], t.columns[j]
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
	t.work = scratch.Zeros(t.work, len(t.columns))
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
	moveToEnd(t.columns[j:t.rank])
	t.rank--
	if j < t.inherited {
		t.inherited--
	}
	rotations := make([]fold.Rotation, 0, t.rank-j)
	for i := j; i < t.rank; i++ {
		upper, lower := t.rows[i], t.rows[i+1]
		rotation := fold.Givens(&upper[i], &lower[i])
		rotation.Apply(upper[i+1:], lower[i+1:])
		rotations = append(rotations, rotation)
		t.notePlaces(i)
	}
	t.notePlaces(t.rank)
	t.inverse.remove(j, rotations)
}

// notePlaces records the places whose columns have changed.
func (t *tableau) notePlaces(places ...int) {
	for _, j := range places {
		if t.places != nil {
			t.places[t.columns[j].number] = j
		}
	}
}

func moveToEnd[T any](s []T) {
	first := s[0]
	copy(s, s[1:])
	s[len(s)-1] = first
}
