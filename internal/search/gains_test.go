package search

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/testkit"
)

// gappySearch returns a search of the given kind of data, a few tiles and strips in size.
func gappySearch(t *testing.T, kind string, seed int) *Search {
	random := testkit.Random(seed)
	rows, cols := 300+random.IntN(1200), 100+random.IntN(200)
	common, gaps := testkit.Normals(random, rows), []float64{0.02, 0.15, 0.0005}[seed%3]
	x := testkit.Build(rows, cols, func(i, j int) float64 {
		switch v := common[i] + random.NormFloat64(); kind {
		case "timestamps":
			return 1.7e9*float64(j%2) + v
		case "collinear":
			return common[i] + math.Pow(0.1, float64(j%8))*v
		case "rare dummies":
			return map[bool]float64{true: 1}[v > float64(j%5)]
		case "groups": // the last of each is a rare level
			return map[bool]float64{false: v, true: map[bool]float64{true: 1}[i == j]}[j%4 == 3]
		case "outliers":
			return v * map[bool]float64{false: 1, true: 1e7}[i == j]
		case "extreme scales":
			return math.Ldexp(v, []int{0, 40, -560, 0, 560}[j%5])
		default:
			return v
		}
	})
	y, data := testkit.Normals(random, rows), &solver.Problem{SkipMissing: true, Intercept: kind != "no intercept"}
	for i := range rows {
		for j := range cols {
			if j < 40 && j%5 < 2 {
				y[i] += x.At(i, j) * 4 / float64(4+j)
			}
			missing := random.Float64() < gaps || j == 52 && i%4 > 0
			if kind == "groups" && j%4 > 0 {
				missing = math.IsNaN(x.At(i, j-1))
			}
			if missing {
				x.Set(i, j, math.NaN())
			}
		}
		switch kind {
		case "weights":
			data.Weights = append(data.Weights, 1e-20*float64(random.IntN(5)))
		case "heavy row":
			data.Weights = append(data.Weights, map[bool]float64{false: 1, true: 1e16}[i == 77])
		}
	}
	if err := data.Set(testkit.Guarded(x, seed%2 == 0), y); err != nil {
		t.Fatal(err)
	}
	s := &Search{Data: data, Intercept: data.Intercept, MaxTerms: cols, Context: t.Context(), Criterion: Criterion{Kind: AIC}}
	for j := 1; j <= cols; j++ {
		if term := len(s.Terms) - 1; strings.HasSuffix(kind, "groups") && j%4 != 1 {
			s.Terms[term].Columns = append(s.Terms[term].Columns, j)
		} else {
			s.Terms = append(s.Terms, Term{Columns: []int{j}})
		}
	}
	return s
}

// checkBounds gives every candidate a trial, and returns how many the bounds would have had to.
func checkBounds(t *testing.T, s *Search) (needed int) {
	c, best := s.newContest(false), math.Inf(1)
	if err := c.boundOnRows(); err != nil {
		t.Fatal(err)
	}
	var bounds []candidate
	for i := range s.gains {
		o := c.candidate(&s.gains[i])
		bounds = append(bounds, o)
		if m := (move{term: o.term}); c.tryAddition(&m) {
			score := c.score(m.from, m.to.rank, m.to.residual)
			if best = min(best, score); score < o.low {
				t.Errorf("after %v, term %d scores %v, below its bound of %v", s.members, o.term, score, o.low)
			}
		}
	}
	return len(slices.DeleteFunc(bounds, func(o candidate) bool { return o.low > best }))
}

func TestBoundsHoldAndRuleOutMostCandidates(t *testing.T) {
	const steps = 10
	for kind, share := range map[string]float64{
		"plain": 0.02, "timestamps": 0.02, "weights": 0.02, "no intercept": 0.02, "heavy row": 0.1,
		"rare dummies": 0.1, "outliers": 1, "collinear": 1, "extreme scales": 1, "groups": 0.2, "uneven groups": 1,
	} {
		for seed := range max(testkit.Trials(3), 1) {
			t.Run(fmt.Sprint(kind, "/", seed), func(t *testing.T) {
				s, trials := gappySearch(t, kind, seed), 0
				if err := s.start(s.readForAdditions); err != nil {
					t.Fatal(err)
				}
				for range steps {
					trials += checkBounds(t, s)
					if m := testkit.Must(s.bestMove(Both)); m != nil {
						if err := s.take(m); err != nil {
							t.Fatal(err)
						}
					}
				}
				if float64(trials) > share*float64(steps*len(s.Terms)) {
					t.Errorf("%d trials in %d steps among %d terms", trials, steps, len(s.Terms))
				}
			})
		}
	}
}
