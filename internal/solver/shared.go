package solver

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// Responses share a triangle R of X by the seminormal equations RᵀR·b = XᵀW·y, which
// take one product for them all. Its errors are those of a Gram matrix. Where they
// would show, a second pass forms the residuals, and the result is as good as a fold's.
// Each response in turn then stands in the model's last column.

// panelWidth responses are done at a time, so that their sums stay in the cache.
const panelWidth = 512

// A need is what a response wants of a pass over the rows.
type need uint8

const (
	needsNothing  need = iota
	needsSquares       // of its residuals
	needsGradient      // as well
)

// A panel is some responses of a shared model.
type panel struct {
	model   *Model
	inverse *mat.Dense // R⁻¹, with a row for each column of [1 X]
	x       reader     // of √w·[1 X blank], less the origin
	y       mat.Dense
	needs   []need
	shift   []float64
	trials  []float64 // model.designCols coefficients for each response; nil in the first pass
}

// share visits the responses that need no triangle of their own.
func (f *Many) share() error {
	f.findBlank()
	p, rows := f.Problem, len(f.blank)
	p.Y, p.shared = *mat.NewDenseColMajor(rows, 1, f.blank), true
	m, err := f.model(&p)
	if m == nil {
		return err
	}
	defer m.Release()
	if !m.shareable(f.Goal) {
		return nil
	}
	f.Begin(m)
	z, sample := m.Basis().Orthonormal(), p.Sample(make([]int, 0, shiftCandidates))
	s := &panel{model: m, inverse: mat.NewDenseColMajor(m.designCols, m.Rank(), z.factors), x: z.pass.reader}
	s.x.shift = z.shift
	panels, most := parallel.Chunks(len(f.done), panelWidth, asm.Lanes), min(len(f.done), panelWidth)
	trials := make([]float64, most*m.designCols)
	for i := 0; i < panels.Parts && err == nil; i++ {
		lo, hi := panels.Part(i)
		s.y, s.shift, s.needs = *f.Y.Slice(0, rows, lo, hi), scratch.Zeros(s.shift, hi-lo), scratch.Zeros(s.needs, hi-lo)
		if m.anchor >= 0 {
			ChooseShifts(s.shift, &s.y, sample)
		}
		err = s.fit(f.Goal, trials, func(k int, e *Estimate) error {
			f.done[lo+k] = true
			return f.Visit(lo+k, m, e)
		})
	}
	return err
}

// shareable reports whether the seminormal equations are likely to serve.
func (m *Model) shareable(goal Goal) bool {
	shortest := goal == Coefficients && !m.data.CoefficientsOnly && m.Rank() < m.Width()
	lostToShifts := m.r.byCholesky() && m.shifted.Height > 0 && m.condition > fold.SafeMagnification
	return m.r.Exp == nil && m.r.N > int64(m.Rank()) && m.condition < m.tolerance() && !shortest && !lostToShifts
}

// fit visits the responses of the panel that it can vouch for. Trials is room for s.trials.
func (s *panel) fit(goal Goal, trials []float64, visit func(k int, e *Estimate) error) error {
	m, e := s.model, &s.model.estimate
	finish := func(k int) error {
		if e.losesDigits(goal) {
			e.refineFromRows(goal)
		}
		if goal == Residuals && m.data.weighted() && e.residual <= e.floor() {
			return nil // it must be judged again without the weights
		}
		return visit(k, e)
	}
	s.trials = nil
	first := s.solve()
	defer first.release()
	for k := range s.needs {
		switch {
		case !s.adopt(k, first, goal):
			continue
		case !e.gramHarmless(max(m.condition, m.r.magnification), fold.SafeMagnification, e.terms): // a pass here costs more than the fit
			s.needs[k] = needsGradient
		case e.terms > 1e4*e.residual: // the error in the fitted values would show in RSS
			s.needs[k] = needsGradient
		case e.fitsClosely():
			s.needs[k] = needsSquares
		default:
			if err := finish(k); err != nil {
				return err
			}
			continue
		}
		for j, c := range e.shiftedCoef[:m.designCols] {
			trials[k*m.designCols+j] = c.Hi
		}
	}
	if slices.Max(s.needs) == needsNothing {
		return nil
	}
	s.trials = trials
	second := s.solve()
	defer second.release()
	for k, need := range s.needs {
		if need == needsNothing {
			continue
		}
		s.adopt(k, first, goal)
		e.residual = math.Sqrt(*second.squares(k))
		if need == needsGradient {
			s.correct(second, k)
		}
		if err := finish(k); err != nil {
			return err
		}
	}
	return nil
}

