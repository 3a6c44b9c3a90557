package stats_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// editedSeries has normal columns, and then edit changes each row and returns its weight.
func editedSeries(cols, window, windows int, edit func(i int, x []float64, y *float64) float64) rollingSeries {
	random, rows := testkit.Random(window), window+windows-1
	s := rollingSeries{testkit.Matrix(random, rows, cols), testkit.Normals(random, rows), make([]float64, rows), window, true}
	for i := range rows {
		row := s.x.Row(i)
		s.weights[i] = edit(i, row, &s.y[i])
		for j, v := range row {
			s.x.Set(i, j, v)
		}
	}
	return s
}

func heavyEvery(period, i int, weight float64) float64 {
	if i%period == 5 {
		return weight
	}
	return 1
}

// The tolerances are what a Householder QR allows: 1e-14 times the condition.
func TestRollingAgainstExactArithmetic(t *testing.T) {
	for _, window := range []int{12, 60, 400, 1500} {
		for name, c := range map[string]struct {
			tolerance float64
			edit      func(i int, x []float64, y *float64) float64
		}{
			"timestamps": {1e-13, func(i int, x []float64, y *float64) float64 {
				x[0], *y = 1.79e12+float64(10*i), 1e9+*y+x[1]
				return 1
			}},
			"collinear":   {1e-8, func(_ int, x []float64, y *float64) float64 { x[1] = x[0] + 1e-6*x[1]; return 1 }},
			"close fit":   {1e-8, func(_ int, x []float64, y *float64) float64 { *y = 1 + x[0] - x[2] + 1e-6**y; return 1 }},
			"heavy row":   {1e-13, func(i int, _ []float64, _ *float64) float64 { return heavyEvery(window, i, 1e20) }},
			"heavier row": {1e-13, func(i int, _ []float64, _ *float64) float64 { return heavyEvery(window, i, 1e29) }},
			"decay":       {1e-13, func(i int, _ []float64, _ *float64) float64 { return 1e-250 * math.Exp(float64(5*i)/float64(window)) }},
			"edge of range": {1e-13, func(i int, x []float64, y *float64) float64 {
				x[0], x[1], *y = 1e-28*x[0], 4e29*x[1], 1e29**y
				return 1
			}},
			"level shift": {1e-13, func(i int, x []float64, y *float64) float64 { x[2] += 1e9 * float64(i/(window+100)); return 1 }},
		} {
			s := editedSeries(3, window, 300, c.edit)
			got, worst := s.roll(), 0.0
			for lo := 0; lo < 300; lo += 300 / testkit.Trials(20) {
				hi := lo + window
				x := testkit.Build(window, 4, func(i, j int) float64 { return append([]float64{1}, s.x.Row(lo+i)...)[j] })
				want := testkit.Exact(x, s.y[lo:hi], s.weights[lo:hi])
				for j, se := range want.StdErr {
					worst = max(worst, math.Abs(got.Coef.At(hi-1, j)-want.Coef[j])/max(se, math.Abs(want.Coef[j])), math.Abs(got.StdErr.At(hi-1, j)/se-1))
				}
			}
			if t.Logf("%s, window %d: %.1e", name, window, worst); !(worst <= c.tolerance) {
				t.Errorf("%s, window %d: off by %g", name, window, worst)
			}
		}
	}
}

