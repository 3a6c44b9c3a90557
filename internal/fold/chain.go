package fold

import (
	"math"
	"runtime"
	"sync/atomic"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// chunkCols columns of a tile stay in the second-level cache while every
// earlier panel is applied to them.
const chunkCols = 192

// widthToOverlap is where a step outlasts handing R from one core to another.
const widthToOverlap = 32

// A chain folds a range of rows into one triangle, tile after tile.
type chain struct {
	into   *Triangle
	src    Source
	first  int
	tiles  parallel.Split
	exp    []int  // scales the columns of each tile, if not nil
	upper  bool   // the source is a triangle, whose zeros can be skipped
	keep   []link // receives the reflectors, if not nil
	height int    // of the triangle at the start
}

// A link is one tile of a chain, with the panels that cleared it.
type link struct {
	Tile
	panels []panel
}

var idleLinks scratch.Pool[link]

// run folds the chain and adds its observations to the triangle.
func (c chain) run(workers int) {
	c.height = c.into.Height
	c.into.Grow(c.height + c.tiles.N)
	if workers > 1 && c.tiles.Parts > 1 && c.into.Cols >= widthToOverlap {
		c.overlap(workers)
		return
	}
	for i := range c.tiles.Parts {
		c.into.N += int64(c.foldTile(i, nil, nil))
	}
}

// overlap runs several tiles at once, each a step behind the one before.
func (c chain) overlap(workers int) {
	var observations atomic.Int64
	marks := make([]progress, c.tiles.Parts+1)
	marks[0].reach(math.MaxInt64)
	parallel.For(c.tiles.Parts, workers, func(i int) {
		observations.Add(int64(c.foldTile(i, &marks[i], &marks[i+1])))
		marks[i+1].reach(math.MaxInt64)
	})
	c.into.N += observations.Load()
}

func (c *chain) foldTile(i int, before, own *progress) (observations int) {
	var l *link
	if c.keep != nil {
		l = &c.keep[i]
	} else {
		l = idleLinks.Get()
		defer idleLinks.Put(l)
	}
	lo, hi := c.tiles.Part(i)
	cols, r := c.into.Cols, c.into.rows()
	l.Resize(hi-lo, cols)
	observations = c.src.Load(&l.Tile, c.first+lo)
	l.Scale(c.exp)
	c.plan(l, lo)
	for left := 0; left < cols; left += chunkCols {
		right := min(left+chunkCols, cols)
		for k := range l.panels {
			p := &l.panels[k]
			if p.column >= right {
				break
			}
			step := int64(left)<<32 + int64(p.column) + 1
			before.await(step)
			if p.column >= left {
				p.clear(&l.Tile, r)
			}
			if next := max(left, p.column+width); next < right {
				p.apply(&l.Tile, &l.Tile, r, next, right)
			}
			own.reach(step)
		}
	}
	return observations
}

// plan lays out the panels of the tile that starts at row top of the chain.
func (c *chain) plan(l *link, top int) {
	height := min(c.height+top, l.Cols)
	start, end := 0, min(height+l.Rows, l.Cols)
	if c.upper {
		start = top
	}
	n := roundUp(end-start, width) / width
	if cap(l.panels) < n {
		l.panels = make([]panel, n)
	}
	l.panels = l.panels[:n]
	for k := range l.panels {
		p := &l.panels[k]
		p.column = start + k*width
		p.offset = p.column - height
		p.from, p.to = max(-p.offset, 0), min(end-p.column, width)
		p.lo, p.hi = max(p.offset+p.to, 0)&^(asm.PanelRows-1), l.Padded()
		if c.upper {
			p.hi = min(p.hi, roundUp(p.column+width-top, asm.PanelRows))
		}
	}
}

// A progress is the last step that a tile has finished. A nil one is no tile.
type progress struct {
	step atomic.Int64
	_    [56]byte // a cache line to itself
}

func (p *progress) reach(step int64) {
	if p != nil {
		p.step.Store(step)
	}
}

// await spins, since a step is over sooner than a thread can sleep and wake.
func (p *progress) await(step int64) {
	for spins := 1; p != nil && p.step.Load() < step; spins++ {
		if spins%4096 == 0 {
			runtime.Gosched()
		}
	}
}
