package search

import (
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

// penalty is what the criterion adds to −2·ln(likelihood).
func (c Criterion) penalty(rank int, n float64) float64 {
	k := float64(rank)
	switch c.Kind {
	case BIC:
		return k * math.Log(n)
	case AIC:
		return 2 * k
	case AICc:
		return 2 * k * n / (n - k - 1)
	}
	return math.NaN()
}

// perfectScore lies below that of any imperfect fit, and can still have a rank added.
const perfectScore = -0x1p50

// score rates a move between nested models. Lower is better, and a larger
// residual is never better.
func (c Criterion) score(from, to fit, n float64) float64 {
	switch {
	case c.Kind != PValues:
		penalty := c.penalty(to.rank, n)
		if to.residual == 0 && !math.IsInf(penalty, 1) {
			return perfectScore + float64(to.rank)
		}
		return 2*n*math.Log(max(to.residual, math.SmallestNonzeroFloat64)) + penalty
	case to.rank > from.rank && to.residual == 0:
		return perfectScore + float64(to.rank)
	case to.rank > from.rank:
		return logP(from, to, n)
	case from.residual == 0 && to.residual > 0: // p is 0, but MaxTerms may force a choice
		return 1e4 + math.Log(to.residual)
	}
	return -logP(to, from, n)
}

// lower reports whether the move to a scores below that to b, even with doubt
// added to the residual of a.
func (c Criterion) lower(from, a, b fit, doubt, n float64) bool {
	if a.residual > 0 {
		a.residual += doubt
	}
	if a.rank == b.rank {
		return a.residual < b.residual
	}
	return c.score(from, a, n) < c.score(from, b, n)
}

// bar returns the score that a move must be below.
func (c Criterion) bar(from fit, n float64, drop bool) float64 {
	switch {
	case c.Kind != PValues:
		return c.score(from, from, n)
	case drop:
		return -math.Log(c.Leave)
	}
	return math.Log(c.Enter)
}

// pValue is that of the F test between nested models.
func pValue(small, large fit, n float64) float64 {
	if small.residual <= large.residual || small.rank == large.rank {
		return 1
	}
	df1, df2 := float64(large.rank-small.rank), n-float64(large.rank)
	ratio := small.residual / large.residual
	return dist.FTail((ratio-1)*(ratio+1)*df2/df1, df1, df2)
}

// logP still tells p-values apart once they underflow, by the first terms of
// the incomplete beta function's series.
func logP(small, large fit, n float64) float64 {
	const least = 1e-300
	if p := pValue(small, large, n); p >= least {
		return math.Log(p)
	}
	a, b := (n-float64(large.rank))/2, float64(large.rank-small.rank)/2
	ratio := large.residual / small.residual
	x := ratio * ratio
	series := 2*a*math.Log(ratio) + b*math.Log1p(-x) - math.Log1p(-x*(a+b)/(a+1))
	return min(series+logGamma(a+b)-logGamma(a+1)-logGamma(b), math.Log(least))
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
