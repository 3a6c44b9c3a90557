package testkit

import (
	"math"
	"math/big"
	"slices"

	"github.com/qrfit/qrfit/mat"
)

// precision, in bits, holds sums of products of float64s of like size exactly,
// and leaves hundreds of digits after elimination.
const precision = 1200

func exact(v float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(v) }

func rounded(v *big.Float) float64 {
	f, _ := v.Float64()
	return f
}

// An ExactFit is a least-squares fit in high precision, rounded at the end.
type ExactFit struct {
	Coef, StdErr []float64 // NaN if aliased
	Aliased      []int
	N            int
	ResidualNorm float64
}

// Exact fits the complete rows by sweeping the normal equations. Only a column
// that depends exactly on those before it is aliased. Weights may be nil.
func Exact(x *mat.Dense, y, weights []float64) ExactFit {
	rows, p := x.Dims()
	var fit ExactFit
	gram := make([][]*big.Float, p+1)
	for j := range gram {
		for range p + 1 {
			gram[j] = append(gram[j], exact(0))
		}
	}
	term := exact(0)
	for i := range rows {
		w, row := 1.0, append(x.Row(i), y[i])
		if weights != nil {
			w = weights[i]
		}
		if !(w > 0) || slices.ContainsFunc(row, math.IsNaN) {
			continue
		}
		fit.N++
		for j, a := range row {
			left := exact(a)
			left.Mul(left, big.NewFloat(w))
			for k, b := range row {
				gram[j][k].Add(gram[j][k], term.Mul(left, big.NewFloat(b)))
			}
		}
	}
	var floors []*big.Float
	for j := range p {
		floors = append(floors, new(big.Float).SetMantExp(gram[j][j], -precision/2))
	}
	for j, floor := range floors {
		if gram[j][j].Cmp(floor) <= 0 {
			fit.Aliased = append(fit.Aliased, j)
		} else {
			sweep(gram, j)
		}
	}
	rss := gram[p][p].Abs(gram[p][p])
	fit.ResidualNorm = rounded(exact(0).Sqrt(rss))
	for j := range p {
		coef, se := math.NaN(), math.NaN()
		if !slices.Contains(fit.Aliased, j) {
			coef = rounded(gram[j][p])
			if df := fit.N - p + len(fit.Aliased); df > 0 {
				se = rounded(term.Sqrt(term.Quo(term.Mul(rss, gram[j][j]), exact(float64(df)))))
			}
		}
		fit.Coef, fit.StdErr = append(fit.Coef, coef), append(fit.StdErr, se)
	}
	return fit
}

// sweep is one step of Gauss–Jordan inversion in place.
func sweep(a [][]*big.Float, j int) {
	pivot, term := a[j][j], exact(0)
	a[j][j] = exact(1)
	for _, v := range a[j] {
		v.Quo(v, pivot)
	}
	for i, row := range a {
		if i == j {
			continue
		}
		factor := row[j]
		row[j] = exact(0)
		for k, v := range row {
			v.Sub(v, term.Mul(factor, a[j][k]))
		}
	}
}
