// Package table reads a CSV file, as people save it, into a regression design.
//
// It finds the header in the first lines, cuts the rest into blocks of whole
// records, and parses the blocks on all cores into chunks, which have a number
// for each cell in use. A plain number gets its value at once. Any other cell
// gets the code of its level, and waits while some notation still fits all of
// its column. At the end of the file, or of a stream's first chunks, each column
// is judged to be numbers, dates, a category, row labels or a mistake, and the
// waiting cells get their values. A design then expands the codes into dummies,
// and works out the terms. docs/csv.md has the rules.
package table

import (
	"io"
	"math/bits"
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/settings"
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
	// columns whose own cells allow more than one reading. Dates may also be "none",
	// which keeps numbers such as 20230102 from being read as dates.
	Decimal, Dates string

	// Missing, unless nil, replaces the usual markers of a missing value.
	Missing []string
}

// A Spec says which columns to use, and how. The response, the predictors and those
// required may be terms: log(a), sqrt(a), a^2 or a:b.
type Spec struct {
	Response   string
	Predictors []string // if empty, all columns without another use, except row labels
	Weights    string   // optional
	Cluster    string   // optional
	Excluded   []string // columns that an empty Predictors does not take in
	Factors    []string // categories even if they hold numbers; predictors, unless a term has them
	Required   []string // predictors, whether or not Predictors takes them in

	// NoIntercept gives the first category a dummy for each of its levels.
	NoIntercept bool

	// AllLevels does so for every category.
	AllLevels bool

	// Pairwise is for screening and selection, where a gap in one predictor does not cost
	// the others the row. A level is then kept if any of its rows has a
	// response; otherwise it needs a complete row.
	Pairwise bool

	// Screen is for models that each hold the required terms and one more. It keeps the
	// columns that have no values, and gives a category one column of level numbers.
	Screen bool

	// Labels keeps the text that names each row, if the file has any.
	Labels bool

	// KeepTotals takes a row that sums others for an observation.
	KeepTotals bool
}

// A Table is a design with its response. Missing values are NaN; none is infinite.
type Table struct {
	Rows    int
	X       []float64 // Rows × len(Names), row-major, with no intercept
	Low     []float64 // what rounding took from each element of X; nil unless that matters
	Y       []float64
	Weights []float64 // nil unless asked for

	// Clusters numbers each row's cluster from 0, and is nil unless asked for.
	// A row that lacks one has a NaN in Y, so that no fit uses it.
	Clusters     []int
	ClusterNames []string // by number

	// Unseen marks the rows with a level that a saved schema lacks, whose dummies
	// are NaN. It is nil unless the table was read by a schema.
	Unseen []bool

	Names  []string        // of the columns of X, safe to print
	Groups []settings.Term // one for each term that has dummies
	Notes  []string        // for the user
	Schema Schema          // reads other files into the same columns

	// In these a term is known by its first column.
	Required   []int         // the terms that the spec requires
	Categories []int         // those that are level numbers
	Needs      map[int][]int // the terms that are parts of each interaction

	Labelled bool // the rows have labels

	gaps     []gapCount
	lines    lineIndex
	labels   labelList
	firstRow int // in lines and labels
}

// A gapCount is the number of missing values in a column of the file, in one of its uses.
type gapCount struct {
	plain.Tally
	role role
}

// Gaps counts the missing values in each column of the file that has some, and that a fit of some terms uses.
func (t *Table) Gaps(terms Schema) (gaps []plain.Tally) {
	index, listed := terms.index(), map[string]bool{}
	for _, g := range t.gaps { // the largest first, so that a column with two uses has its worse count
		if used := g.role != predictor || index[g.Name] != nil; used && !listed[g.Name] {
			gaps, listed[g.Name] = append(gaps, g.Tally), true
		}
	}
	return gaps
}

// Line returns the line of the file, counted from 1, on which a row starts.
func (t *Table) Line(row int) int { return t.lines.line(t.firstRow + row) }

// Label returns the text that names a row, which may be empty.
func (t *Table) Label(row int) string {
	if !t.Labelled {
		return ""
	}
	return t.labels.at(t.firstRow + row)
}

// Keep cuts the design down, in place, to some columns in rising order. It forgets the terms.
func (t *Table) Keep(columns []int) {
	width := len(t.Names)
	t.X, t.Low, t.Names = keep(t.X, width, columns), keep(t.Low, width, columns), keep(slices.Clone(t.Names), width, columns)
	t.Groups, t.Required, t.Needs = nil, nil, nil
}

func keep[T any](rows []T, width int, columns []int) []T {
	kept := rows[:0]
	for at := 0; at < len(rows); at += width {
		for _, j := range columns {
			kept = append(kept, rows[at+j])
		}
	}
	return kept
}
