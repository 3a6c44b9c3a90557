package infer

import (
	"fmt"
	"slices"

	"github.com/qrfit/qrfit/internal/store"
	"github.com/qrfit/qrfit/internal/wide"
)

// Stored is a solution on its way to or from the JSON of a fit.
type Stored struct {
	s             Solution
	coef, inverse [][]float64 // as pairs that add up to a number
}

// Store readies a solution to be written.
func Store(s Solution) *Stored {
	pairs := func(numbers []wide.Float) (pairs [][]float64) {
		for _, x := range numbers {
			pairs = append(pairs, []float64{x.Hi, x.Lo})
		}
		return pairs
	}
	return &Stored{s, pairs(s.coef), pairs(s.inverse)}
}

// Members returns the solution's part of the object.
func (t *Stored) Members() store.Object {
	s, c, key := &t.s, &t.s.covariance, store.Key
	return store.Object{
		key("solution", &store.Object{
			key("intercept", &s.intercept), key("units", &s.units), key("response_unit", &s.responseUnit), key("weight_unit", &s.weightUnit),
			key("polynomial", &s.polynomial), key("x_centre", &s.powers.centre), key("x_unit", &s.powers.exp),
			key("coef", &t.coef), key("inverse", &t.inverse), key("correction", &s.correction),
		}),
		key("noise", &store.Object{key("sigma", &c.sigma), key("df", &c.df), key("meat", &c.meat), key("floor", &c.floor), key("blind", &c.lone)}),
		key("relations", &store.Object{
			key("combinations", &s.relations.combinations), key("tolerance", &s.relations.tolerance), key("growth", &s.relations.growth),
		}),
		key("sample", &store.Object{key("ones", &s.fingerprint[0]), key("response", &s.fingerprint[1]), key("centred", &s.fingerprint[2])}),
	}
}

// Load returns the solution that was read into the members, once it is sure of all
// that the methods rely on. The arguments come from the rest of the fit.
func (t *Stored) Load(aliased []bool, rank int, kind Kind, dfResid int64) (Solution, error) {
	s, c, paired := t.s, &t.s.covariance, true
	numbers := func(pairs [][]float64) (numbers []wide.Float) {
		for _, pair := range pairs {
			paired = paired && len(pair) == 2
			if paired {
				numbers = append(numbers, wide.Float{Hi: pair[0], Lo: pair[1]})
			}
		}
		return numbers
	}
	s.coef, s.inverse, s.place = numbers(t.coef), numbers(t.inverse), make([]int, len(aliased))
	square, lost := int64(rank)*int64(rank), len(slices.DeleteFunc(slices.Clone(aliased), func(aliased bool) bool { return !aliased }))
	rows := func(v []float64) bool { return v == nil || rank > 0 && len(v)%rank == 0 && int64(len(v)) <= square }
	wild := func(unit int) bool { return unit < -1<<13 || unit > 1<<13 }
	for _, check := range []struct {
		what  string
		sound bool
	}{
		{"rank", paired && s.rank() == rank && rank+lost == len(aliased)},
		{"degrees of freedom", c.df == dfResid || kind == Clustered && c.df > 0},
		{"covariance", rows(c.meat) && rows(c.lone) && (c.meat != nil) == (kind != Nonrobust && c.sigma > 0 && rank > 0)},
		{"intercept", !s.intercept || len(aliased) > 0 && !aliased[0]},
		{"units", len(s.units) == len(aliased) && !slices.ContainsFunc(append([]int{s.responseUnit, s.weightUnit, s.powers.exp}, s.units...), wild)},
		{"polynomial", s.polynomial && len(aliased) <= MaxDegree+1 || !s.polynomial && s.powers == Powers{}},
		{"inverse", 2*int64(len(s.inverse)) == square+int64(rank) && (s.correction == nil || int64(len(s.correction)) == square)},
		{"relations", len(s.relations.tolerance) == lost && len(s.relations.growth) == lost && int64(len(s.relations.combinations)) == int64(lost)*int64(rank)},
	} {
		if !check.sound {
			return Solution{}, fmt.Errorf("the fit is damaged in its %s", check.what)
		}
	}
	s.arrange(func(j int) bool { return aliased[j] })
	return s, nil
}
