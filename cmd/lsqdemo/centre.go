package main

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// uncentred returns a fit to centred powers with the coefficients and tests of the terms
// as typed. That one is only to be shown, since it would predict from centred rows.
func uncentred(fit *stats.Fit, s table.Schema) *stats.Fit {
	if !slices.ContainsFunc(s.Columns, func(c table.Column) bool { return c.Centre != 0 }) {
		return fit
	}
	shown, ok := recombined(fit, s.Expansion(), s.Widths())
	note := "The coefficients and their tests are converted back to the terms as typed. The condition number and any VIF are those of the centred columns."
	if !ok {
		shown, note = *fit, "The coefficients are those of the centred columns, and do not apply to the columns as the file has them."
	}
	shown.Notes = append(slices.Clip(fit.Notes), note)
	return &shown
}

// recombined returns a fit with the coefficients a·fit.Coef, unless a is nil or combines
// some that are aliased. Its terms have the given widths, and follow an intercept.
func recombined(fit *stats.Fit, a *mat.Dense, widths []int) (f stats.Fit, ok bool) {
	if a == nil {
		return f, false
	}
	f = *fit
	f.Coef, f.StdErr, f.T, f.P, f.Terms = slices.Clone(f.Coef), slices.Clone(f.StdErr), slices.Clone(f.T), slices.Clone(f.P), slices.Clone(f.Terms)
	p, cov := len(fit.Coef), fit.Cov()
	changed := make([]bool, p)
	for i := range p {
		var parts []int
		for j, v := range a.Row(i) {
			if v != 0 {
				parts = append(parts, j)
			}
		}
		if len(parts) <= 1 { // the coefficient itself
			continue
		}
		test, err := fit.Test(a.Slice(i, i+1, 0, p), nil)
		if err != nil {
			return f, false
		}
		var coef, variance float64
		for _, j := range parts {
			coef += a.At(i, j) * fit.Coef[j]
			for _, k := range parts {
				variance += a.At(i, j) * cov.At(j, k) * a.At(i, k)
			}
		}
		f.Coef[i], f.StdErr[i], f.T[i], f.P[i] = coef, math.Sqrt(variance), math.Copysign(math.Sqrt(test.F), coef), test.P
		changed[i] = true
	}
	first := 1
	for k, width := range widths {
		if slices.Contains(changed[first:][:width], true) && f.Terms[k].DF > 0 {
			test, err := fit.Test(a.Slice(first, first+width, 0, p), nil)
			if err != nil {
				return f, false
			}
			f.Terms[k].F, f.Terms[k].P = test.F, test.P
		}
		first += width
	}
	return f, true
}
