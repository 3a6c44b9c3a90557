// Package table reads a CSV file, as people save it, into a regression design.
//
// It finds the header in the first lines, cuts the rest into blocks of whole
// records, and parses the blocks on all cores into chunks, which have a number
// for each cell in use. A plain number gets its value at once. Any other cell
// gets the code of its level, and waits while some notation still fits all of
// its column. At the end of the file, or of a stream's first chunks, each column
// is judged to be numbers, dates, a category, row labels or a mistake, and the
// waiting cells get their values. A design then expands the codes into dummies.
// docs/csv.md has the rules.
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
	maxDummyCells  = maxCells / 5                   // counting the squares that a fit makes of them
)

// A File is CSV text to be read once, from start to end.
type File struct {
	Reader io.Reader
	Name   string // for messages

	// Decimal ("point" or "comma") and Dates ("ymd", "dmy" or "mdy") settle the
	// columns whose own cells allow more than one reading.
	Decimal, Dates string

	// Missing, unless nil, replaces the usual markers of a missing value.
	Missing []string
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

	// Pairwise is for screening and selection, where a gap in one predictor does not cost
	// the others the row. A level is then kept if any of its rows has a
	// response; otherwise it needs a complete row.
	Pairwise bool

	// KeepEmpty keeps the columns that have no values, though they are not named.
	KeepEmpty bool

	// KeepTotals takes a row that sums others for an observation.
	KeepTotals bool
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

	// Unseen marks the rows with a level that a saved schema lacks, whose dummies
	// are NaN. It is nil unless the table was read by a schema.
	Unseen []bool

	Names  []string // of the columns of X, safe to print
	Groups []Group  // one for each category
	Gaps   []Gap    // one for each column in use that has missing values
	Notes  []string // for the user
	Schema Schema   // reads other files into the same columns

	lines    lineIndex
	firstRow int // in lines
}

// A Group is the dummies of one category.
type Group struct {
	Name    string
	Columns []int // of X
}

// A Gap counts the missing values in a column of the file.
type Gap struct {
	Name      string
	Rows      int
	Predictor bool
}

// Line returns the line of the file, counted from 1, on which a row starts.
func (t *Table) Line(row int) int { return t.lines.line(t.firstRow + row) }

// Read reads the whole of a file.
func Read(f File, spec Spec) (*Table, error) {
	return newReader(f, spec).read()
}
