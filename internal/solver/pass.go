package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/wide"
)

// A pass reads the data again, in the model's units and with one response.
type pass struct {
	reader
	model    *Model
	response int       // its column in the model
	units    []int     // of the columns of [1 X y]; nil if all are 0
	negCoef  []float64 // minus the coefficients of those columns, in a plain pass: one in working precision
}

// start readies a zero pass.
func (p *pass) start(m *Model, response int) {
	p.Problem = m.data
	p.model, p.response, p.weightExp = m, response, m.r.Exponent(0)
	if rows, responses := m.data.Y.Dims(); responses > 1 {
		p.Y = *m.data.Y.Slice(0, rows, response-m.designCols, response-m.designCols+1)
	}
	if m.r.Exp != nil {
		p.units = make([]int, m.designCols+1)
		for j := range p.units {
			p.units[j] = m.r.Unit(p.column(j))
		}
	}
}

// column returns the model's number for column j of [1 X y].
func (p *pass) column(j int) int {
	if j == p.model.designCols {
		return p.response
	}
	return j
}

// anchoredShift returns the origins of [1 X y] in the caller's units.
// It reuses the memory of old.
func (p *pass) anchoredShift(old []float64) []float64 {
	shift := scratch.Zeros(old, p.model.designCols+1)
	for j := range shift {
		if p.model.anchor >= 0 && j != p.model.anchor {
			shift[j] = p.model.r.Shift[p.column(j)]
		}
	}
	return shift
}

// leaves cuts the rows by their shape alone, and says how many workers suit a pass
// of so many flops for each element.
func (p *pass) leaves(flops float64) (leaves parallel.Split, workers int) {
	rows, cols := p.Dims()
	leaves = fold.Leaves(rows, min(cols, 64))
	if cols > 512 {
		leaves = parallel.Chunks(rows, 128, asm.PanelRows)
	}
	return leaves, p.Threads.Workers(flops * float64(rows) * float64(cols))
}

// A block is some rows of a pass, with room for a copy of them and for vectors of their height.
type block struct {
	first, height int
	fold.Tile
	low    fold.Tile // of Problem.Low
	hi, lo []float64 // a vector in doubled precision
	room   []float64
}

var idleBlocks scratch.Pool[block]

// place moves b to some rows, and loads nothing.
func (b *block) place(first, rows int) {
	b.first, b.height = first, rows
	b.hi, b.lo, b.room = scratch.Aligned(b.hi, rows), scratch.Aligned(b.lo, rows), scratch.Aligned(b.room, rows)
}

// load fills b's tile without weights, and with its gaps.
func (p *pass) load(b *block, shift []float64) {
	first, rows := b.first, b.height
	b.Resize(rows, p.model.designCols+1)
	p.loadUnweighted(&b.Tile, first, shift)
	b.Scale(p.units)
	if p.Low != nil {
		b.low.Resize(rows, b.Cols)
		clear(b.low.Data)
		b.low.Load(1, p.Low, first, nil)
		b.low.Scale(p.units)
	}
}

// each visits one leaf in empty blocks of up to the given height. It stops short if the
// call is cancelled.
func (p *pass) each(leaves parallel.Split, leaf, height int, visit func(b *block)) {
	b := idleBlocks.Get()
	defer idleBlocks.Put(b)
	start, end := leaves.Part(leaf)
	tiles := parallel.Chunks(end-start, height, asm.PanelRows)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		if p.Cancelled() != nil {
			return
		}
		b.place(start+lo, hi-lo)
		visit(b)
	}
}

// startPlain readies a pass in working precision, over the columns less their origin.
func (p *pass) startPlain(e *Estimate) {
	p.start(e.model, e.column)
	e.shift = p.anchoredShift(e.shift)
	e.negCoef = scratch.Zeros(e.negCoef, len(e.shift))
	for j := range e.negCoef {
		e.negCoef[j] = -e.shiftedCoef[p.column(j)].Hi
	}
	p.shift, p.negCoef = e.shift, e.negCoef
}

// blockRows returns the height of a block that is read twice. Short blocks keep memory busy
// throughout, but a column-major one needs runs of some length.
func (p *pass) blockRows() int {
	shortest := 64
	if _, rowStride, _ := p.X.Raw(); rowStride > 1 && len(p.negCoef) > 64 {
		shortest = asm.PanelRows
	}
	return min(max(1536/len(p.negCoef)&^(asm.PanelRows-1), shortest), fold.MaxTileRows)
}

// plainResiduals sets r = (y − s_y) − b₀ − Σ bⱼ·(xⱼ − sⱼ) from row first on, for the origins s and
// the shifted coefficients b, with NaN for a gap. It returns those rows of X.
// It reads X where that lies, and so needs a model without units.
func (p *pass) plainResiduals(r []float64, first int) (x asm.Shifted) {
	rows, last := len(r), len(p.negCoef)-1
	y, rowStride, colStride := p.Y.Raw()
	asm.Pack(rows, 1, r, 0, y[first*rowStride:], rowStride, colStride, p.shift[last:])
	x = asm.Shifted{Rows: rows, Cols: last - 1, RowStride: 1, Shift: p.shift[1:]}
	if data, rowStride, colStride := p.X.Raw(); x.Cols > 0 {
		x.Data, x.RowStride, x.ColStride = data[first*rowStride:], rowStride, colStride
	}
	x.AddProduct(p.negCoef[0], p.negCoef[1:], r, nil)
	return x
}

// negated sets b.hi + b.lo to minus a combination of the first columns, in doubled
// precision. Rows with gaps in those get NaN. The block has no shift.
func (p *pass) negated(b *block, coef []wide.Float, cols int) {
	clear(b.hi)
	clear(b.room)
	for j := range cols {
		c := coef[p.column(j)]
		asm.AxpyWide(-c.Hi, b.Column(j), b.hi, b.room)
		if c.Lo != 0 {
			asm.Axpy(-c.Lo, b.Column(j), b.room)
		}
		if p.Low != nil {
			asm.Axpy(-c.Hi, b.low.Column(j), b.room)
		}
	}
	clear(b.lo)
	asm.AxpyWide(1, b.room, b.hi, b.lo) // hi has cancelled, so the errors may outweigh it
}
