package stats

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

const (
	storedFormat  = "qrfit.Fit"
	storedVersion = 1
)

// A jsonObject lists the members of an object once, for both directions. Each
// is a key and a pointer, and none may be missing.
type jsonObject []struct {
	key   string
	value any
}

// A storedFit is a Fit with what stands in for its powers.
type storedFit struct {
	Fit
	polynomial bool
	powers     powers
}

func (f *storedFit) members() jsonObject {
	one := func(v *float64) any { return (*jsonNumber)(v) }
	many := func(v *[]float64) any { return (*jsonNumbers)(v) }
	s := &f.solution
	return jsonObject{
		{"response", &f.Response}, {"names", &f.Names}, {"aliased", &f.Aliased}, {"cov_type", &f.CovType},
		{"coef", many(&f.Coef)}, {"se", many(&f.StdErr)}, {"t", many(&f.T)}, {"p", many(&f.P)},
		{"n", &f.N}, {"dropped", &f.Dropped}, {"rank", &f.Rank}, {"df_model", &f.DFModel}, {"df_resid", &f.DFResid},
		{"has_constant", &f.HasConstant}, {"weighted", &f.Weighted},
		{"r2", one(&f.R2)}, {"adj_r2", one(&f.AdjR2)}, {"f", one(&f.F)}, {"f_p", one(&f.FP)},
		{"rss", one(&f.RSS)}, {"sigma", one(&f.Sigma)}, {"llf", one(&f.LogLik)}, {"aic", one(&f.AIC)}, {"bic", one(&f.BIC)},
		{"omnibus", one(&f.Omnibus)}, {"omnibus_p", one(&f.OmnibusP)},
		{"jarque_bera", one(&f.JarqueBera)}, {"jarque_bera_p", one(&f.JarqueBeraP)},
		{"durbin_watson", one(&f.DurbinWatson)}, {"skew", one(&f.Skew)}, {"kurtosis", one(&f.Kurtosis)},
		{"condition_number", one(&f.ConditionNumber)}, {"notes", &f.Notes},
		{"solution", &jsonObject{
			{"intercept", &s.intercept}, {"units", &s.units}, {"response_unit", &s.responseUnit}, {"weight_unit", &s.weightUnit},
			{"polynomial", &f.polynomial}, {"x_centre", one(&f.powers.centre)}, {"x_unit", &f.powers.exp},
			{"coef", (*jsonWides)(&s.coef)}, {"inverse", (*jsonWides)(&s.inverse)}, {"correction", many(&s.correction)},
		}},
		{"noise", &jsonObject{
			{"sigma", one(&s.noise.sigma)}, {"df", &s.noise.df},
			{"meat", many(&s.noise.meat)}, {"floor", one(&s.noise.floor)}, {"blind", many(&s.noise.blind)},
		}},
		{"relations", &jsonObject{
			{"combinations", many(&s.relations.combinations)},
			{"tolerance", many(&s.relations.tolerance)}, {"growth", many(&s.relations.growth)},
		}},
		{"sample", &jsonObject{{"ones", one(&f.sample[0])}, {"response", one(&f.sample[1])}, {"centred", one(&f.sample[2])}}},
	}
}

// MarshalJSON stores all of the fit but its residuals and fitted values, in a
// versioned format whose size does not depend on the number of rows.
func (f Fit) MarshalJSON() ([]byte, error) {
	stored := storedFit{Fit: f, polynomial: f.solution.powers != nil}
	if stored.polynomial {
		stored.powers = *f.solution.powers
	}
	return append(jsonObject{{"format", storedFormat}, {"version", storedVersion}}, stored.members()...).MarshalJSON()
}

// UnmarshalJSON loads what [Fit.MarshalJSON] stored. Anything else is
// [mat.ErrFormat], and leaves f as it was.
func (f *Fit) UnmarshalJSON(data []byte) error {
	var stored storedFit
	if err := stored.load(data); err != nil {
		return fmt.Errorf("%w: %v", mat.ErrFormat, err)
	}
	*f = stored.Fit
	return nil
}

func (f *storedFit) load(data []byte) error {
	var header struct {
		Format  string
		Version int
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return err
	case header.Format != storedFormat:
		return errors.New("it is not a stored fit")
	case header.Version != storedVersion:
		return fmt.Errorf("the fit has version %d, and this program reads version %d", header.Version, storedVersion)
	}
	if err := f.members().UnmarshalJSON(data); err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	s := &f.solution
	if s.arrange(f.Aliased); f.polynomial {
		s.powers = &powers{centre: f.powers.centre, exp: f.powers.exp, units: s.units}
	}
	return nil
}

