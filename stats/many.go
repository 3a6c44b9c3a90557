package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/rolling"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A ManyFit has a fit for each column of y. A NaN is one that [OLS] would give, or
// belongs to a response without observations, and one of the Notes says why.
type ManyFit struct {
	Names []string // of the coefficients, as in a [Fit]

	Coef, StdErr *mat.Dense // with a row for each response and a column for each coefficient
	R2           []float64
	N            []int // observations: complete rows with a weight above 0

	Notes []string
}

// OLSMany fits [OLS] to each column of y, with one factorization of x for most of
// them. A NaN in x drops its row from every fit, and a NaN in y from that response's
// alone.
//
// It takes [Names], [Weights], [NoIntercept] and [Threads].
func OLSMany(x, y *mat.Dense, opts ...Option) (*ManyFit, error) {
	c, err := newCall("OLSMany", opts, option.Names|option.Threads|option.Weights|option.NoIntercept)
	if err != nil {
		return nil, err
	}
	rows, cols := x.Dims()
	if err := c.nameColumns(cols); err != nil {
		return nil, err
	}
	_, responses := y.Dims()
	t := newManyTable(c.coefficientNames(), responses)
	data := solver.Problem{Weights: c.Weights, Intercept: c.intercept(), SkipMissing: true, Threads: c.Threads}
	many := solver.Many{Problem: data, Goal: solver.Residuals, Begin: t.begin, Visit: t.set}
	if err := many.Fit(x, y); err != nil {
		return nil, c.named(err)
	}
	if slices.Max(t.N) == 0 { // which is an error if it is the fault of x or the weights
		if _, err := OLS(x, make([]float64, rows), opts...); err != nil {
			return nil, err
		}
	}
	t.takeNotes()
	return t.ManyFit, nil
}

// A manyTable is a ManyFit in the making.
type manyTable struct {
	*ManyFit
	coef, stdErr []float64
	traits       []rolling.Traits
	aliased      []bool // for some response
	variances    infer.Variances
}

func newManyTable(names []string, responses int) *manyTable {
	blank := func(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	p := len(names)
	t := &manyTable{
		coef: blank(responses * p), stdErr: blank(responses * p),
		traits: slices.Repeat([]rolling.Traits{rolling.Empty}, responses), aliased: make([]bool, p),
	}
	t.ManyFit = &ManyFit{
		Names: names, Coef: mat.NewDense(responses, p, t.coef), StdErr: mat.NewDense(responses, p, t.stdErr),
		R2: blank(responses), N: make([]int, responses),
	}
	return t
}

func (t *manyTable) begin(m *solver.Model) {
	t.variances.Set(m)
	for _, j := range m.AppendAliased(nil) {
		t.aliased[j] = true
	}
}

func (t *manyTable) set(k int, m *solver.Model, e *solver.Estimate) error {
	p := len(t.Names)
	coef := t.coef[k*p:][:p]
	squares := t.variances.Brief(m, e, coef, t.stdErr[k*p:])
	t.N[k], t.R2[k], t.traits[k] = int(m.N()), squares.R2(), rolling.TraitsOf(m, squares)
	if j := slices.IndexFunc(coef, func(v float64) bool { return math.IsInf(v, 0) }); j >= 0 {
		return fmt.Errorf("%w: the coefficient of %q overflows for column %d of y; change the units of either", mat.ErrNotFinite, t.Names[j], k)
	}
	return nil
}

func (t *manyTable) takeNotes() {
	for _, n := range windowNotes {
		first, responses := tally(t.traits, n.trait)
		if responses == 0 {
			continue
		}
		text := n.text
		if n.trait == rolling.Aliased {
			var columns []int
			for j, aliased := range t.aliased {
				if aliased {
					columns = append(columns, j)
				}
			}
			text += ": " + (&Fit{Names: t.Names}).list(columns)
		}
		t.Notes = append(t.Notes, fmt.Sprintf("For %s, first in column %d of y, %s.", plain.Count(responses, "response"), first, text))
	}
}

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (f ManyFit) MarshalJSON() ([]byte, error) { return marshal(f) }

// UnmarshalJSON needs every field.
func (f *ManyFit) UnmarshalJSON(data []byte) error { return unmarshal(f, data) }
