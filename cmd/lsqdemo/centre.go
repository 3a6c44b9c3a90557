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
	f := *fit
	if expansion := s.Expansion(); expansion != nil && recombine(&f, fit, expansion, s.Widths()) == nil {
		f.Notes = append(slices.Clip(f.Notes), "The coefficients and their tests are converted back to the terms as typed. The condition number and any VIF are those of the centred columns.")
		return &f
	}
	f = *fit
	f.Notes = append(slices.Clip(f.Notes), "The coefficients are those of the centred columns, and do not apply to the columns as the file has them.")
	return &f
}

// recombine gives f the coefficients a·fit.Coef. Its terms have the given widths, and follow an intercept.
func recombine(f, fit *stats.Fit, a *mat.Dense, widths []int) error {
	p, cov := len(fit.Coef), fit.Cov()
	f.Coef, f.StdErr, f.T, f.P, f.Terms = slices.Clone(f.Coef), slices.Clone(f.StdErr), slices.Clone(f.T), slices.Clone(f.P), slices.Clone(f.Terms)
	changed := make([]bool, p)
	for i := range p {
		var parts []int
		for j, v := range a.Row(i) {
			if v != 0 {
				parts = append(parts, j)
			}
		}
		if changed[i] = len(parts) > 1; !changed[i] {
			continue
		}
		test, err := fit.Test(a.Slice(i, i+1, 0, p), nil) // which refuses aliased parts
		if err != nil {
			return err
		}
		var coef, variance float64
		for _, j := range parts {
			coef += a.At(i, j) * fit.Coef[j]
			for _, k := range parts {
				variance += a.At(i, j) * cov.At(j, k) * a.At(i, k)
			}
		}
		f.Coef[i], f.StdErr[i], f.T[i], f.P[i] = coef, math.Sqrt(variance), math.Copysign(math.Sqrt(test.F), coef), test.P
	}
	for k, first := 0, 1; k < len(widths); k, first = k+1, first+widths[k] {
		if end := first + widths[k]; slices.Contains(changed[first:end], true) && f.Terms[k].DF > 0 {
			test, err := fit.Test(a.Slice(first, end, 0, p), nil)
			if err != nil {
				return err
			}
			f.Terms[k].F, f.Terms[k].P = test.F, test.P
		}
	}
	return nil
}