// check makes sure of all that the methods of a Fit rely on.
func (f *storedFit) check() error {
	s, p, rank := &f.solution, len(f.Names), len(f.solution.coef)
	square, lost := int64(rank)*int64(rank), len(slices.DeleteFunc(slices.Clone(f.Aliased), func(aliased bool) bool { return !aliased }))
	rows := func(v []float64) bool { return v == nil || rank > 0 && len(v)%rank == 0 && int64(len(v)) <= square }
	wild := func(unit int) bool { return unit < -1<<13 || unit > 1<<13 }
	for _, c := range []struct {
		what  string
		sound bool
	}{
		{"coefficients", slices.Equal([]int{len(f.Coef), len(f.StdErr), len(f.T), len(f.P), len(f.Aliased), len(s.units)}, []int{p, p, p, p, p, p})},
		{"rank", f.Rank == rank && rank+lost == p && (f.DFModel == rank || f.DFModel == rank-1)},
		{"counts", f.N > 0 && f.Dropped >= 0 && f.DFResid >= 0 && f.DFResid == f.N-int64(rank) && 0 <= s.noise.df && s.noise.df <= f.N},
		{"covariance", slices.Contains(covarianceNames[:], f.CovType) && rows(s.noise.meat) && rows(s.noise.blind)},
		{"intercept", !s.intercept || len(f.Aliased) > 0 && !f.Aliased[0]},
		{"units", !slices.ContainsFunc(append([]int{s.responseUnit, s.weightUnit, f.powers.exp}, s.units...), wild)},
		{"polynomial", !f.polynomial || p <= maxDegree+1},
		{"inverse", 2*int64(len(s.inverse)) == square+int64(rank) && (s.correction == nil || int64(len(s.correction)) == square)},
		{"relations", len(s.relations.tolerance) == lost && len(s.relations.growth) == lost && int64(len(s.relations.combinations)) == int64(lost)*int64(rank)},
	} {
		if !c.sound {
			return fmt.Errorf("the fit is damaged in its %s", c.what)
		}
	}
	return nil
}

func (o jsonObject) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for _, member := range o {
		value, err := json.Marshal(member.value)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "%q:%s,", member.key, value)
	}
	text[len(text)-1] = '}'
	return text, nil
}

func (o jsonObject) UnmarshalJSON(data []byte) error {
	var found map[string]json.RawMessage
	if err := json.Unmarshal(data, &found); err != nil {
		return err
	}
	for _, member := range o {
		if found[member.key] == nil {
			return fmt.Errorf("%q is missing", member.key)
		}
		if err := json.Unmarshal(found[member.key], member.value); err != nil {
			return fmt.Errorf("%q: %w", member.key, err)
		}
	}
	return nil
}

// A jsonNumber is a number, or one of the strings "NaN", "+Inf" and "-Inf".
type jsonNumber float64

func (n jsonNumber) MarshalJSON() ([]byte, error) {
	if v := float64(n); math.IsNaN(v) || math.IsInf(v, 0) {
		return fmt.Appendf(nil, `"%v"`, v), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

func (n *jsonNumber) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == `"NaN"` || text == `"+Inf"` || text == `"-Inf"` {
		text = text[1 : len(text)-1]
	}
	v, err := strconv.ParseFloat(text, 64)
	if *n = jsonNumber(v); err != nil {
		return fmt.Errorf("%.30q is not a number", text)
	}
	return nil
}

// jsonNumbers are an array of jsonNumber. An empty one loads as nil.
type jsonNumbers []float64

func (v jsonNumbers) MarshalJSON() ([]byte, error) {
	return json.Marshal(convertEach(v, func(x float64) jsonNumber { return jsonNumber(x) }))
}

func (v *jsonNumbers) UnmarshalJSON(data []byte) error {
	var numbers []jsonNumber
	err := json.Unmarshal(data, &numbers)
	if len(numbers) > 0 {
		*v = convertEach(numbers, func(x jsonNumber) float64 { return float64(x) })
	}
	return err
}

// jsonWides are an array of pairs, each of which adds up to a number.
type jsonWides []wide.Float

func (v jsonWides) MarshalJSON() ([]byte, error) {
	return json.Marshal(convertEach(v, func(x wide.Float) jsonNumbers { return jsonNumbers{x.Hi, x.Lo} }))
}

func (v *jsonWides) UnmarshalJSON(data []byte) error {
	var pairs [][]jsonNumber
	if err := json.Unmarshal(data, &pairs); err != nil {
		return err
	}
	if slices.ContainsFunc(pairs, func(pair []jsonNumber) bool { return len(pair) != 2 }) {
		return errors.New("a number is not a pair")
	}
	*v = convertEach(pairs, func(x []jsonNumber) wide.Float { return wide.Float{Hi: float64(x[0]), Lo: float64(x[1])} })
	return nil
}

func convertEach[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}
