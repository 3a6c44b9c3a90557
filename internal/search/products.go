package search

import (
	"maps"
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// products are parts of ZᵀWZ over the model's observations, where Z is [1 X y] less
// its shifts, with 0 in each gap: the diagonal, the block of each group, and a few rows.
type products struct {
	search  *Search
	roots   []float64 // √w, and 0 in a row that the model lacks
	shift   []float64
	with    map[int][]float64  // the rows, by column number
	blocks  map[int]*mat.Dense // by term
	squares []float64          // the diagonal
	peaks   []float64          // the diagonal before any rows were taken out; the rounding errors scale with it

	used     []asm.RowSet // the model's observations, in each tile
	complete []asm.RowSet // those that no term lacks
	present  gappy.Map    // by term
}

// newProducts starts with no sums. The shifts come from a sample of the observations.
func newProducts(s *Search, roots []float64, sample []int) *products {
	_, cols := s.Data.Dims()
	p := &products{
		search: s, roots: roots, used: make([]asm.RowSet, gappy.Tiles(len(roots))), shift: make([]float64, cols),
		with: map[int][]float64{}, blocks: map[int]*mat.Dense{}, squares: make([]float64, cols),
	}
	for i, root := range roots {
		if root > 0 {
			p.used[i/asm.SetRows][i%asm.SetRows/64] |= 1 << (i % 64)
		}
	}
	if s.Intercept {
		solver.ChooseShifts(p.shift[1:], &s.Data.X, sample)
		solver.ChooseShifts(p.shift[cols-1:], &s.Data.Y, sample)
	}
	for i, term := range s.Terms {
		if width := len(term.Columns); 1 < width && width < len(roots) && !slices.Contains(s.members, i) {
			p.blocks[i] = mat.NewDense(width, width, nil)
		}
	}
	return p
}

// keep forgets the products of other columns than those given, and reads the data for
// those that are new. The first call also finds the gaps, the diagonal and the blocks.
func (p *products) keep(columns []int) error {
	maps.DeleteFunc(p.with, func(column int, _ []float64) bool { return !slices.Contains(columns, column) })
	columns = slices.DeleteFunc(columns, func(column int) bool { return p.with[column] != nil })
	for _, column := range columns {
		p.with[column] = make([]float64, len(p.squares))
	}
	job := pass{products: p, data: p.search.Data, roots: p.roots, sign: 1}
	if p.peaks != nil {
		job.multiply(columns)
		return nil
	}
	job.diagonal, job.found = true, gappy.NewMap(job.data.Dims())
	job.multiply(columns)
	p.noteGaps(job.found)
	p.peaks = slices.Clone(p.squares)
	if !fold.Finite(p.peaks) {
		return p.search.Data.FirstBadValue() // nil after a mere overflow, which costs the column its bounds
	}
	return nil
}

// noteGaps finds the rows of each term, from those of the columns.
func (p *products) noteGaps(columns gappy.Map) {
	p.present, p.complete = make(gappy.Map, len(p.search.Terms)), slices.Clone(p.used)
	for i, term := range p.search.Terms {
		present, most := columns[term.Columns[0]], 0
		for _, column := range term.Columns {
			most = max(most, asm.CommonRows(columns[column], p.used))
			intersect(present, columns[column])
		}
		if asm.CommonRows(present, p.used) < most {
			delete(p.blocks, i) // its columns' products cover different rows
		}
		p.present[i] = present
		intersect(p.complete, present)
	}
}

// intersect keeps the rows of a that are also in b.
func intersect(a, b []asm.RowSet) {
	for t := range a {
		for w, word := range b[t] {
			a[t][w] &= word
		}
	}
}

// restrict takes out the rows that a term lacks. It fails if they are so many, or so
// heavy, that it is better to start again.
func (p *products) restrict(term int) bool {
	var list asm.RowList
	list.Reset(1)
	for t := range p.used {
		list.Add(&p.used[t], &p.present[term][t], false, t)
	}
	lost := list.Starts()
	if len(lost) == 0 || len(lost) > len(p.roots)/4 {
		return len(lost) == 0
	}
	room, roots := idleRooms.Get(), make([]float64, len(lost))
	defer idleRooms.Put(room)
	intersect(p.used, p.present[term])
	for k, i := range lost {
		roots[k], p.roots[i] = p.roots[i], 0
	}
	data := *p.search.Data
	data.X = *Take(room, data.X.T(), lost, data.Threads).T()
	data.Y = *Take(new([]float64), data.Y.T(), lost, 1).T()
	job := pass{products: p, data: &data, roots: roots, sign: -1, diagonal: true}
	job.multiply(slices.Sorted(maps.Keys(p.with)))
	return p.squares[0] > p.peaks[0]/16
}

// size bounds the norm of a column as given, from above.
func (p *products) size(column int) float64 {
	return p.peakNorm(column) + math.Abs(p.shift[column])*p.peakNorm(0)
}

// absent reports whether a column has only zeros left, like the dummy of a rare level.
func (p *products) absent(column int) bool {
	return p.squares[column] == 0 && p.with[0][column] == 0 && p.with[len(p.squares)-1][column] == 0
}

// peakNorm is NaN if the column's products may have left the range of a float64.
func (p *products) peakNorm(column int) float64 {
	if norm := math.Sqrt(p.peaks[column]); norm > 0 && fold.Moderate(norm) {
		return norm
	}
	return math.NaN()
}
