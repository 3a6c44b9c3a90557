package solver

import (
	"context"
	"fmt"
	"math"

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
	Intercept   bool // the model has a column of ones before those of X
	SkipMissing bool // drop the rows that hold NaN, rather than refuse them
	Threads     parallel.Limit
	Context     context.Context // may be nil; once it is done, what is read is of no use
	Penalties   []float64       // if not nil, one for the square of each coefficient of X

	// CoefficientsOnly promises that nothing is asked of the triangle that refinement
	// cannot mend: no basis, and no shortest solution.
	CoefficientsOnly bool

	// With Powers, the columns of X are t, t², … for t = x − Centre. None then takes
	// the place of a lower one, and all carry the rounding of x.
	Powers bool
	Centre float64

	unweighted bool // the weights say only which rows count
	shared     bool // the triangle will serve other responses
	replaced   int  // if not 0, a column of ones in [1 X] that counts as zeros, for the intercept stands for it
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
	return CheckPenalties(p.Penalties, cols)
}

// Cancelled returns the error of the context, if there is one.
func (p *Problem) Cancelled() error {
	if p.Context == nil {
		return nil
	}
	return p.Context.Err()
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
