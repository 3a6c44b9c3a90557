// Package gappy takes sums over columns that have gaps, for screens, correlations
// and searches.
//
// Each of those needs, for every column, the products of a few shared vectors over
// the rows that the column has. One pass multiplies the columns by the vectors, with
// 0 in each gap, and notes the rows that are present. The products of the vectors with
// each other are then their totals less what falls in the column's gaps, which costs
// in proportion to the gaps.
//
// Rows come in tiles of [asm.SetRows]. No sum depends on the number of threads.
package gappy

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/mat"
)

// Tiles returns how many tiles hold so many rows.
func Tiles(rows int) int { return (rows + asm.SetRows - 1) / asm.SetRows }

// LeastSum is a sum of squares above which underflow has taken nothing that counts.
const LeastSum = 0x1p-600

// A Map has, for each column, the rows that are present in each tile.
type Map [][]asm.RowSet

// NewMap returns a map in which no row is present.
func NewMap(rows, cols int) Map {
	m, tiles := make(Map, cols), Tiles(rows)
	sets := make([]asm.RowSet, cols*tiles)
	for j := range m {
		m[j] = sets[j*tiles:][:tiles]
	}
	return m
}

// A column's sums come in runs: its squares, and then its products with a few vectors.
const run = 1 + asm.ProjectedVectors

// Sums returns how many sums [Project] takes of a column, with so many vectors. The first is its squares.
func Sums(vectors int) int { return (vectors + run - 2) / (run - 1) * run }

// Product finds a column's product with vector a among its sums.
func Product(sums []float64, a int) float64 { return sums[a/(run-1)*run+1+a%(run-1)] }

type workspace struct {
	asm.Projector
	sets []asm.RowSet
}

var idleWorkspaces scratch.Pool[workspace]

// Project adds up a block of root·(x − shift), column after column, and notes which rows
// are present, unless that map is empty. The vectors are columns too, and the block starts a tile.
func Project(sums []float64, present Map, x, vectors *mat.Dense, roots, shift []float64, b Block) {
	space := idleWorkspaces.Get()
	defer idleWorkspaces.Put(space)
	_, k := vectors.Dims()
	data, rowStride, colStride := x.Raw()
	table, down, across := vectors.Raw()
	space.sets = scratch.Zeros(space.sets, b.Right-b.Left)
	for top := b.Top; top < b.Bottom; top += asm.SetRows {
		corner, bottom := data[top*rowStride+b.Left*colStride:], min(top+asm.SetRows, b.Bottom)
		for a := 0; a < k; a += asm.ProjectedVectors {
			space.Load(roots[top:bottom], min(asm.ProjectedVectors, k-a), table[top*down+a*across:], down, across)
			space.Project(corner, rowStride, colStride, shift[b.Left:b.Right], sums[Sums(a):], Sums(k), space.sets)
		}
		for j := b.Left; j < min(b.Right, len(present)); j++ {
			present[j][top/asm.SetRows] = space.sets[j-b.Left]
		}
	}
}

// A Table holds vectors row by row. It has room for whole tiles, and for reading each
// row in whole lanes.
type Table struct {
	Data            []float64
	Vectors, Stride int
}

// Rows are those among All that are in Set if Present, and otherwise those that are not.
type Rows struct {
	All, Set []asm.RowSet
	Present  bool
}

// AddGram adds the products of the vectors over some rows to the upper triangle of g, as
// [asm.RowList.AddGram] does. It sums pairwise.
func (t *Table) AddGram(g []float64, ldg int, rows Rows, list *asm.RowList) {
	t.addTiles(g, ldg, &rows, list, 0, len(rows.All))
}

func (t *Table) addTiles(g []float64, ldg int, rows *Rows, list *asm.RowList, lo, hi int) {
	const leafTiles, batchRows = 32, 64
	if middle := (lo + hi) / 2; hi-lo > leafTiles {
		lower := zeroSums(len(g))
		t.addTiles(g, ldg, rows, list, lo, middle)
		t.addTiles(*lower, ldg, rows, list, middle, hi)
		addSums(&g, lower)
		return
	}
	for lo < hi {
		for list.Reset(t.Stride); lo < hi && len(list.Starts()) < batchRows; lo++ {
			list.Add(&rows.All[lo], &rows.Set[lo], rows.Present, lo)
		}
		list.AddGram(t.Vectors, t.Data, g, ldg)
	}
}
