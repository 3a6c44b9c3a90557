package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/internal/wide"
)

// polish refines in working precision, until a Cholesky factor has given as good an estimate as
// a fold would. That takes one pass at most, unless its sums were in single precision.
//
// With a roundoff u in the sums, each step should be u·K² times the one before. But rounding
// errors that are all alike, as those of dummies are, pile up in one direction, which takes about
// 1/√rank of a step. So u is measured from each step too, and the larger value counts.
func (e *Estimate) polish() {
	m, k := e.model, e.model.r.magnification
	if k == 0 {
		return
	}
	whole, latest := e.shiftedTerms()
	for coarseness := m.r.coarseness(); e.magnified(latest, whole, coarseness); {
		gain := e.correct(e.plainGradient())
		e.advance()
		step := max(e.stepTerms(), math.Sqrt(gain))
		if !(step < latest/4) { // the rounding of the pass itself is all that is left
			break
		}
		measured := step / latest * math.Sqrt(float64(m.Rank())) / (k * k)
		latest, coarseness = step, max(m.r.coarseness(), measured/verdict.Roundoff)
	}
}

func (e *Estimate) refineFromRows(goal Goal) {
	e.refine(goal, e.model.gradient)
	e.refined = true
}

// refine iterates the corrected seminormal equations RᵀR·δ = XᵀW·r, with r and the
// right side in doubled precision. Each round shrinks R·δ by about ε·condition,
// times any magnification.
func (e *Estimate) refine(goal Goal, gradient func(coef []wide.Float, response int) *gradient) {
	const rounds = 12
	m, previous := e.model, math.Inf(1)
	for range rounds {
		gain := e.correct(m.toOrigin(gradient(e.coef, e.column)))
		if !(gain < previous/4) {
			break
		}
		previous = gain
		e.advance()
		left := 16 * m.condition * max(1, m.r.magnification) * m.r.coarseness() * math.Sqrt(gain) // in roundoffs
		if left < verdict.Roundoff*e.terms || left < e.residual || goal == Coefficients && e.harmless(left) {
			break
		}
	}
	for _, j := range m.echelon.Kept { // what doubled precision cannot tell from 0 is 0
		if math.Abs(e.coef[j].Hi) < 64*verdict.Roundoff*verdict.Roundoff*e.terms*m.spread[j] {
			e.coef[j] = wide.Float{}
		}
	}
}

// toOrigin turns a gradient of the columns as given into that of the columns less their origin.
func (m *Model) toOrigin(g *gradient) *gradient {
	for _, j := range m.echelon.Kept {
		if m.anchor >= 0 && j != m.anchor {
			g.sums[j] = g.sums[j].Add(g.sums[m.anchor].Mul(wide.Float{Hi: -m.origin[j]}))
		}
	}
	return g
}

// correct sets the step and the residual from the gradient of the columns less their
// origin, which it releases. It returns what the step will take from RSS.
func (e *Estimate) correct(g *gradient) (gain float64) {
	m := e.model
	e.slope = scratch.Zeros(e.slope, m.r.Cols)
	for _, j := range m.echelon.Kept {
		e.slope[j] = g.sums[j].Hi
	}
	m.echelon.SolveTransposed(e.step, e.slope)
	gain = asm.Dot(e.step, e.step)
	e.residual = math.Sqrt(max(g.squares+g.penalty-gain, 0))
	g.release()
	return gain
}

// A gradient is XᵀW·r and rᵀW·r over some rows.
type gradient struct {
	sums    []wide.Float
	squares float64
	penalty float64 // what the penalties add to the squares
	lanes   []asm.WideSum
	plain   []float64
}

var idleGradients scratch.Pool[gradient]

func (g *gradient) release() {
	g.penalty = 0
	idleGradients.Put(g)
}

// A gradientPass is the parallel.Job that sums a gradient.
type gradientPass struct {
	pass
	leaves  parallel.Split
	coef    []wide.Float // nil for working precision
	columns []int        // whose sums are wanted in doubled precision
}

// gradient reads the data once, in doubled precision, for r = −[1 X y]·coef.
func (m *Model) gradient(coef []wide.Float, response int) *gradient {
	p := gradientPass{coef: coef, columns: m.echelon.Kept}
	p.start(m, response)
	return m.penalised(p.sum(100), coef)
}

