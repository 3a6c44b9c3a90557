package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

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
	g.sums, g.squares = scratch.Zeros(g.sums, m.designCols), 0
	width := scratch.Padded(m.designCols)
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
	for j, sum := range total[:m.designCols-1] {
		g.sums[1+j].Hi = sum
	}
	return g
}

func (p *pass) gradient(coef []wide.Float, columns []int, leaves parallel.Split, leaf int) *gradient {
	m, g := p.model, idleGradients.Get()
	*g = gradient{sums: scratch.Zeros(g.sums, m.designCols), lanes: scratch.Zeros(g.lanes, m.designCols), plain: g.plain}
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
