package stats_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

func selectTake(x *mat.Dense, columns []int) *mat.Dense {
	rows, _ := x.Dims()
	return testkit.Build(rows, len(columns), func(i, k int) float64 { return x.At(i, columns[k]) })
}

// Every model, the last too, is that of the rows which are complete in all the candidates.
func TestSelectionOnCompleteRows(t *testing.T) {
	for seed, cols := range []int{4, 4, 9, 600} {
		const rows = 900
		random := testkit.Random(seed)
		x, y := selectHarmonic(rows, cols, 0, 0)
		weights, ids, complete := make([]float64, rows), make([]int, rows), []int{}
		for i := range rows {
			y[i] += 3*x.At(i, 0) - 2*x.At(i, 1)
			weights[i], ids[i] = 0.5+random.Float64(), i%17
			switch random.IntN(12) {
			case 0, 1, 2, 3:
				x.Set(i, 3, math.NaN())
				y[i] += 50
			case 4:
				x.Set(i, 1, math.NaN())
			case 5:
				*[]*float64{&y[i], &weights[i]}[i%2] = math.NaN()
			default:
				complete = append(complete, i)
			}
		}
		pick := func(v []float64) []float64 { return selectTake(mat.NewDense(1, rows, v), complete).Row(0) }
		clean, before := selectTake(x.T(), complete).T(), slices.Clone(y)
		want := testkit.Must(stats.Forward(clean, pick(y), stats.Weights(pick(weights)), stats.MaxTerms(2)))
		s := testkit.Must(stats.Forward(testkit.Guarded(x, seed%2 == 0), y, stats.Weights(weights), stats.MaxTerms(2), stats.CompleteRows(), stats.Covariance(stats.Cluster(ids))))
		selectCheckSteps(t, "with gaps", selectSteps(s), selectSteps(want), 1e-13)
		fit := testkit.Must(stats.OLS(selectTake(clean, []int{0, 1}), pick(y), stats.Weights(pick(weights))))
		testkit.AllClose(t, "coefficients", s.Fit.Coef, fit.Coef, 1e-11)
		testkit.Close(t, "BIC", s.Steps[1].Criterion, fit.BIC, 1e-12)
		testkit.AllClose(t, "y afterwards", y, before, 0)
		if s.Fit.Dropped != int64(rows-len(complete)) || len(s.Fit.Residuals) != rows || s.Fit.CovType != "cluster" {
			t.Errorf("want %d rows dropped, and clusters:\n%v", rows-len(complete), s.Fit)
		}
		selectWantText(t, s.Summary(), "the same")
		selectWantText(t, strings.Join(s.Fit.Notes, " "), "ignore the selection")
	}
}

func selectWantText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from\n%s", part, text)
	}
}

