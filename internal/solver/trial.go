package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A trial is a rough fit of each response. The Gram matrix is that of its residuals, so
// that a close fit cancels row by row, as in a round of refinement, and not in the sums.
type trial struct {
	fitted     bool      // or else there was no need, and coef is all 0
	designCols int       // the number of columns before the responses
	coef       []float64 // so many for each response
	norms      []float64 // of the residuals
}

// startTrial sets a trial of zeros.
func (r *Reduction) startTrial(src *reader, limit tolerable) {
	_, responses := src.Y.Dims()
	if limit.responses {
		responses = 0
	}
	if r.trial == nil {
		r.trial = new(trial)
	}
	design := r.Cols - responses
	*r.trial = trial{false, design, scratch.Zeros(r.trial.coef, design*responses), r.trial.norms[:0]}
}

// fitTrial solves the triangle of a sample.
func (r *Reduction) fitTrial() {
	n := r.trial.designCols
	r.trial.fitted = true
	for j := n; j < r.Cols; j++ {
		coef := r.trial.coef[(j-n)*n:][:n]
		for i := n - 1; i >= 0; i-- {
			if row := r.Row(i); row[i] != 0 {
				coef[i] = (row[j] - asm.Dot(row[i+1:n], coef[i+1:])) / row[i]
			}
		}
	}
}

// restoreResponses adds the trial back to R, and records the trial's norms. It reports whether
// the responses' norms about their means are in range and have kept their digits.
func (r *Reduction) restoreResponses(g *gram.Matrix, p *Problem) bool {
	const most = fold.SafeMagnification
	n := r.trial.designCols
	for j := n; j < r.Cols; j++ {
		coef, centred := r.trial.coef[(j-n)*n:][:n], r.Row(j)[j]*r.Row(j)[j]
		for i := range n {
			row := r.Row(i)
			if r.trial.fitted {
				row[j] += asm.Dot(row[i:n], coef[i:])
			}
			if i > 0 {
				centred += row[j] * row[j]
			}
		}
		r.trial.norms = append(r.trial.norms, math.Sqrt(g.Squares(j)))
		if !(g.Squares(j) <= most*most*centred && fold.Moderate(math.Sqrt(centred))) || centred == 0 && !r.constant(j, p) {
			return false
		}
	}
	return true
}
