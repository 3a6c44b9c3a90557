// Package solver is the numerical core that lsq and stats share.
//
// A [Problem] is read once into a [Reduction], the triangle of [1 X Y]. A
// [Model] decides which columns to keep, and gives each response an [Estimate].
// The data is read again only for residuals, or to refine in doubled precision
// what would otherwise lose digits.
//
// Columns are numbered as in that triangle: 0 is the ones, X starts at 1. The
// ones are there even without an intercept. They let every other column be
// shifted by one of its own values, which is exact for timestamps and the like,
// and which changes only the triangle's first row.
package solver

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// MaxCols bounds the side of a triangle: 32,768, which takes 8 GB, or 8,192 on
// 32-bit processors. A wider problem passes if it has few enough rows.
const MaxCols = 1 << (13 + 2*(math.MaxInt>>62))

// A Problem is the data of a weighted least-squares fit. It is only read.
type Problem struct {
	X, Y        mat.Dense
	Low         *mat.Dense // what rounding took from each element of X, if known
	Weights     []float64
	SkipMissing bool // drop the rows that hold NaN, rather than refuse them
	Threads     parallel.Limit
}

// Set takes x and one response.
func (p *Problem) Set(x *mat.Dense, y []float64) error {
	return p.SetMany(x, mat.NewDenseColMajor(len(y), 1, y))
}

// SetMany takes x and a response in each column of y. Any weights are set already.
func (p *Problem) SetMany(x, y *mat.Dense) error {
	rows, cols := x.Dims()
	responseRows, responses := y.Dims()
	switch {
	case responseRows != rows:
		return fmt.Errorf("%w: x has %d rows and y has %d", mat.ErrShape, rows, responseRows)
	case p.Weights != nil && len(p.Weights) != rows:
		return fmt.Errorf("%w: x has %d rows and weights has %d", mat.ErrShape, rows, len(p.Weights))
	case rows == 0:
		return fmt.Errorf("%w: x has none", mat.ErrTooFewRows)
	case min(rows, cols+responses) > MaxCols:
		return fmt.Errorf("%w: %d columns, and the limit is %d", mat.ErrTooLarge, cols+responses, MaxCols)
	}
	p.X, p.Y = *x, *y
	return nil
}

// Dims returns the shape of [1 X Y].
func (p *Problem) Dims() (rows, cols int) {
	rows, predictors := p.X.Dims()
	_, responses := p.Y.Dims()
	return rows, 1 + predictors + responses
}

// Rows returns the problem of rows lo to hi−1. p must have no Low.
func (p *Problem) Rows(lo, hi int) Problem {
	_, predictors := p.X.Dims()
	_, responses := p.Y.Dims()
	part := *p
	part.X, part.Y = *p.X.Slice(lo, hi, 0, predictors), *p.Y.Slice(lo, hi, 0, responses)
	if p.Weights != nil {
		part.Weights = p.Weights[lo:hi]
	}
	return part
}

// at returns an element of X or Y, by its column in [1 X Y].
func (p *Problem) at(i, j int) float64 {
	if _, cols := p.X.Dims(); j > cols {
		return p.Y.At(i, j-1-cols)
	}
	return p.X.At(i, j-1)
}

// Usable reports whether row i is an observation.
func (p *Problem) Usable(i int) bool {
	if p.Weights != nil && !(p.Weights[i] > 0) {
		return false
	}
	_, cols := p.Dims()
	for j := 1; p.SkipMissing && j < cols; j++ {
		if math.IsNaN(p.at(i, j)) {
			return false
		}
	}
	return true
}

// FirstBadValue returns a [mat.ValueError] for the first value that p cannot
// take, or nil. It is slow, and meant for when a quick check has failed.
func (p *Problem) FirstBadValue() error {
	bad := func(v float64) bool { return math.IsInf(v, 0) || math.IsNaN(v) && !p.SkipMissing }
	rows, predictors := p.X.Dims()
	_, cols := p.Dims()
	for i := range rows {
		for j := 1; j < cols; j++ {
			switch v := p.at(i, j); {
			case !bad(v):
			case j <= predictors:
				return &mat.ValueError{Input: "x", Row: i, Column: j - 1, Value: v}
			case cols == predictors+2:
				return &mat.ValueError{Input: "y", Row: i, Column: -1, Value: v}
			default:
				return &mat.ValueError{Input: "y", Row: i, Column: j - 1 - predictors, Value: v}
			}
		}
		if p.Weights != nil && (bad(p.Weights[i]) || p.Weights[i] < 0) {
			return &mat.ValueError{Input: "weights", Row: i, Column: -1, Value: p.Weights[i]}
		}
	}
	return nil
}

// heaviest returns the row of the largest weight, and whether no weight is
// negative or infinite.
func heaviest(weights []float64) (row int, valid bool) {
	const run = 1024
	most := 0.0
	for i := 0; i < len(weights); i += run {
		lo, hi := asm.Extremes(weights[i:min(i+run, len(weights))])
		if lo < 0 || hi > math.MaxFloat64 {
			return 0, false
		}
		if hi > most {
			row, most = i, hi
		}
	}
	for most > 0 && weights[row] != most {
		row++
	}
	return row, true
}

// largestShift can be taken from any number without overflow.
const largestShift = 0x1p960

// chooseShift sets each column's shift to the smallest in size of its values in
// a few usable rows, none of negligible weight. An outlier is thus no shift, and in a column that is
// scattered about zero the shift is close to none.
func (p *Problem) chooseShift(shift []float64, heaviest int) {
	for j := range shift {
		shift[j] = math.Inf(1)
	}
	rows, predictors := p.X.Dims()
	a, b := int(0.2917*float64(rows)), int(0.7071*float64(rows)) // out of step with any blocks in the data
	spans := [][2]int{{0, a}, {a, b}, {b, rows}, {heaviest, heaviest + 1}}
	if p.Weights == nil {
		spans = spans[:3]
	}
	for _, span := range spans {
		i := span[0]
		for i < span[1] && !p.Usable(i) {
			i++
		}
		if i < span[1] && (p.Weights == nil || p.Weights[i] >= 0x1p-20*p.Weights[heaviest]) {
			keepSmaller(shift[1:], &p.X, i)
			keepSmaller(shift[1+predictors:], &p.Y, i)
		}
	}
	for j, s := range shift {
		if math.Abs(s) > largestShift {
			shift[j] = 0
		}
	}
}

func keepSmaller(smallest []float64, a *mat.Dense, row int) {
	_, cols := a.Dims()
	data, rowStride, colStride := a.Raw()
	for j, s := range smallest[:cols] {
		if v := data[row*rowStride+j*colStride]; math.Abs(v) < math.Abs(s) {
			smallest[j] = v
		}
	}
}
