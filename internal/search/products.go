package search

import (
	"maps"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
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
	peaks   []float64          // the diagonal before any rows were taken out, which sets the rounding

	gaps    gapMap
	missing [][]int // by term, the model's rows that it lacks
	gappy   []bool  // for each tile of rows, whether any term did so at first
}

// newProducts starts with no sums. The shifts come from a sample of the observations.
func newProducts(s *Search, roots []float64, sample []int) *products {
	_, cols := s.Data.Dims()
	p := &products{
		gaps: newGapMap(len(roots), cols), search: s, roots: roots, shift: make([]float64, cols),
		with: map[int][]float64{}, blocks: map[int]*mat.Dense{}, squares: make([]float64, cols),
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
	spare := make([][]float64, len(columns))
	for column, row := range p.with {
		if !slices.Contains(columns, column) {
			spare = append(spare, row)
			delete(p.with, column)
		}
	}
	columns = slices.DeleteFunc(columns, func(column int) bool { return p.with[column] != nil })
	for k, column := range columns {
		p.with[column] = scratch.Zeros(spare[len(spare)-1-k], len(p.squares))
	}
	job := pass{products: p, data: p.search.Data, columns: columns, survey: p.peaks == nil, diagonal: p.peaks == nil}
	if job.run(p.roots, 1); !job.survey {
		return nil
	}
	p.listGaps()
	if p.peaks = slices.Clone(p.squares); !fold.Finite(p.peaks) {
		return p.search.Data.FirstBadValue()
	}
	return nil
}

// listGaps turns the map of the columns' gaps into lists for the terms.
func (p *products) listGaps() {
	p.missing, p.gappy = make([][]int, len(p.search.Terms)), make([]bool, p.gaps.words)
	var rows []int
	for i, term := range p.search.Terms {
		var alike bool
		if rows, alike = p.gaps.appendRows(rows[:0], term.Columns, p.roots); !alike {
			delete(p.blocks, i) // its columns' products cover different rows
		}
		p.missing[i] = append(p.missing[i], rows...)
		for _, row := range rows {
			p.gappy[row/tileRows] = true
		}
	}
}

// restrict takes out the rows that a term lacks. It fails if they are so many, or so
// heavy, that it is better to start again.
func (p *products) restrict(term int) bool {
	data, lost := *p.search.Data, p.missing[term]
	rows, _ := data.Dims()
	if len(lost) == 0 || len(lost) > rows/4 {
		return len(lost) == 0
	}
	room, roots := passRooms.Get(), make([]float64, len(lost))
	defer passRooms.Put(room)
	for k, i := range lost {
		roots[k], p.roots[i] = p.roots[i], 0
	}
	data.X, data.Y = *Take(&room.sums, data.X.T(), lost, data.Threads).T(), *Take(&room.left, data.Y.T(), lost, 1).T()
	job := pass{products: p, data: &data, columns: slices.Sorted(maps.Keys(p.with)), diagonal: true}
	job.run(roots, -1)
	for i, rows := range p.missing {
		p.missing[i] = slices.DeleteFunc(rows, func(row int) bool { return p.roots[row] == 0 })
	}
	return p.squares[0] > p.peaks[0]/16
}

// peakNorm is NaN if the column's products may have left the range of a float64.
func (p *products) peakNorm(column int) float64 {
	if norm := math.Sqrt(p.peaks[column]); norm > 0 && fold.Moderate(norm) {
		return norm
	}
	return math.NaN()
}
