// Package pairwise correlates every two columns of a matrix, over the rows that
// both have.
//
// With each column less a shift and its gaps set to 0, one Gram matrix holds the
// products of every pair over its own rows. A column's sum and squares over the
// rows of another are its totals less what falls in the other's gaps, so they cost
// in proportion to the gaps. Sums can cancel, overflow and underflow, so they
// decide only the pairs for which a check shows that they have not. Each of the
// others is read again, and centred and scaled on its own rows.
package pairwise

import (
	"fmt"
	"math"
	"sync"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/verdict"
	"github.com/qrfit/qrfit/mat"
)

// MaxCols bounds the columns, whose three square matrices then take 15 GB.
const MaxCols = min(25_000, solver.MaxCols)

// A job is one call of Correlate.
type job struct {
	x                 *mat.Dense
	rows, cols, tiles int
	threads           parallel.Limit
	shift             []float64
	columns           []column
	gram              *gram.Matrix // of the shifted columns, and then the ones

	// Element j·cols + i is of shifted column i, over the rows that column j has. The
	// counts take the place of the sums, and the correlations that of the squares.
	sums, squares []float64
}

type column struct {
	present      []asm.RowSet // in each tile
	n            int
	sum, squares float64
	constant     bool

	once   sync.Once
	values []float64 // a copy, made when the column is first read again
}

// Correlate returns the correlation of each pair and the number of its rows. That
// of a pair without variation is NaN.
func Correlate(x *mat.Dense, threads parallel.Limit) (r, n *mat.Dense, err error) {
	rows, cols := x.Dims()
	if cols > MaxCols {
		return nil, nil, fmt.Errorf("%w: %d columns to correlate, and the limit is %d", mat.ErrTooLarge, cols, MaxCols)
	}
	data := solver.Problem{}
	if err := data.SetMany(x, mat.NewDense(rows, 0, nil)); err != nil {
		return nil, nil, err
	}
	s := &job{x: x, rows: rows, cols: cols, tiles: gappy.Tiles(rows), threads: threads, shift: make([]float64, cols)}
	solver.ChooseShifts(s.shift, x, data.Sample(make([]int, 0, 64)))
	s.multiply()
	defer s.gram.Release()
	for j := range s.columns {
		if c := &s.columns[j]; math.IsInf(c.squares, 1) && fold.HoldsInf(s.values(j)) {
			data.SkipMissing = true
			return nil, nil, data.FirstBadValue()
		}
	}
	s.sumOverEachColumn()
	s.finish()
	return mat.NewDense(cols, cols, s.squares), mat.NewDense(cols, cols, s.sums), nil
}

// finish turns the sums into counts and correlations.
func (s *job) finish() {
	const band = 16
	s.eachPart(1, func(pair *reader, j, _ int) {
		c := &s.columns[j]
		c.constant = math.IsNaN(s.spread(j, j, c.n)) && math.IsNaN(pair.correlate(s, j, j))
	})
	s.eachPart(band, func(pair *reader, lo, hi int) {
		for j := lo; j < s.cols; j++ {
			for i := lo; i < min(hi, j+1); i++ {
				r, n := s.correlate(pair, i, j)
				s.squares[i*s.cols+j], s.squares[j*s.cols+i] = r, r
				s.sums[i*s.cols+j], s.sums[j*s.cols+i] = float64(n), float64(n)
			}
		}
	})
}

var idleReaders scratch.Pool[reader]

// eachPart shares the columns among threads, so many at a time.
func (s *job) eachPart(size int, visit func(pair *reader, lo, hi int)) {
	parts := parallel.Chunks(s.cols, size, size)
	parallel.For(parts.Parts, s.threads.Workers(float64(s.cols)*float64(s.cols)*float64(200+s.rows/2)), func(part int) {
		pair := idleReaders.Get()
		defer idleReaders.Put(pair)
		lo, hi := parts.Part(part)
		visit(pair, lo, hi)
	})
}

func (s *job) correlate(pair *reader, i, j int) (r float64, n int) {
	a, b := &s.columns[i], &s.columns[j]
	n = min(a.n, b.n)
	if max(a.n, b.n) < s.rows { // both have gaps
		n = asm.CommonRows(a.present, b.present)
	}
	switch {
	case n < 2 || a.constant || b.constant:
		return math.NaN(), n
	case i == j:
		return 1, n
	}
	r = (s.gram.At(i, j) - s.sums[j*s.cols+i]/float64(n)*s.sums[i*s.cols+j]) / (s.spread(i, j, n) * s.spread(j, i, n))
	if math.IsNaN(r) {
		r = pair.correlate(s, i, j)
	}
	return min(max(r, -1), 1), n
}

// spread returns the norm of column i about its mean, over the n rows that it shares
// with column j, or NaN if the sums cannot be trusted for it.
func (s *job) spread(i, j, n int) float64 {
	const mostLoss = 1 << 7 // terms over what is left when they cancel
	sum, terms := s.sums[j*s.cols+i], s.squares[j*s.cols+i]
	rest := terms - sum/float64(n)*sum
	if s.subtracts(j) {
		terms = s.columns[i].squares
	}
	norms := verdict.Norms{Centred: math.Sqrt(rest), Data: math.Abs(s.shift[i]) * math.Sqrt(float64(n))}
	if !(rest > terms/mostLoss+gappy.LeastSum) || norms.Constant() {
		return math.NaN()
	}
	return norms.Centred
}
