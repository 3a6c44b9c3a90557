package rolling

import (
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
)

// reductions are the cores of one run, in the solver's form, which suits any data.
type reductions struct {
	*job
	first int
	cores []solver.Reduction
	room  []float64
}

// fitRun fits the unfinished windows of the run that starts at row first.
func (r *reductions) fitRun(first int) {
	windows := r.windowsFrom(first)
	if !slices.Contains(r.Traits[first+r.window-1:][:windows], 0) {
		return
	}
	r.first = first
	if r.cores == nil {
		r.cores, r.room = make([]solver.Reduction, r.depths()), make([]float64, r.width)
	}
	r.blocks.reduce(&r.cores[0], first+r.run-1, first+r.window)
	r.halve(r, 0, 0, r.run, windows)
}

func (r *reductions) fork(depth int) { r.cores[depth+1].Copy(&r.cores[depth]) }

func (r *reductions) extend(depth, lo, hi int) {
	addRows(&r.cores[depth], r.data, r.first+lo, r.first+hi)
}

func (r *reductions) finish(depth, first int) {
	if last := r.first + first + r.window - 1; r.Traits[last] == 0 {
		r.solve(last, &r.cores[depth], r.room)
	}
}