// A snapshot always searches the triangle, and wide data seldom does.
func TestSelectionIsTheSameFromASnapshot(t *testing.T) {
	for seed := range testkit.Trials(32) {
		random := testkit.Random(seed)
		rows, cols := 400+random.IntN(300), 500+random.IntN(400)
		x, y := selectHarmonic(rows, cols, 3, []float64{0, 0, 0.6, 0.999}[seed%4])
		weights, opts := slices.Repeat([]float64{1}, rows), []stats.Option{stats.MaxTerms(12 + 50*(seed%5/4)), stats.Criterion(stats.AIC)}
		scale := []float64{1, 1, 1, 1, 1, 1e170, 1e-170}[seed%7]
		for i := range rows {
			x.Set(i, 2, x.At(i, 2)*scale)
			x.Set(i, 20, 3*x.At(i, 0))
			x.Set(i, 21, 5)
			x.Set(i, 22, x.At(i, 1)+1e-5*random.NormFloat64())
			x.Set(i, 23, x.At(i, 3)+x.At(i, 4))
			if y[i] += 3e4 * (x.At(i, 22) - x.At(i, 1)); seed%3 != 1 {
				x.Set(i, 24, 1.7e9+float64(i))
				y[i] += float64(i) / 300
			}
			if seed%2 == 1 {
				weights[i] = float64(random.IntN(5))
			}
		}
		opts = append(opts, []stats.Option{{}, stats.NoIntercept(), stats.Force(40, 0)}[seed%3])
		if seed%8 < 2 {
			opts = append(opts, stats.Group("g", 5, 60, 7))
		}
		acc := lsq.NewAccumulator(cols)
		if err := acc.Add(x, y, lsq.Weights(weights)); err != nil {
			t.Fatal(err)
		}
		want := testkit.Must(stats.FromAccumulator(acc).Stepwise(opts...))
		if seed%2 == 1 {
			opts = append(opts, stats.Weights(weights))
		}
		got := testkit.Must(stats.Stepwise(testkit.Guarded(x, seed%3 == 0), y, opts...))
		selectCheckSteps(t, fmt.Sprint("seed ", seed), selectSteps(got), selectSteps(want), 1e-10)
		testkit.AllClose(t, "coefficients", got.Fit.Coef, want.Fit.Coef, 1e-7)
		testkit.Close(t, "AIC", got.Steps[len(got.Steps)-1].Criterion, got.Fit.AIC, 1e-10)
		if slices.Contains(got.Columns, 20) || slices.Contains(got.Columns, 21) && seed%3 != 1 {
			t.Errorf("a copy or a constant is among %v", got.Columns)
		}
	}
}