func TestRollingGivesAVerdictInEveryWindow(t *testing.T) {
	windows := testkit.Trials(3000)
	for _, window := range []int{30, 340, 760, 5000} {
		for name, c := range map[string]struct {
			cols  int
			notes []string
			edit  func(i int, x []float64, y *float64) float64
		}{
			"perfect": {3, []string{"perfect"}, func(_ int, x []float64, y *float64) float64 { *y = 0.1 + 0.3*x[0] - 0.7*x[1] + x[2]; return 1 }},
			"perfect trend": {1, []string{"perfect"}, func(i int, x []float64, y *float64) float64 {
				x[0], *y = float64(i), float64(3*i-7)
				return 1
			}},
			"perfect and weighted": {2, []string{"perfect"}, func(i int, x []float64, y *float64) float64 {
				w := math.Exp(3 * *y)
				*y = 2 + x[0]/3 + x[1]
				return 1e-90 * w
			}},
			"constant": {2, []string{"perfect", "constant"}, func(i int, _ []float64, y *float64) float64 { *y = 0.1; return 1 + float64(i%7) }},
			"zeros":    {2, []string{"aliased"}, func(_ int, x []float64, _ *float64) float64 { x[0] = 0; return 1 }},
			"sum":      {3, []string{"aliased"}, func(_ int, x []float64, _ *float64) float64 { x[2] = 5 + x[0] + x[1]/3; return 1 }},
			"copies": {16, []string{"aliased"}, func(_ int, x []float64, _ *float64) float64 {
				copy(x, slices.Repeat(x[:1], 15))
				return 1
			}},
			"heavy row": {2, nil, func(i int, x []float64, y *float64) float64 {
				x[0], *y = x[0]+100, *y+100
				return heavyEvery(window, i, 1e28)
			}},
		} {
			name := fmt.Sprint(name, ", window ", window)
			got := editedSeries(c.cols, window, windows, c.edit).checkWindows(t, name, windows/10, 1e-11)
			if len(got.Notes) != len(c.notes) {
				t.Fatalf("%s: notes %q", name, got.Notes)
			}
			for k, word := range c.notes {
				wantNote(t, got.Notes[k:k+1], word)
				wantNote(t, got.Notes[k:k+1], fmt.Sprintf("In %d windows", windows))
			}
		}
	}
}

func TestRollingKeepsItsBitsWhenRowsAreAppended(t *testing.T) {
	for seed := range testkit.Trials(40) {
		s := randomSeries(seed)
		rows, cols := s.x.Dims()
		whole, end := s.roll(), (rows+s.window)/2
		part, err := stats.Rolling(s.x.Slice(0, end, 0, cols), s.y[:end], s.window, stats.Weights(weightsOfRows(s.weights, 0, end)), interceptIf(s.intercept))
		for last := 0; err == nil && last < end; last++ {
			testkit.AllClose(t, fmt.Sprint("seed ", seed, ", row ", last), windowFigures(part, last), windowFigures(whole, last), 0)
		}
	}
}

// The runs of a wide fit start short. A long window takes its core from the tree.
func TestRollingWideFitsAcrossTheirFirstRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("takes billions of operations")
	}
	for _, window := range []int{180, 600} {
		const cols = 127
		s := seriesOfKind(window+140, cols, window, "plain")
		whole, part := s.roll(), testkit.Must(stats.Rolling(s.x.Slice(0, window+40, 0, cols), s.y[:window+40], window))
		for first := range 141 {
			last := first + window - 1
			want := testkit.Must(stats.OLS(s.x.Slice(first, last+1, 0, cols), s.y[first:last+1]))
			testkit.AllClose(t, fmt.Sprint("row ", last), whole.StdErr.Row(last), want.StdErr, 1e-11)
			if first <= 40 {
				testkit.AllClose(t, fmt.Sprint("appended to row ", last), windowFigures(part, last), windowFigures(whole, last), 0)
			}
		}
	}
}

// One odd row lies before, in and after the core of a run, in each lane.
func TestRollingOddRowsLeaveNoTrace(t *testing.T) {
	for _, window := range []int{9, 800} {
		const windows = 2200
		calm := editedSeries(1, window, windows, func(int, []float64, *float64) float64 { return 2 }).roll()
		for k := range testkit.Trials(60) {
			at := k * 379 % (window + windows - 1)
			got := editedSeries(1, window, windows, func(i int, x []float64, y *float64) float64 {
				if i != at {
					return 2
				}
				*[]*float64{&x[0], y}[k%2] = []float64{1e-300, 1e25, math.NaN(), 1, 1e90}[k%5]
				return []float64{2, 1e-310, 1e20, 0, math.NaN(), 1e-60, 3}[k%7]
			}).checkWindows(t, fmt.Sprint("window ", window, ", case ", k), 1+window/3, 1e-11)
			for last := window - 1; last < len(got.N); last++ {
				if (last < at || last >= at+window) && !slices.Equal(windowFigures(got, last), windowFigures(calm, last)) {
					t.Fatalf("window %d, case %d: row %d changes the window that ends at %d", window, k, at, last)
				}
			}
		}
	}
}
