// Package table reads a CSV file, as people save it, into a regression design.
//
// It finds the header in the first lines, cuts the rest into blocks of whole
// records, and parses the blocks on all cores into one number for each cell in
// use. What a column is (numbers, dates, a category, row labels or a mistake)
// follows from all its cells, never from a sample. docs/csv.md has the rules.
package table

import (
	"io"
	"math/bits"
)

// Limits of size. A file past one of them is refused.
const (
	maxColumns     = 1_000_000
	maxLevels      = 5_000
	maxRecordBytes = 64 << 20
	maxCells       = 1 << (24 + 3*bits.UintSize/32) // 8 GiB of numbers, or 1 GiB on 32-bit systems
)

// A File is CSV text to be read once, from start to end.
type File struct {
	Reader io.Reader
	Name   string // for messages

	// Decimal is '.' or ',' to settle a file whose numbers all look like
	// 1.234 or 1,234. If it is 0, the other numbers in the file must settle it.
	Decimal rune

	// Progress, if set, is told the number of bytes read so far. It is called
	// often, on the caller's goroutine.
	Progress func(bytes int64)
}

// A Spec says which columns to use, and how.
type Spec struct {
	Response   string
	Predictors []string // if empty, all columns without another use, except row labels
	Weights    string   // optional
	Cluster    string   // optional
	Factors    []string // predictors that are categories even if they hold numbers
	Required   []string // predictors, whether or not Predictors takes them in

	// NoIntercept gives the first category a dummy for each of its levels.
	NoIntercept bool

	// AllLevels does so for every category.
	AllLevels bool

	// Pairwise is for screening, where a gap in one predictor does not cost
	// the others the row. A level is then kept if any of its rows has a
	// response; otherwise it needs a complete row.
	Pairwise bool
}

// A Table is a design with its response. Missing values are NaN; none is infinite.
type Table struct {
	Rows    int
	X       []float64 // Rows × len(Names), row-major, with no intercept
	Y       []float64
	Weights []float64 // nil unless asked for

	// Clusters numbers each row's cluster from 0, and is nil unless asked for.
	// A row that lacks one has a NaN in Y, so that no fit uses it.
	Clusters []int

	Names  []string // of the columns of X, safe to print
	Groups []Group  // one for each category
	Notes  []string // for the user
	Schema Schema   // reads other files into the same columns

	lines lineIndex
}

// A Group is the dummies of one category.
type Group struct {
	Name    string
	Columns []int // of X
}

// Line returns the line of the file, counted from 1, on which a row starts.
func (t *Table) Line(row int) int { return t.lines.line(row) }

// Read reads the whole of a file.
func Read(f File, spec Spec) (*Table, error) {
	return newReader(f).read(spec)
}
