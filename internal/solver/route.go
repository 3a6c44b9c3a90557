package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/scratch"
)

// There are two routes to the triangle. Householder's fold moves each column by a few
// roundoffs of its norm. CholeskyQR factors the Gram matrix, in half the flops, and
// moves it by K times as much, where the magnification K = ‖S·R⁻¹‖ is about the
// condition number of the centred columns. Variances then lose K² roundoffs.
//
// So that route is taken only if K proves small. A sample of the rows is summed
// first, and hard data goes to the fold at the cost of that sample alone.

// A tolerable magnification depends on what the triangle is for.
type tolerable struct {
	magnification float64
	responses     bool // they count as columns, since no residual will be recomputed
}

var (
	foldOnly        = tolerable{}
	forSubmodels    = tolerable{10, true}   // every remainder stays within verdict.ArithmeticError
	forInference    = tolerable{14, false}  // standard errors keep 13 digits
	forCoefficients = tolerable{1e4, false} // one round of refinement is as good as the fold
)

// choleskyQR makes r the triangle of src, or reports false if the fold should.
func (r *Reduction) choleskyQR(src *reader, limit tolerable, heaviest float64) bool {
	const fewestRows, rowsPerColumn = 400, 8 // or the sample would cost hard data a tenth more
	rows, cols := src.Dims()
	if limit == foldOnly || rows < max(fewestRows, rowsPerColumn*cols) || src.Low != nil || src.unweighted {
		return false
	}
	for _, shift := range r.Shift { // or the model would need units
		if !fold.Moderate(math.Abs(shift)) {
			return false
		}
	}
	_, pivots := src.X.Dims()
	if pivots++; limit.responses {
		pivots = cols
	}
	part := idleRuns.Get()
	defer part.release()
	g := fold.Gram(part.sample(src), src.Threads)
	defer g.Release()
	weight := g.At(0, 0) * float64(rows) / float64(part.rows) // one row that outweighs the rest makes all columns alike
	if 4*heaviest > limit.magnification*limit.magnification*weight || !r.Cholesky(g, pivots, src.Threads) || !r.promising(pivots, limit) {
		return false
	}
	g.Absorb(fold.Gram(part.rest(), src.Threads))
	if !r.Cholesky(g, pivots, src.Threads) || !r.zerosAreExact(g, &src.Problem) {
		return false
	}
	r.magnification = max(1, r.Magnification(pivots))
	for j := pivots; j < cols; j++ { // a response must keep its norm about its mean
		if squares := g.At(j, j); squares-r.Data[j]*r.Data[j] < squares/(forInference.magnification*forInference.magnification) {
			return false
		}
	}
	return r.magnification <= limit.magnification
}

// promising guesses from the triangle of a sample whether the whole will be tolerable.
// Few rows make any columns look collinear, by the factors of a Wishart matrix.
func (r *Reduction) promising(pivots int, limit tolerable) bool {
	n, guess := float64(r.N), 1.0
	if n < float64(r.Cols) {
		return false
	}
	for j := 1; j < pivots; j++ {
		guess = max(guess, r.Cancellation(j)*math.Sqrt(1-float64(j)/n))
	}
	if guess > 3 {
		guess = max(math.Sqrt2*guess, r.Magnification(pivots)*(1-math.Sqrt(float64(pivots)/n)))
	}
	passes := 0 // each close fit needs one for itself, and few are saved
	for j := pivots; j < r.Cols; j++ {
		if cancelled := r.Cancellation(j) * math.Sqrt(1-float64(pivots)/n); 2*cancelled*max(guess, cancelled) > gramTolerance {
			passes++
		}
	}
	return guess <= limit.magnification && passes <= 1+r.Cols/20
}

// zerosAreExact reports whether each column with no squares is constant, rather than
// too small to have any. Differences from any shift but 0 cannot be.
func (r *Reduction) zerosAreExact(g *gram.Matrix, p *Problem) bool {
	rows, cols := p.Dims()
	for j := range cols {
		if g.At(j, j) != 0 {
			continue
		}
		if j == 0 || g.At(0, j) != 0 {
			return false
		}
		for i := 0; i < rows && r.Shift[j] == 0; i++ {
			if p.at(i, j) != 0 && p.Usable(i) {
				return false
			}
		}
	}
	return true
}

// runs is the fold.Source of a run of rows from each of several equal stretches.
type runs struct {
	src                  *reader
	stretches, period    int
	offset, length, rows int // the last run takes any rows that are left
}

var idleRuns scratch.Pool[runs]

func (s *runs) release() {
	s.src = nil
	idleRuns.Put(s)
}

// sample makes s the first rows of each stretch: a few more than there are
// columns, or a small share of them all.
func (s *runs) sample(src *reader) *runs {
	const unit, share = asm.PanelRows, 32
	rows, cols := src.Dims()
	units := (max(cols+cols/4+12, rows/share) + unit - 1) / unit
	stretches := min(units, max(1, rows/512), 16)
	length := (units + stretches - 1) / stretches * unit
	*s = runs{src, stretches, rows / stretches / unit * unit, 0, length, stretches * length}
	return s
}

// rest turns a sample into all the other rows.
func (s *runs) rest() *runs {
	rows, _ := s.src.Dims()
	s.offset, s.length, s.rows = s.length, s.period-s.length, rows-s.rows
	return s
}

func (s *runs) Dims() (rows, cols int) {
	_, cols = s.src.Dims()
	return s.rows, cols
}

func (s *runs) Load(tile *fold.Tile, first int) (observations int) {
	data, rows := tile.Data, tile.Rows
	for top, run := 0, min(first/s.length, s.stretches-1); top < rows; top, run = top+tile.Rows, run+1 {
		within := first + top - run*s.length
		if tile.Data, tile.Rows, tile.Ahead = data[top:], rows-top, (asm.Ahead{}); run < s.stretches-1 {
			tile.Rows = min(tile.Rows, s.length-within)
		}
		observations += s.src.Load(tile, run*s.period+s.offset+within)
	}
	tile.Data, tile.Rows = data, rows
	return observations
}
