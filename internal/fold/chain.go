package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// chunkCols columns of a tile stay in the second-level cache while every
// earlier panel is applied to them.
const chunkCols = 192

// colsPerWorker keeps overlapping tiles several steps apart, and their steps longer
// than it takes to hand R from one core to another.
const colsPerWorker = 20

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
	panels       []panel
	observations int
}

var idleLinks scratch.Pool[link]

// run folds the chain and adds its observations to the triangle.
func (c chain) run(workers int) {
	c.height = c.into.Height
	c.into.Grow(c.height + c.tiles.N)
	workers = min(workers, c.tiles.Parts, c.into.Cols/colsPerWorker)
	if workers > 1 {
		c.overlap(workers)
		return
	}
	for i := range c.tiles.Parts {
		l := c.load(i)
		c.foldTile(l, nil)
		c.finish(l)
	}
}

// overlap runs several tiles at once, each a step behind the one before.
func (c chain) overlap(workers int) {
	links := make([]*link, c.tiles.Parts)
	parallel.Pipeline(len(links), workers, func(i int, stage *parallel.Stage) bool {
		if links[i] == nil {
			links[i] = c.load(i)
		}
		if !c.foldTile(links[i], stage) || !stage.Await(math.MaxInt64) {
			return false
		}
		c.finish(links[i]) // in turn, after the last wait
		links[i] = nil
		return true
	})
}

func (c *chain) load(i int) (l *link) {
	if c.keep != nil {
		l = &c.keep[i]
	} else {
		l = idleLinks.Get()
	}
	lo, hi := c.tiles.Part(i)
	l.Resize(hi-lo, c.into.Cols)
	l.observations = c.src.Load(&l.Tile, c.first+lo)
	l.Scale(c.exp)
	c.plan(l, lo)
	if l.Abandoned {
		l.panels = l.panels[:0]
	}
	return l
}

func (c *chain) finish(l *link) {
	c.into.N += int64(l.observations)
	if c.keep == nil {
		idleLinks.Put(l)
	}
}

// foldTile takes the steps that the tile has left, or reports false at one that must wait.
func (c *chain) foldTile(l *link, stage *parallel.Stage) (finished bool) {
	cols, r := c.into.Cols, c.into.rows()
	for left := 0; left < cols; left += chunkCols {
		right := min(left+chunkCols, cols)
		for k := range l.panels {
			p := &l.panels[k]
			if p.column >= right {
				break
			}
			step := int64(left)<<32 + int64(p.column) + 1
			if stage.Passed(step) {
				continue
			}
			if !stage.Await(step) {
				return false
			}
			if p.column >= left {
				p.clear(&l.Tile, r)
			}
			if next := max(left, p.column+width); next < right {
				p.apply(&l.Tile, &l.Tile, r, next, right)
			}
			stage.Finish(step)
		}
	}
	return true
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
