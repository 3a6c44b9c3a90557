package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func TestHeavyRowChangesNoSelection(t *testing.T) {
	for seed := range testkit.Trials(48) {
		rows, cols := 60+seed, 4
		x, y := selectHarmonic(rows, cols, 0, 0)
		weights := slices.Repeat([]float64{1}, rows)
		weights[7*seed%rows] = math.Pow(10, float64(10+2*(seed%6)))
		for i := range y {
			x.Set(i, 2, 1.7e9+float64(i))
			y[i] = 1e9 + 100*x.At(i, 0) + x.At(i, 1) + 0.1*float64(i) + 0.1*y[i]
		}
		acc := lsq.NewAccumulator(cols)
		if err := acc.Add(x, y, lsq.Weights(weights)); err != nil {
			t.Fatal(err)
		}
		snapshot, w, three := stats.FromAccumulator(acc), stats.Weights(weights), stats.MaxTerms(3)
		check := func(how string, columns []int, criterion float64, x *mat.Dense) {
			exact := testkit.Exact(testkit.WithOnes(selectTake(x, []int{0, 1, 2})), y, weights)
			n := float64(exact.N)
			want := n*(math.Log(2*math.Pi/n)+2*math.Log(exact.ResidualNorm)+1) - math.Log(slices.Max(weights)) + 4*math.Log(n)
			if !slices.Equal(columns, []int{0, 1, 2}) || !(math.Abs(criterion-want) < 1e-6) {
				t.Errorf("seed %d, %s: columns %v with BIC %v, want %v", seed, how, columns, criterion, want)
			}
		}
		gappy := x.Clone()
		gappy.Set((7*seed+1)%rows, 1, math.NaN())
		gappy.Set(7*seed%rows, 3, math.NaN())
		for how, s := range map[string]*stats.Selection{
			"forward": testkit.Must(stats.Forward(x, y, w, three)), "backward": testkit.Must(stats.Backward(x, y, w, three)),
			"snapshot, stepwise": testkit.Must(snapshot.Stepwise(three)), "snapshot, backward": testkit.Must(snapshot.Backward(three)),
		} {
			check(how, s.Columns, s.Steps[len(s.Steps)-1].Criterion, x)
		}
		for _, s := range []*stats.Subsets{testkit.Must(stats.BestSubsets(x, y, w, three)), testkit.Must(snapshot.BestSubsets(three))} {
			check("subsets", s.Models[s.Best].Columns, s.Models[s.Best].Criterion, x)
		}
		if s := testkit.Must(stats.Forward(gappy, y, w)); !slices.Contains(s.Columns, 3) {
			check("gaps", s.Columns, s.Steps[len(s.Steps)-1].Criterion, gappy)
		} else if len(s.Columns) != 4 {
			t.Errorf("seed %d:\n%v", seed, s)
		}
	}
}

// selectBumps returns Gaussian bumps that overlap until they are nearly collinear, then
// a fast wave that they cannot form, which y follows, and then noise.
func selectBumps(bumps int, width float64) (x *mat.Dense, y []float64) {
	const rows = 200
	random := testkit.Random(bumps)
	x = testkit.Build(rows, bumps+2, func(i, j int) float64 {
		switch t := float64(i) / (rows - 1); j {
		case bumps:
			return math.Sin(40 * t)
		case bumps + 1:
			return random.NormFloat64()
		default:
			return math.Exp(-math.Pow((t-float64(j)/float64(bumps-1))/width, 2))
		}
	})
	for i, e := range testkit.Normals(random, rows) {
		y = append(y, x.At(i, bumps)+x.At(i, 3)+0.01*e)
	}
	return x, y
}

func TestIndependentColumnEntersBesideCollinearOnes(t *testing.T) {
	for seed := range testkit.Trials(48) {
		bumps, width := 20+seed, []float64{0.3, 0.5, 0.8, 1.5}[seed%4]
		x, y := selectBumps(bumps, width)
		var all []int
		for j := range bumps {
			all = append(all, j)
		}
		check := func(how string, columns []int, r2 float64, fit *stats.Fit) {
			if !slices.Contains(columns, bumps) || !(r2 > 0.999 && r2 < 1) || !(fit.RSS < 0.04) {
				t.Errorf("%d bumps of width %v, %s: columns %v, R² %v, RSS %v", bumps, width, how, columns, r2, fit.RSS)
			}
		}
		gappy := x.Clone()
		gappy.Set(5, bumps, math.NaN())
		for direction, method := range selectMethods {
			for k, opt := range []stats.Option{stats.Force(all...), stats.Group("bumps", all...), {}} {
				for _, x := range []*mat.Dense{x, gappy} {
					s := testkit.Must(method(x, y, opt))
					check(fmt.Sprint(direction, k), s.Columns, selectSteps(s)[len(s.Steps)].R2, s.Fit)
				}
			}
		}
		s := testkit.Must(stats.BestSubsets(x, y, stats.Force(all...)))
		check("subsets", s.Models[s.Best].Columns, s.Models[s.Best].R2, s.Fit)

		// The two criteria differ by the rank times a known factor.
		aic, bic := testkit.Must(stats.Backward(x, y, stats.Criterion(stats.AIC))), testkit.Must(stats.Backward(x, y))
		rank := (bic.Start.Criterion - aic.Start.Criterion) / (math.Log(float64(len(y))) - 2)
		testkit.Close(t, "the rank at the start", rank, float64(testkit.Must(stats.OLS(x, y)).Rank), 1e-9)
	}
}

func TestMoveToAPerfectFitHasPOfZero(t *testing.T) {
	x, y := selectHarmonic(30, 4, 0, 0)
	for i := range y {
		y[i] = 2 + 5*x.At(i, 1) - x.At(i, 3)
	}
	for _, x := range []*mat.Dense{x, selectPunch(x, 0.05, 1)} {
		s := testkit.Must(stats.Stepwise(x, y, stats.Criterion(stats.PValues(0.05, 0.1))))
		if len(s.Steps) != 2 || s.Steps[1].Term != "x4" || s.Steps[1].Criterion != 0 {
			t.Errorf("want x2, then x4 with p = 0:\n%v", s)
		}
	}
}

func TestForcedTermBringsWhatItNeeds(t *testing.T) {
	x, y := selectHarmonic(100, 6, 0, 0)
	needs := stats.Option(settings.Hint(func(h *settings.Hints) { h.Needs = map[int][]int{0: {4}, 4: {2}} }))
	for direction, method := range selectMethods {
		if s := testkit.Must(method(x, y, needs, stats.Force(0), stats.Group("g", 1, 2))); !slices.Equal(s.Columns, []int{0, 1, 2, 4}) {
			t.Errorf("%s selected %v", direction, s.Columns)
		}
	}
	_, err := stats.Forward(x, y, needs, stats.Force(0), stats.MaxTerms(2))
	selectWantText(t, fmt.Sprint(err), "3 terms forced")
}
