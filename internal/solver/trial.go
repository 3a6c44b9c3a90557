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
	fitted bool      // or else there was no need, and coef is all 0
	coef   []float64 // one for each design column, response after response
	norms  []float64 // of what was summed for each response: the shifted y, less any trial
}

// clearTrial sets a trial of zeros.
func (r *Reduction) clearTrial() {
	if r.trial == nil {
		r.trial = new(trial)
	}
	*r.trial = trial{coef: scratch.Zeros(r.trial.coef, r.designCols*(r.Cols-r.designCols)), norms: r.trial.norms[:0]}
}

// fitTrial solves the triangle of a sample.
func (r *Reduction) fitTrial() {
	n := r.designCols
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
	n := r.designCols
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