// adopt makes response k that of the model, and estimates it from the first pass. It
// reports false if the response has a gap, is out of range, or is nearly constant.
func (s *panel) adopt(k int, first *products, goal Goal) bool {
	m, j := s.model, s.model.designCols
	squares, top, shift := *first.squares(k), first.sums[first.down+k*first.across]/m.top[0], s.shift[k]
	centred := math.Sqrt(max(squares-top*top, 0))
	m.norms[j].Measure(top, m.top[0]*shift, centred, verdict.NoDiscount, m.anchor >= 0)
	if squares == 0 || !fold.Moderate(m.norms[j].Shifted) || !fold.Moderate(math.Abs(shift)) ||
		goal == Residuals && (m.norms[j].Shifted > fold.SafeMagnification*centred || m.norms[j].Constant()) {
		return false
	}
	rows, _ := s.y.Dims()
	m.data.Y, m.r.Shift[j], m.origin[j], m.errorScales[j] = *s.y.Slice(0, rows, k, k+1), shift, shift, m.norms[j].Shifted
	m.startEstimate(j)
	for i := range m.Rank() {
		m.r.Row(i)[j] = 0
	}
	s.correct(first, k)
	return true
}

// solve makes a pass over the rows, and takes the gradients through R⁻ᵀ and R⁻¹.
func (s *panel) solve() *products {
	p, n, threads := s.sum(), len(s.needs), mat.Threads(int(s.x.Threads))
	cols, rank := s.inverse.Dims()
	p.coordinates, p.steps = scratch.Zeros(p.coordinates, rank*n), scratch.Zeros(p.steps, cols*n)
	coordinates := mat.NewDense(rank, n, p.coordinates)
	coordinates.AddMul(1, s.inverse.T(), mat.NewDenseStrided(cols, n, p.sums[p.down:], p.down, p.across), threads)
	mat.NewDense(cols, n, p.steps).AddMul(1, s.inverse, coordinates, threads)
	return p
}

// correct moves the estimate, and its column of the triangle, by the step of response k.
func (s *panel) correct(p *products, k int) {
	m, e, n, gain := s.model, &s.model.estimate, len(s.needs), 0.0
	for i, j := range m.echelon.Kept {
		c := p.coordinates[i*n+k]
		m.r.Row(i)[e.column] += c
		e.step[j], gain = p.steps[j*n+k], gain+c*c
	}
	e.residual = math.Sqrt(max(*p.squares(k)-gain, 0))
	e.addStep()
}

// quickerInBatches reports whether the first response fits closely, in a problem where the
// batches' one pass beats two: X is narrow, and the responses are few or outgrow the cache.
func (f *Many) quickerInBatches() bool {
	const narrow, few, tall = 48, 128, 8192
	rows, predictors := f.X.Dims()
	if predictors > narrow || len(f.done) > few && rows < tall {
		return false
	}
	sampled := min(rows, 32+4*predictors)
	p := f.Rows(0, sampled)
	p.Y = *p.Y.Slice(0, sampled, 0, 1)
	m, err := New(&p)
	if err != nil {
		return false
	}
	defer m.Release()
	return m.Estimate(0, Coefficients).fitsClosely()
}

// fitsClosely reports whether RSS would lose its digits as a difference of sums of squares.
func (e *Estimate) fitsClosely() bool { return e.terms*e.terms > gramTolerance/2*e.residual*e.residual }
