package search

import (
	"cmp"
	"math"

	"github.com/qrfit/qrfit/internal/dist"
)

// A Kind is a way to compare models.
type Kind int

// The kinds.
const (
	BIC Kind = iota
	AIC
	AICc
	PValues
)

// A Criterion judges moves from one model to another.
type Criterion struct {
	Kind         Kind
	Enter, Leave float64 // for PValues
}

// penalty is what the criterion adds to −2·ln(likelihood), for k coefficients.
func (c Criterion) penalty(k float64, rows int64) float64 {
	switch n := float64(rows); c.Kind {
	case BIC:
		return k * math.Log(n)
	case AIC:
		return 2 * k
	case AICc:
		return 2 * k * n / max(n-k-1, 0)
	}
	return math.NaN()
}

// perfectScore, divided by any number of coefficients, lies below the score of every imperfect fit.
const perfectScore = -0x1p80

// score rates a move from the current model, which on the rows of the move has the fit
// from. Lower is better, and a larger residual is never better.
//
// A move that takes rows is charged as if it also spent the same share of the
// coefficients. Otherwise the best of many gappy columns of noise would keep winning,
// until no rows were left.
func (c Criterion) score(current, from, to fit) float64 {
	charge := float64(to.rank) * float64(current.n-to.n) / float64(current.n)
	k := float64(to.rank) + charge
	switch {
	case c.Kind != PValues:
		penalty := c.penalty(k, to.n)
		if to.residual == 0 && !math.IsInf(penalty, 1) {
			return perfectScore / (1 + k)
		}
		if to.n != current.n { // onto the scale of the other moves
			penalty += c.penalty(float64(current.rank), current.n) - c.penalty(float64(from.rank), to.n)
		}
		return 2*float64(to.n)*math.Log(max(to.residual/cmp.Or(from.residual, 1), math.SmallestNonzeroFloat64)) + penalty
	case to.rank > from.rank && to.residual == 0:
		return perfectScore / (1 + k)
	case to.rank > from.rank:
		return logP(from, to, charge)
	case from.residual == 0 && to.residual > 0: // p is 0, but MaxTerms may force a choice
		return 1e4 + math.Log(to.residual)
	}
	return -logP(to, from, 0)
}

// lower reports whether the move to a scores below that to b on the same rows, even
// with a margin added to the residual of a.
func (c Criterion) lower(current, from, a, b fit, margin float64) bool {
	if a.residual > 0 {
		a.residual += margin
	}
	if a.rank == b.rank {
		return a.residual < b.residual
	}
	return c.score(current, from, a) < c.score(current, from, b)
}

// threshold returns the score that a move must be below.
func (c Criterion) threshold(current fit, drop bool) float64 {
	switch {
	case c.Kind != PValues:
		return c.score(current, current, current)
	case drop:
		return -math.Log(c.Leave)
	}
	return math.Log(c.Enter)
}

// pValue is that of the F test between nested models, with the charge added to the
// degrees of freedom of its numerator.
func pValue(small, large fit, charge float64) float64 {
	if small.residual <= large.residual || small.rank == large.rank {
		return 1
	}
	df1, df2 := float64(large.rank-small.rank)+charge, float64(large.n-int64(large.rank))
	ratio := small.residual / large.residual
	return dist.FTail((ratio-1)*(ratio+1)*df2/df1, df1, df2)
}

// logP still tells p-values apart once they underflow, by the first terms of
// the incomplete beta function's series.
func logP(small, large fit, charge float64) float64 {
	const least = 1e-300
	if p := pValue(small, large, charge); p >= least {
		return math.Log(p)
	}
	a, b := float64(large.n-int64(large.rank))/2, (float64(large.rank-small.rank)+charge)/2
	ratio := large.residual / small.residual
	x := ratio * ratio
	series := 2*a*math.Log(ratio) + b*math.Log1p(-x) - math.Log1p(-x*(a+b)/(a+1))
	return min(series+logGamma(a+b)-logGamma(a+1)-logGamma(b), math.Log(least))
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
