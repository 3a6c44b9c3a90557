package main

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/stats"
)

// A number is written in full precision, or in JSON as null if it is not finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) { return n.append(nil, "null"), nil }

func (n number) append(text []byte, undefined string) []byte {
	if !numeric.Finite(float64(n)) {
		return append(text, undefined...)
	}
	format := byte('g')
	if size := math.Abs(float64(n)); 1 <= size && size < 1e15 {
		format = 'f' // a million reads better without an exponent
	}
	return strconv.AppendFloat(text, float64(n), format, -1, 64)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// array returns list such that JSON has [] for none, and not null.
func array[T any](list []T) []T { return append([]T{}, list...) }

// convert applies f to each element. The result is never nil.
func convert[From, To any](from []From, f func(From) To) []To {
	to := make([]To, len(from))
	for i, element := range from {
		to[i] = f(element)
	}
	return to
}

type fitReport struct {
	Response        string        `json:"response"`
	CovType         string        `json:"cov_type"`
	Level           float64       `json:"level"`
	N               int64         `json:"n"`
	Dropped         int64         `json:"dropped"`
	Rank            int           `json:"rank"`
	DFModel         int           `json:"df_model"`
	DFResid         int64         `json:"df_resid"`
	HasConstant     bool          `json:"has_constant"`
	Coefficients    []coefficient `json:"coefficients"`
	Terms           []termTest    `json:"terms"`
	R2              number        `json:"r2"`
	AdjR2           number        `json:"adj_r2"`
	F               number        `json:"f"`
	FP              number        `json:"f_p"`
	RSS             number        `json:"rss"`
	Sigma           number        `json:"sigma"`
	LogLik          number        `json:"llf"`
	AIC             number        `json:"aic"`
	BIC             number        `json:"bic"`
	Omnibus         number        `json:"omnibus"`
	OmnibusP        number        `json:"omnibus_p"`
	DurbinWatson    number        `json:"durbin_watson"`
	JarqueBera      number        `json:"jarque_bera"`
	JarqueBeraP     number        `json:"jarque_bera_p"`
	Skew            number        `json:"skew"`
	Kurtosis        number        `json:"kurtosis"`
	ConditionNumber number        `json:"condition_number"`
	BreuschPagan    *number       `json:"breusch_pagan,omitempty"`
	BreuschPaganP   *number       `json:"breusch_pagan_p,omitempty"`
	Notes           []string      `json:"notes"`
}

type termTest struct {
	Name string `json:"name"`
	DF   int    `json:"df"`
	F    number `json:"f"`
	P    number `json:"p"`
}

type coefficient struct {
	Name     string  `json:"name"`
	Estimate number  `json:"estimate"`
	SE       number  `json:"se"`
	T        number  `json:"t"`
	P        number  `json:"p"`
	Lower    number  `json:"lower"`
	Upper    number  `json:"upper"`
	Aliased  bool    `json:"aliased"`
	VIF      *number `json:"vif,omitempty"`
}

func reportFit(f *stats.Fit, level float64) *fitReport {
	lower, upper, _ := f.ConfInt(level) // parseLevel has checked it
	coefficients := make([]coefficient, len(f.Names))
	for j, name := range f.Names {
		coefficients[j] = coefficient{name, number(f.Coef[j]), number(f.StdErr[j]), number(f.T[j]), number(f.P[j]), number(lower[j]), number(upper[j]), f.Aliased[j], nil}
	}
	return &fitReport{
		Response: f.Response, CovType: f.CovType, Level: level, N: f.N, Dropped: f.Dropped,
		Rank: f.Rank, DFModel: f.DFModel, DFResid: f.DFResid, HasConstant: f.HasConstant,
		Coefficients: coefficients, Notes: array(f.Notes),
		Terms: convert(f.Terms, func(t stats.TermTest) termTest { return termTest{t.Name, t.DF, number(t.F), number(t.P)} }),

		R2: number(f.R2), AdjR2: number(f.AdjR2), F: number(f.F), FP: number(f.FP), RSS: number(f.RSS), Sigma: number(f.Sigma),
		LogLik: number(f.LogLik), AIC: number(f.AIC), BIC: number(f.BIC), ConditionNumber: number(f.ConditionNumber),
		Omnibus: number(f.Omnibus), OmnibusP: number(f.OmnibusP), DurbinWatson: number(f.DurbinWatson),
		JarqueBera: number(f.JarqueBera), JarqueBeraP: number(f.JarqueBeraP), Skew: number(f.Skew), Kurtosis: number(f.Kurtosis),
	}
}

func (r *fitReport) addDiagnostics(d *stats.Diagnostics) {
	r.BreuschPagan, r.BreuschPaganP = (*number)(&d.BreuschPagan), (*number)(&d.BreuschPaganP)
	for j := range d.VIF {
		r.Coefficients[j].VIF = (*number)(&d.VIF[j])
	}
}

type screenReport struct {
	Response string           `json:"response"`
	Columns  []screenedColumn `json:"columns"`
	Notes    []string         `json:"notes"`
}

type screenedColumn struct {
	Name      string `json:"name"`
	N         int64  `json:"n"`
	DF        int    `json:"df"`
	R2        number `json:"r2"`
	Slope     number `json:"slope"`
	Intercept number `json:"intercept"`
	P         number `json:"p"`
	Q         number `json:"q"`
	Reason    string `json:"reason"`
}

func reportScreen(s *stats.Screening) screenReport {
	columns := convert(s.Columns, func(c stats.ScreenedColumn) screenedColumn {
		return screenedColumn{c.Name, c.N, c.DF, number(c.R2), number(c.Slope), number(c.Intercept), number(c.P), number(c.Q), c.Reason}
	})
	return screenReport{s.Response, columns, array(s.Notes)}
}

type selectionReport struct {
	Criterion string   `json:"criterion"`
	N         int64    `json:"n"`
	Selected  []string `json:"selected"`
	Start     step     `json:"start"`
	Steps     []step   `json:"steps"`
	Notes     []string `json:"notes"`
	Fit       any      `json:"fit"`
}

type step struct {
	Action    string `json:"action"`
	Term      string `json:"term"`
	N         int64  `json:"n"`
	R2        number `json:"r2"`
	Criterion number `json:"criterion"`
}

func reportSelection(s *stats.Selection, fit any) selectionReport {
	report := func(s stats.Step) step { return step{s.Action, s.Term, s.N, number(s.R2), number(s.Criterion)} }
	return selectionReport{
		Criterion: strings.ToLower(s.Criterion.String()), N: s.Fit.N, Selected: array(s.Terms),
		Start: report(s.Start), Steps: convert(s.Steps, report), Notes: array(s.Notes), Fit: fit,
	}
}
