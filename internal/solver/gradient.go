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
	lanes   []asm.WideSum
}

var idleGradients scratch.Pool[gradient]

func (g *gradient) release() { idleGradients.Put(g) }

// gradient reads the data once, in doubled precision.
func (m *Model) gradient(e *Estimate, data *Problem) *gradient {
	p := m.pass(data, e.Column)
	leaves, workers := p.leaves(100)
	if leaves.Parts == 1 {
		return p.gradient(e, leaves, 0)
	}
	shared := p // the closure would move p to the heap, for small problems too
	return parallel.Reduce(leaves.Parts, workers, func(leaf int) *gradient {
		return shared.gradient(e, leaves, leaf)
	}, func(left, right *gradient) *gradient {
		for j, sum := range right.sums {
			left.sums[j] = left.sums[j].Add(sum)
		}
		left.squares += right.squares
		right.release()
		return left
	})
}

func (p *pass) gradient(e *Estimate, leaves parallel.Split, leaf int) *gradient {
	m, g := p.model, idleGradients.Get()
	*g = gradient{sums: scratch.Zeros(g.sums, m.Response), lanes: scratch.Zeros(g.lanes, m.Response)}
	rows, _ := p.Dims()
	p.each(leaves, leaf, fold.MaxTileRows, func(b *block) {
		p.load(b, nil)
		p.negated(b, e.Coef)
		if m.N < int64(rows) {
			p.zeroUnused(b)
		}
		copy(b.room, b.hi)
		if p.Weights != nil {
			p.weighWide(b)
		}
		g.squares += asm.Dot(b.room, b.hi)
		for _, j := range m.Kept {
			g.lanes[j].AddDot(b.Column(j), b.hi, b.lo)
			if p.Low != nil {
				g.lanes[j].AddDot(b.low.Column(j), b.hi, b.lo)
			}
		}
	})
	for _, j := range m.Kept {
		g.sums[j].Hi, g.sums[j].Lo = g.lanes[j].Value()
	}
	return g
}

// zeroUnused clears the rows of b that are no observations.
func (p *pass) zeroUnused(b *block) {
	used := b.room
	p.rowFactors(used, &b.Tile, b.first)
	for i := 0; p.Weights != nil && i < len(used); i++ {
		if used[i] > 0 {
			used[i] = 1
		}
	}
	asm.Weigh(b.hi, used)
	asm.Weigh(b.lo, used)
	for _, j := range p.model.Kept {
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
