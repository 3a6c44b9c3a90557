package search

import (
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// lookahead is how many columns get their products in one pass, which then spends about
// as long on arithmetic as on reading. The spare places go to the likeliest candidates.
const lookahead = 2 * asm.ProjectedVectors

// A rowEngine serves a stepwise search from the rows themselves.
type rowEngine struct {
	*rowMemory
	search    *Search
	held      []int     // the model's columns, in order of entry
	products  *products // nil once a drop has outdated them
	redundant []bool    // terms that add no rank, which only a drop can change
	gappy     bool      // some candidate lacks a row that the first model has
	cost      float64   // so far
}

// rowMemory is reused by the next step, and by the next search.
type rowMemory struct {
	values         []float64 // the model's columns of X, one after another, and then those of a trial
	coordinates, q []float64 // of a projection
}

var idleRowMemory scratch.Pool[rowMemory]

func newRowEngine(s *Search) *rowEngine {
	return &rowEngine{rowMemory: idleRowMemory.Get(), search: s, redundant: make([]bool, len(s.Terms))}
}

// releaseRows ends the use of the row engine, if there is one.
func (s *Search) releaseRows() {
	if s.rows != nil {
		idleRowMemory.Put(s.rows.rowMemory)
		s.rows = nil
	}
}

// problem returns the regression on the model's columns and some more, and the numbers
// of the columns of its [1 X y]. The next call overwrites it.
func (e *rowEngine) problem(more []int) (p *solver.Problem, numbers []int) {
	data := *e.search.Data
	rows, cols := data.Dims()
	held, width := len(e.held), len(e.held)+len(more)
	if cap(e.values) < rows*width {
		e.values = append(make([]float64, 0, 2*rows*width), e.values[:rows*held]...)
	}
	x := mat.NewDenseColMajor(rows, width, e.values[:rows*width])
	for k, column := range more {
		x.Slice(0, rows, held+k, held+k+1).Copy(data.X.Slice(0, rows, column-1, column))
	}
	data.X = *x
	return &data, slices.Concat([]int{0}, e.held, more, []int{cols - 1})
}

// trial returns a new tableau of the model and further columns, on the rows complete in them.
func (e *rowEngine) trial(more []int) (*tableau, error) {
	p, numbers := e.problem(more)
	r := new(solver.Reduction)
	if r.ReduceForSearch(p) != nil {
		return nil, e.search.readError()
	}
	e.cost += trialCost(p.Dims())
	t := newTableau(r, numbers, p.Intercept, 1)
	if t.n > 0 {
		t.add(e.held)
	}
	t.inherited = t.rank
	return t, nil
}

// hold makes the given columns those of the model, which has either gained some or lost some.
func (e *rowEngine) hold(columns []int) {
	if len(columns) < len(e.held) {
		e.held, e.products = nil, nil
		clear(e.redundant)
	}
	e.problem(columns[len(e.held):]) // copies their values
	e.held = columns
}

// updateProducts brings them up to the model, which has gained at most one term since the last call.
func (e *rowEngine) updateProducts() error {
	s := e.search
	model, numbers := e.problem(nil)
	if e.products != nil && len(s.members) > 0 && !e.products.restrict(s.members[len(s.members)-1]) {
		e.products = nil
	}
	if e.products == nil {
		o, err := model.Observe()
		if err != nil {
			return err
		}
		e.products = newProducts(s, o.Roots, model.Sample(make([]int, 0, 64)))
	}
	if slices.ContainsFunc(numbers, func(column int) bool { return e.products.with[column] == nil }) {
		e.cost += passCost(s.Data.Dims())
		if err := e.products.keep(append(numbers, s.likeliest(lookahead-1)...)); err != nil {
			return err
		}
	}
	return s.Context.Err()
}

// likeliest returns up to so many columns, of the candidates whose gains had the highest bounds.
func (s *Search) likeliest(most int) (columns []int) {
	var best []gain
	for _, g := range s.gains {
		k := len(best)
		for k > 0 && best[k-1].share < g.share {
			k--
		}
		if k < most && !slices.Contains(s.members, g.term) {
			best = slices.Insert(best[:min(len(best), most-1)], k, g)
		}
	}
	for _, g := range best {
		if term := s.Terms[g.term].Columns; len(columns)+len(term) <= most {
			columns = append(columns, term...)
		}
	}
	return columns
}
