package search

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
)

// However the tableau is made, its models are those of exact arithmetic.
func TestEveryTableauGivesExactFits(t *testing.T) {
	ways := map[string]func(s *Search, columns []int) error{
		"fold": func(s *Search, _ []int) error { return s.fold() },
		"fold in parts": func(s *Search, _ []int) error {
			rows, _ := s.data.Dims()
			r, err := s.reduce(0, rows, 0)
			s.useTriangle(r)
			return err
		},
		"basis": func(s *Search, columns []int) error {
			err := s.startBasis(nil)
			if s.basis != nil {
				s.basis.grow(s.model, columns[:1])
				s.basis.grow(s.model, columns[1:])
			}
			return err
		},
	}
	for seed := range testkit.Trials(120) {
		p := testkit.HardProblem(seed)
		want := testkit.Exact(testkit.WithOnes(p.X), p.Y, p.Weights)
		data := &solver.Problem{Weights: p.Weights, SkipMissing: true}
		if err := data.Set(p.X, p.Y); err != nil {
			t.Fatal(err)
		}
		columns := indices(len(want.Coef))[1:]
		for name, read := range ways {
			s := &Search{Intercept: true, Context: t.Context(), data: data}
			if err := read(s, columns); err != nil {
				t.Fatal(err)
			}
			s.model.add(columns)
			got := s.model.fit()
			if got.rank != len(want.Coef)-len(want.Aliased) || s.N != int64(want.N) {
				t.Errorf("%s, by %s: rank %d of %d rows, want %v aliased and %d rows", p.Name, name, got.rank, s.N, want.Aliased, want.N)
			}
			allowed := got.slack
			if got.residual == 0 {
				allowed += got.floor
			}
			if miss := math.Abs(got.residual - math.Ldexp(want.ResidualNorm, -s.exp)); !(miss <= allowed) {
				t.Errorf("%s, by %s: the residual is off by %g, and claims %g", p.Name, name, miss, allowed)
			}
		}
	}
}