// plainGradient is the same in working precision, for the columns less their origin.
// Its errors are those of a fold.
func (e *Estimate) plainGradient() *gradient {
	var p gradientPass
	p.startPlain(e)
	return e.model.penalised(p.sum(30), e.coef)
}

// sum makes the pass, which takes so many flops for each element.
func (p *gradientPass) sum(flops float64) *gradient {
	leaves, workers := p.pass.leaves(flops)
	p.leaves = leaves
	return parallel.Tree(leaves.Parts, workers, *p)
}

func (p gradientPass) Leaf(i int) *gradient {
	if p.coef == nil {
		return p.plainGradient(p.leaves, i)
	}
	return p.gradient(p.coef, p.columns, p.leaves, i)
}

func (gradientPass) Merge(left, right *gradient) *gradient {
	for j, sum := range right.sums {
		left.sums[j] = left.sums[j].Add(sum)
	}
	left.squares += right.squares
	right.release()
	return left
}

func (p *pass) plainGradient(leaves parallel.Split, leaf int) *gradient {
	m, g := p.model, idleGradients.Get()
	g.sums, g.squares = scratch.Zeros(g.sums, m.response), 0
	width := scratch.Padded(m.response)
	g.plain = scratch.Aligned(g.plain, 2*width)
	part, total := g.plain[:width], g.plain[width:]
	clear(total)
	rows, _ := p.Dims()
	p.each(leaves, leaf, p.blockRows(), func(b *block) {
		x, r, roots := p.plainResiduals(b.hi, b.first), b.hi, b.room
		if p.Weights == nil && m.r.N == int64(rows) {
			g.squares += asm.Dot(r, r)
		} else {
			p.rootsOf(roots, r, b.first)
			asm.Weigh(r, roots)
			g.squares += asm.Dot(r, r)
			asm.Weigh(r, roots)
		}
		clear(part)
		x.AddTransposed(r, part)
		asm.Axpy(1, part, total) // by blocks, so that errors do not pile up
		g.sums[0].Hi += asm.Dot(r, ones[:len(r)])
	})
	for j, sum := range total[:m.response-1] {
		g.sums[1+j].Hi = sum
	}
	return g
}

func (p *pass) gradient(coef []wide.Float, columns []int, leaves parallel.Split, leaf int) *gradient {
	m, g := p.model, idleGradients.Get()
	*g = gradient{sums: scratch.Zeros(g.sums, m.response), lanes: scratch.Zeros(g.lanes, m.response), plain: g.plain}
	rows, _ := p.Dims()
	p.each(leaves, leaf, fold.MaxTileRows, func(b *block) {
		p.load(b, nil)
		p.negated(b, coef, b.Cols)
		if m.r.N < int64(rows) {
			p.zeroUnused(b)
		}
		copy(b.room, b.hi)
		if p.weighted() {
			p.weighWide(b)
		}
		g.squares += asm.Dot(b.room, b.hi)
		for _, j := range columns {
			g.lanes[j].AddDot(b.Column(j), b.hi, b.lo)
			if p.Low != nil {
				g.lanes[j].AddDot(b.low.Column(j), b.hi, b.lo)
			}
		}
	})
	for _, j := range m.echelon.Kept {
		g.sums[j].Hi, g.sums[j].Lo = g.lanes[j].Value()
	}
	return g
}

// zeroUnused clears the rows of b that are no observations.
func (p *pass) zeroUnused(b *block) {
	used := b.room
	p.rowFactors(used, &b.Tile, b.first)
	if p.Weights != nil {
		markPositive(used)
	}
	asm.Weigh(b.hi, used)
	asm.Weigh(b.lo, used)
	for _, j := range p.model.echelon.Kept {
		asm.Weigh(b.Column(j), used)
		if p.Low != nil {
			asm.Weigh(b.low.Column(j), used)
		}
	}
}

// weighWide multiplies b.hi + b.lo by the weights themselves, since their
// square roots are rounded.
func (p *pass) weighWide(b *block) {
	for i, w := range p.weights(b.first, b.Rows) {
		if b.hi[i] != 0 {
			w = fold.Ldexp(w, -2*p.weightExp)
			product := wide.Product(b.hi[i], w)
			b.hi[i], b.lo[i] = product.Hi, product.Lo+b.lo[i]*w
		}
	}
}
