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
// first, and hard data goes to the fold at the cost of that sample alone. Any doubt
// about rank or range goes there too.

// A tolerable magnification depends on what the triangle is for.
type tolerable struct {
	magnification float64
	responses     bool // they count as columns, since no residual will be recomputed
}

var (
	foldOnly        = tolerable{}
	forSubmodels    = tolerable{10, true}                      // every remainder stays within verdict.ArithmeticError
	forInference    = tolerable{fold.SafeMagnification, false} // standard errors keep 13 digits
	forCoefficients = tolerable{1e4, false}                    // one round of refinement is as good as the fold
)

// A trial is a rough fit of each response. The Gram matrix is that of its residuals, so
// that a close fit cancels row by row, as in a round of refinement, and not in the sums.
type trial struct {
	pivots int       // the columns before the responses
	coef   []float64 // so many for each response; all 0 if there is no need
	norms  []float64 // of the residuals
}

// choleskyQR makes r the triangle of src, or reports false if the fold should.
func (r *Reduction) choleskyQR(src *reader, limit tolerable, heaviest float64) bool {
	const fewestRows, rowsPerColumn = 750, 9 // or the sample would cost hard data a tenth more
	rows, cols := src.Dims()
	if limit == foldOnly || rows < fewestRows+rowsPerColumn*cols || src.Low != nil || src.unweighted {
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
	if r.trial == nil {
		r.trial = new(trial)
	}
	*r.trial = trial{pivots, scratch.Zeros(r.trial.coef, pivots*(cols-pivots)), r.trial.norms[:0]}
	part := idleSieves.Get()
	defer part.release()
	part.sample(src)
	g := r.sumIfPromising(part, limit, heaviest)
	if g == nil {
		return false
	}
	defer g.Release()
	if !r.Cholesky(g, pivots, src.Threads) {
		return false
	}
	if r.magnification = max(1, r.Magnification(1, pivots, 5)); !(r.magnification <= limit.magnification) {
		return false
	}
	for j := 1; j < pivots; j++ {
		if g.At(j, j) == 0 && !r.constant(j, &src.Problem) {
			return false
		}
	}
	return r.restoreResponses(g, &src.Problem) && part.foldHeld(r)
}

// sumIfPromising returns the Gram matrix, or nil if the sample in part speaks against it.
func (r *Reduction) sumIfPromising(part *sieve, limit tolerable, heaviest float64) *gram.Matrix {
	src := part.src
	rows, _ := src.Dims()
	sample := fold.Gram(&part.runs, src.Threads)
	defer sample.Release()
	part.expect(sample)
	// A row that outweighs all the rest makes the columns alike. It may be in the sample.
	weight := (sample.At(0, 0) - heaviest) * float64(rows) / float64(part.rows)
	if sample.N <= int64(r.Cols) || heaviest > 16*weight || !r.Cholesky(sample, r.trial.pivots, src.Threads) {
		return nil
	}
	guess, pivots, spare := r.guessMagnification(limit.magnification), float64(r.trial.pivots), float64(r.N)-float64(r.trial.pivots)
	closeFits := 0 // which would each need a pass of refinement
	for j := r.trial.pivots; j < r.Cols; j++ {
		if bulk := r.Cancellation(j) * math.Sqrt(2*spare/float64(r.N)); bulk*max(guess, bulk) > gramTolerance/2 {
			closeFits++
		}
	}
	trialBulk := guess * math.Sqrt(pivots/spare) // of what the trial would miss, in residuals
	switch {
	case guess > limit.magnification:
		return nil
	case closeFits > 0 && guess*trialBulk < gramTolerance/2:
		r.fitTrial()
		part.lessTrial(r.trial)
		return fold.Gram(part, src.Threads)
	case closeFits > min(r.Cols/16, 1+r.Cols/40): // more passes than the route saves
		return nil
	}
	part.rest()
	g := fold.Gram(part, src.Threads)
	g.Include(sample)
	return g
}

// guessMagnification tells that of all the rows from the triangle of a sample. Few rows
// make any columns look collinear, by the factors of a Wishart matrix.
func (r *Reduction) guessMagnification(limit float64) float64 {
	share, squared := 1/float64(r.N), 1.0
	for j := 1; j < r.trial.pivots; j++ {
		cancelled := r.Cancellation(j)
		squared = max(squared, cancelled*cancelled*(1-float64(j)*share))
	}
	if squared < 9 {
		return math.Sqrt(squared)
	}
	guess := math.Sqrt(2 * squared) // right for a pair of like columns, and seldom far below
	if guess > limit || guess < limit/50 {
		return guess
	}
	return max(guess, r.Magnification(1, r.trial.pivots, 1)*(1-math.Sqrt(float64(r.trial.pivots)*share)))
}

// fitTrial solves the triangle of a sample.
func (r *Reduction) fitTrial() {
	n := r.trial.pivots
	for j := n; j < r.Cols; j++ {
		coef := r.trial.coef[(j-n)*n:][:n]
		for i := n - 1; i >= 0; i-- {
			if row := r.Row(i); row[i] != 0 {
				coef[i] = (row[j] - asm.Dot(row[i+1:n], coef[i+1:])) / row[i]
			}
		}
	}
}

// restoreResponses adds the trial back. It reports whether their norms about the mean
// are in range and have kept their digits.
func (r *Reduction) restoreResponses(g *gram.Matrix, p *Problem) bool {
	const most = fold.SafeMagnification
	n := r.trial.pivots
	for j := n; j < r.Cols; j++ {
		coef, centred := r.trial.coef[(j-n)*n:][:n], r.Row(j)[j]*r.Row(j)[j]
		for i, tried := 0, fold.Largest(coef) > 0; i < n; i++ {
			row := r.Row(i)
			if tried {
				row[j] += asm.Dot(row[i:n], coef[i:])
			}
			if i > 0 {
				centred += row[j] * row[j]
			}
		}
		r.trial.norms = append(r.trial.norms, math.Sqrt(g.At(j, j)))
		if !(g.At(j, j) <= most*most*centred && fold.Moderate(math.Sqrt(centred))) || centred == 0 && !r.constant(j, p) {
			return false
		}
	}
	return true
}

// constant reports whether a column with no squares is constant, rather than too small
// to have any. Differences from any shift but 0 cannot be.
func (r *Reduction) constant(j int, p *Problem) bool {
	return r.Data[j] == 0 && (r.Shift[j] != 0 || p.isZero(j))
}

// isZero reports whether column j of [1 X Y] is 0 in every observation.
func (p *Problem) isZero(j int) bool {
	rows, predictors := p.X.Dims()
	data, rowStride, colStride := p.X.Raw()
	if j--; j >= predictors {
		data, rowStride, colStride = p.Y.Raw()
		j -= predictors
	}
	for i := range rows {
		if data[i*rowStride+j*colStride] != 0 && p.Usable(i) {
			return false
		}
	}
	return true
}