func TestSnapshotSelectsEveryWay(t *testing.T) {
	x, y := selectHarmonic(300, 12, 1, 0.5)
	acc := lsq.NewAccumulator(12)
	if err := acc.Add(x, y); err != nil {
		t.Fatal(err)
	}
	snapshot := stats.FromAccumulator(acc)
	for direction, method := range map[string]func(...stats.Option) (*stats.Selection, error){"forward": snapshot.Forward, "backward": snapshot.Backward} {
		selectCheckSteps(t, direction, selectSteps(testkit.Must(method())), selectSteps(testkit.Must(selectMethods[direction](x, y))), 1e-13)
	}
	got, want := testkit.Must(snapshot.BestSubsets()), testkit.Must(stats.BestSubsets(x, y))
	testkit.AllClose(t, "coefficients", got.Fit.Coef, want.Fit.Coef, 1e-11)
	if got.Summary() != want.Summary() {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

// With this many terms most branches are cut. Each size is checked against every
// model one exchange away, and against the stepwise paths.
func TestBestSubsetsAreNotBeaten(t *testing.T) {
	const cols = 22
	for seed, correlation := range []float64{0, 0.9, 0.9999}[:1+testkit.Trials(2)] {
		x, y := selectHarmonic(40+seed, cols, 1, correlation)
		for i := 0; seed == 1 && i < len(y); i++ {
			x.Set(i, 9, x.At(i, 2)-x.At(i, 15))
		}
		for _, m := range testkit.Must(stats.BestSubsets(x, y)).Models {
			testkit.Close(t, "RSS", m.RSS, testkit.Must(stats.OLS(selectTake(x, m.Columns), y)).RSS, 1e-10)
			rivals := [][]int{testkit.Must(stats.Backward(x, y, stats.Criterion(stats.PValues(1, 1)), stats.MaxTerms(len(m.Columns)))).Columns}
			for i := range cols * len(m.Columns) {
				rivals = append(rivals, slices.Replace(slices.Clone(m.Columns), i/cols, i/cols+1, i%cols))
			}
			for _, rival := range rivals {
				if rss := testkit.Must(stats.OLS(selectTake(x, rival), y)).RSS; rss < m.RSS*(1-1e-10) {
					t.Fatalf("%v leaves %v, and the best subset %v leaves %v", rival, rss, m.Columns, m.RSS)
				}
			}
		}
	}
}

func TestSelectionTiesGoToTheEarlierColumn(t *testing.T) {
	for seed := range testkit.Trials(40) {
		x, y := selectHarmonic(50+seed, 4, 5, 0)
		for i := range y { // the same in other units, each rounded
			v := x.At(i, 0)
			x.Set(i, seed%2, 1.8*v+[]float64{32, 1e6}[seed/2%2])
			x.Set(i, 1-seed%2, v/3)
		}
		found := [][]int{testkit.Must(stats.BestSubsets(x, y)).Models[1].Columns}
		for _, method := range selectMethods {
			found = append(found, testkit.Must(method(x, y)).Columns)
		}
		if slices.ContainsFunc(found, func(c []int) bool { return c[0] != 0 || slices.Contains(c, 1) }) {
			t.Errorf("seed %d: selected %v", seed, found)
		}
	}
}

// The worst that rounding could do to either residual exceeds the gap between them.
func TestSelectionTellsModelsApartBesideAHugeTerm(t *testing.T) {
	for seed := range testkit.Trials(8) {
		x, y := selectHarmonic(10_000+seed, 5, 0, 0)
		for i := range y {
			row := x.Row(i)
			x.Set(i, 0, 3e12*row[0])
			x.Set(i, 3, row[2])
			x.Set(i, 4, row[2]/3)
			y[i] += x.At(i, 0) + 0.04*row[1] + 0.14*row[2]
		}
		for _, criterion := range []stats.CriterionType{stats.BIC, stats.PValues(0.05, 0.1)} {
			for direction, method := range selectMethods {
				if s := testkit.Must(method(x, y, stats.MaxTerms(2), stats.Criterion(criterion))); !slices.Equal(s.Columns, []int{0, 2}) {
					t.Errorf("seed %d: %s by %v selected %v", seed, direction, criterion, s.Columns)
				}
			}
		}
		if s := testkit.Must(stats.BestSubsets(x, y, stats.MaxTerms(2))); !slices.Equal(s.Models[s.Best].Columns, []int{0, 2}) {
			t.Errorf("seed %d:\n%v", seed, s)
		}
	}
}

func TestSelectionRanksPValuesThatUnderflow(t *testing.T) {
	x, y := selectHarmonic(5000, 4, 0, 0)
	for i := range y {
		y[i] += 20*x.At(i, 0) + 25*x.At(i, 3) + 22*(x.At(i, 1)+x.At(i, 2))
	}
	s := testkit.Must(stats.Forward(x, y, stats.Criterion(stats.PValues(0.05, 0.1)), stats.Group("pair", 1, 2)))
	if len(s.Steps) != 3 || s.Steps[0].Term != "pair" || s.Steps[1].Term != "x4" || s.Steps[1].Criterion != 0 {
		t.Errorf("want pair, x4, x1:\n%v", s)
	}
}

func TestSelectionAmongMoreColumnsThanRows(t *testing.T) {
	x, y := selectHarmonic(6, 30, 1, 0)
	s := testkit.Must(stats.Forward(x, y, stats.Criterion(stats.PValues(1, 1))))
	selectWantText(t, s.String(), "one residual degree")
	if subsets := testkit.Must(stats.BestSubsets(x, y)); s.Fit.DFResid != 1 || len(subsets.Models) != 5 {
		t.Errorf("want 4 terms:\n%v\n%v", s, subsets)
	}
	x, y = selectHarmonic(200, 5000, 1, 0)
	for _, steps := range []int{10, 150}[:1+testkit.Trials(1)] {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		testkit.Must(stats.Forward(x, y, stats.MaxTerms(steps)))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 10*8*200*5000 && !testkit.Race {
			t.Errorf("%d steps allocated %d bytes", steps, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestSelectionIgnoresThreads(t *testing.T) {
	for _, shape := range [][4]int{{2100, 600, 15, 2}, {2100, 600, 15}, {6000, 24, 24}, {100, 5000, 60}}[:2+testkit.Trials(2)] {
		x, y := selectHarmonic(shape[0], shape[1], 1, 0.3)
		x = selectPunch(x, float64(shape[3])/100, 1)
		testkit.SameForAnyThreads(t, func(threads int) []float64 {
			s := testkit.Must(stats.Stepwise(x, y, stats.MaxTerms(shape[2]), stats.Threads(threads)))
			figures := slices.Concat(s.Fit.Coef, s.Fit.StdErr)
			for _, step := range s.Steps {
				figures = append(figures, step.R2, step.Criterion)
			}
			return figures
		})
	}
}

func TestSelectionCanBeCancelled(t *testing.T) {
	x, y := selectHarmonic(200, 120, 0, 0.5)
	for _, c := range []struct {
		stage string
		run   func(opts ...stats.Option) error
	}{
		{"rows", func(opts ...stats.Option) error { return selectError(stats.Backward(x, y, opts...)) }},
		{"steps", func(opts ...stats.Option) error { return selectError(stats.Backward(x, y, opts...)) }},
		{"branches", func(opts ...stats.Option) error { return selectError(stats.BestSubsets(x, y, opts...)) }}, // would never end
	} {
		ctx, cancel := context.WithCancel(t.Context())
		err := c.run(stats.Context(ctx), stats.Progress(func(stage string, done, _ int64) {
			if ctx.Err() != nil || done <= 0 {
				t.Errorf("a report of %d %s, with the context's error at %v", done, stage, ctx.Err())
			}
			if stage == c.stage {
				cancel()
			}
		}))
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled among the %s: error %v", c.stage, err)
		}
	}
}

func selectError(_ any, err error) error { return err }

func TestSelectionRefusesBadInput(t *testing.T) {
	x, y := selectHarmonic(20, 3, 1, 0)
	wide, long := selectHarmonic(400, 600, 1, 0)
	spoilt := func(x *mat.Dense, rows, j int, v float64) *mat.Dense {
		x = x.Clone()
		for i := range rows {
			x.Set(1+i, j, v)
		}
		return x
	}
	forward := func(opts ...stats.Option) error { return selectError(stats.Forward(x, y, opts...)) }
	for _, c := range []struct {
		err, cause error
		text       string
	}{
		{forward(stats.Force(3)), mat.ErrOption, "Force has column 3"},
		{forward(stats.Group("g")), mat.ErrOption, `"g" has no columns`},
		{forward(stats.Group("g", -1)), mat.ErrOption, `"g" has column -1`},
		{forward(stats.Group("g", 0, 1), stats.Group("h", 1)), mat.ErrOption, `"g" and again in "h"`},
		{forward(stats.MaxTerms(-1)), mat.ErrOption, "negative"},
		{forward(stats.MaxTerms(1), stats.Force(0), stats.Force(1)), mat.ErrOption, "2 terms forced"},
		{forward(stats.Criterion(stats.PValues(math.NaN(), 0.1))), mat.ErrOption, "between 0 and 1"},
		{forward(stats.Weights(make([]float64, 20))), mat.ErrTooFewRows, "0 of 20"},
		{selectError(stats.Stepwise(x, y, stats.Criterion(stats.PValues(0.2, 0.1)))), mat.ErrOption, "above p to leave"},
		{selectError(stats.BestSubsets(x, y, stats.Criterion(stats.PValues(0.1, 0.1)))), mat.ErrOption, "not nested"},
		{selectError(stats.BestSubsets(wide, long)), mat.ErrTooLarge, "600 terms"},
		{selectError(stats.Backward(wide, long)), mat.ErrTooFewRows, "at least 602"},
		{selectError(stats.Forward(x, y[1:])), mat.ErrShape, "19"},
		{selectError(stats.Backward(spoilt(x, 18, 1, math.NaN()), y)), mat.ErrTooFewRows, `"x2" (18)`},
		{selectError(stats.Forward(spoilt(wide, 399, 7, math.NaN()), long, stats.CompleteRows())), mat.ErrTooFewRows, `"x8" (399)`},
		{selectError(stats.Forward(spoilt(wide, 399, 7, math.NaN()), long, stats.Force(7))), mat.ErrTooFewRows, `"x8" (399)`},
		{selectError(stats.Forward(spoilt(wide, 1, 2, math.Inf(1)), long, stats.Weights(append(make([]float64, 2), slices.Repeat([]float64{1}, 398)...)))), mat.ErrNotFinite, "row 1, column 2"},
		{selectError(stats.Forward(spoilt(x, 1, 2, math.Inf(1)), y)), mat.ErrNotFinite, `row 1, column 2 ("x3")`},
		{selectError(stats.Forward(spoilt(wide, 1, 2, math.Inf(-1)), long)), mat.ErrNotFinite, `row 1, column 2 ("x3")`},
		{selectError(stats.FromAccumulator(lsq.NewAccumulator(2)).Forward()), mat.ErrTooFewRows, "empty"},
	} {
		if !errors.Is(c.err, c.cause) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("error %v, want %v with %q", c.err, c.cause, c.text)
		}
	}
}

func TestSelectionEscapesNames(t *testing.T) {
	x, y := selectHarmonic(50, 2, 3, 0)
	opts := []stats.Option{stats.Names("a\x1b[2J", "b\n"), stats.Response("y\x1b")}
	text := fmt.Sprint(testkit.Must(stats.Forward(x, y, opts...)), testkit.Must(stats.BestSubsets(x, y, opts...)))
	if strings.Contains(text, "\x1b") || strings.Contains(text, "b\n") {
		t.Errorf("%q", text)
	}
}

// Neighbours are so alike that a group is missed far more than any one of its columns.
func TestBackwardDropsTheWorstGroup(t *testing.T) {
	const groups, width = 8, 4
	for seed, correlation := range []float64{0, 0.9, 0.999999}[:1+testkit.Trials(2)] {
		x, y := selectHarmonic(90+seed, groups*width, 1, correlation)
		opts, left := []stats.Option{stats.MaxTerms(0)}, []int{}
		for j := 0; j < groups*width; j += width {
			opts, left = append(opts, stats.Group(fmt.Sprint(j), j, j+1, j+2, j+3)), append(left, j, j+1, j+2, j+3)
		}
		for _, step := range testkit.Must(stats.Backward(x, y, opts...)).Steps {
			worst, lowest := 0, math.Inf(1)
			for k := 0; k < len(left); k += width {
				if bic := testkit.Must(stats.OLS(selectTake(x, slices.Concat(left[:k], left[k+width:])), y)).BIC; bic < lowest {
					worst, lowest = k, bic
				}
			}
			if step.Term != fmt.Sprint(left[worst]) {
				t.Fatalf("correlation %v: dropped group %s, want %d", correlation, step.Term, left[worst])
			}
			left = slices.Delete(left, worst, worst+width)
		}
		if len(left) > 0 {
			t.Errorf("correlation %v: columns %v remain", correlation, left)
		}
	}
}

func TestSelectionCanBeCancelledAtAnyMoment(t *testing.T) {
	x, y := selectHarmonic(60, 12, 2, 0.5)
	for _, x := range []*mat.Dense{x, selectPunch(x, 0.02, 1)} {
		for name, run := range map[string]func(opts ...stats.Option) error{
			"Stepwise":    func(opts ...stats.Option) error { return selectError(stats.Stepwise(x, y, opts...)) },
			"Backward":    func(opts ...stats.Option) error { return selectError(stats.Backward(x, y, opts...)) },
			"BestSubsets": func(opts ...stats.Option) error { return selectError(stats.BestSubsets(x, y, opts...)) },
		} {
			for moment := int64(0); ; moment++ {
				ctx := &countdown{Context: t.Context()}
				ctx.left.Store(moment)
				err := run(stats.Context(ctx), stats.Group("g", 3, 4), stats.Force(1))
				if err == nil && ctx.left.Load() >= 0 { // it was over before that moment
					break
				}
				if !errors.Is(err, context.Canceled) {
					t.Fatalf("%s, cancelled at moment %d: error %v", name, moment, err)
				}
			}
		}
	}
}
