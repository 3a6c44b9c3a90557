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
	search *Search
	held   []int     // the model's columns, in order of entry
	store  []float64 // their values, column after column, and then those of a trial

	products   *products // nil once a drop has outdated them
	projection projection
	gains      []gain  // of the candidates, when last bounded
	redundant  []bool  // terms that add no rank, which only a drop can change
	gappy      bool    // some candidate lacks a row that the first model has
	cost       float64 // so far
}

var idleEngines scratch.Pool[rowEngine]

func newRowEngine(s *Search) *rowEngine {
	e := idleEngines.Get()
	e.search, e.gains, e.redundant = s, e.gains[:0], scratch.Zeros(e.redundant, len(s.Terms))
	e.gappy, e.cost = false, 0
	return e
}

// releaseRows ends the use of the row engine, if there is one.
func (s *Search) releaseRows() {
	if e := s.rows; e != nil {
		e.search, e.held, e.products, e.projection.products, s.rows = nil, nil, nil, nil, nil // a pool must not keep the data alive
		idleEngines.Put(e)
	}
}

// problem returns the regression on the model's columns and some more. The next call overwrites it.
func (e *rowEngine) problem(more []int) *solver.Problem {
	p := *e.search.Data
	rows, _ := p.Dims()
	if e.store = e.store[:rows*len(e.held)]; cap(e.store) < rows*(len(e.held)+len(more)) {
		e.store = append(make([]float64, 0, 2*rows*(len(e.held)+len(more))), e.store...)
	}
	for _, column := range more {
		e.store = e.store[:len(e.store)+rows]
		load(e.store[len(e.store)-rows:], &p, column, 0, 0)
	}
	p.X = *mat.NewDenseColMajor(rows, len(e.held)+len(more), e.store)
	return &p
}

// numbers returns those of the columns of that problem.
func (e *rowEngine) numbers(more []int) []int {
	_, cols := e.search.Data.Dims()
	return slices.Concat([]int{0}, e.held, more, []int{cols - 1})
}

// load fills dst with a column of [1 X y] from row top on, less a shift.
func load(dst []float64, p *solver.Problem, column, top int, shift float64) {
	from, j := &p.X, column-1
	switch _, cols := p.Dims(); column {
	case 0:
		for i := range dst {
			dst[i] = 1
		}
		return
	case cols - 1:
		from, j = &p.Y, 0
	}
	data, rowStride, colStride := from.Raw()
	asm.Pack(len(dst), 1, dst, 0, data[top*rowStride+j*colStride:], rowStride, colStride, []float64{shift})
}

// trial returns a new tableau of the model and further columns, on the rows complete in them.
func (e *rowEngine) trial(more []int) (*tableau, error) {
	s, p, r := e.search, e.problem(more), new(solver.Reduction)
	if r.ReduceForSearch(p) != nil {
		return nil, s.readError()
	}
	rows, _ := s.Data.Dims()
	e.cost += trialCost(rows, r.Cols)
	t := newTableau(r, e.numbers(more), s.Intercept, 1)
	if t.n > 0 {
		t.add(e.held)
	}
	t.inherited = t.rank
	return t, nil
}

// hold makes the given columns those of the model.
func (e *rowEngine) hold(columns []int) {
	if len(columns) < len(e.held) {
		e.held, e.products = nil, nil
		clear(e.redundant)
	}
	e.problem(columns[len(e.held):])
	e.held = columns
}

// update brings the products up to the model, which has gained at most one term since the last call.
func (e *rowEngine) update() error {
	s := e.search
	rows, cols := s.Data.Dims()
	if e.products == nil || len(s.members) > 0 && !e.products.restrict(s.members[len(s.members)-1]) {
		model := e.problem(nil)
		o, err := model.Observe()
		if err != nil {
			return err
		}
		e.products = newProducts(s, o.Roots, model.Sample(make([]int, 0, 64)))
	}
	wanted := e.numbers(nil)
	if slices.ContainsFunc(wanted, func(column int) bool { return e.products.with[column] == nil }) {
		e.cost += passCost(rows, cols)
		if err := e.products.keep(append(wanted, e.likeliest(lookahead-1)...)); err != nil {
			return err
		}
	}
	return s.Context.Err()
}

// likeliest returns up to so many columns, of the candidates whose gains had the highest bounds.
func (e *rowEngine) likeliest(most int) (columns []int) {
	var best []gain
	for _, g := range e.gains {
		k := len(best)
		for k > 0 && best[k-1].share < g.share {
			k--
		}
		if k < most && !slices.Contains(e.search.members, g.term) {
			best = slices.Insert(best[:min(len(best), most-1)], k, g)
		}
	}
	for _, g := range best {
		if term := e.search.Terms[g.term].Columns; len(columns)+len(term) <= most {
			columns = append(columns, term...)
		}
	}
	return columns
}
