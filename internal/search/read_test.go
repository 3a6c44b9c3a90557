package search

import (
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
)

// However the tableau is made, its models are those of exact arithmetic.
func TestEveryTableauGivesExactFits(t *testing.T) {
	ways := map[string]func(s *Search, columns []int) (*tableau, error){
		"triangle": func(s *Search, columns []int) (*tableau, error) {
			err := s.readTriangle()
			return s.model.trial(columns), err
		},
		"triangle in parts": func(s *Search, _ []int) (*tableau, error) {
			rows, _ := s.Data.Dims()
			err := s.useTriangle(testkit.Must(s.reduce(0, rows, 0)))
			return s.model, err
		},
		"rows": func(s *Search, columns []int) (*tableau, error) { return newRowEngine(s).trial(columns) },
	}
	for seed := range testkit.Trials(120) {
		p := testkit.HardProblem(seed)
		want := testkit.Exact(testkit.WithOnes(p.X), p.Y, p.Weights)
		data := &solver.Problem{Weights: p.Weights, Intercept: true, SkipMissing: true}
		if err := data.Set(p.X, p.Y); err != nil {
			t.Fatal(err)
		}
		columns := indices(len(want.Coef))[1:]
		for name, read := range ways {
			model := testkit.Must(read(&Search{Data: data, Intercept: true, Context: t.Context()}, columns))
			model.add(columns)
			got := model.fit()
			if got.rank != len(want.Coef)-len(want.Aliased) || got.n != int64(want.N) {
				t.Errorf("%s, by %s: rank %d of %d rows, want %v aliased and %d rows", p.Name, name, got.rank, got.n, want.Aliased, want.N)
			}
			allowed := got.rounding
			if got.residual == 0 {
				allowed += got.floor
			}
			if miss := math.Abs(got.residual - math.Ldexp(want.ResidualNorm, -model.columns[model.response()].exp)); !(miss <= allowed) {
				t.Errorf("%s, by %s: the residual is off by %g, and claims %g", p.Name, name, miss, allowed)
			}
		}
	}
}
