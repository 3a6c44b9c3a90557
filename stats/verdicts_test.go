package stats_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A trap is a design whose last column calls for a verdict.
type trap struct {
	name    string
	row     func(i int, z []float64) []float64 // z is standard normal
	aliased bool                               // the last column
}

var traps = []trap{
	{"seconds", func(i int, _ []float64) []float64 { return []float64{1.8e9 + float64(i)} }, false},
	{"two clocks", func(i int, z []float64) []float64 {
		return []float64{1.8e9 + float64(i), 1.8e12 + math.Round(3e4*z[0])}
	}, false},
	{"one clock twice", func(i int, _ []float64) []float64 {
		ms := 1.8e12 + float64(977*i)
		return []float64{ms, ms / 1000}
	}, true},
	{"dummy trap", func(i int, z []float64) []float64 { return []float64{z[0], float64(i % 2), float64(1 - i%2)} }, true},
	{"rounded total", func(_ int, z []float64) []float64 { return []float64{z[0], 1e3 * z[1], z[0]/3 + 1e3*z[1]/7} }, true},
	{"constant", func(i int, z []float64) []float64 { return []float64{z[0], []float64{0.3, 0.30000000000000004}[i%2]} }, true},
	{"near copy", func(_ int, z []float64) []float64 { return []float64{z[0], z[0] + 1e-7*z[1]} }, false},
	{"wild scales", func(_ int, z []float64) []float64 { return []float64{1e150 * z[0], 1e-150 * z[1]} }, false},
}

// An opinion is what one entry point says of a problem.
type opinion struct{ aliased, perfect bool }

// opinions asks every entry point. Those that have no view on perfect fits get the
// one given.
func opinions(t *testing.T, x *mat.Dense, y, w []float64, perfect bool) map[string]opinion {
	n, p := x.Dims()
	weights, last, all := stats.Weights(w), p-1, make([]int, p)
	for j := range all {
		all[j] = j
	}
	ofFit := func(f *stats.Fit) opinion { return opinion{f.Aliased[p], f.Sigma == 0} }
	ofSolution := func(s *lsq.Solution) opinion { return opinion{slices.Contains(s.AliasedColumns, p), perfect} }
	ofSearch := func(s *stats.Selection) opinion {
		skipped := strings.Contains(strings.Join(s.Notes, ""), "Skipped")
		return opinion{skipped, math.IsNaN(s.Start.Criterion)}
	}
	snapshot, ones := stats.FromAccumulator(streamedInBatches(t, x, y, w, 7)), testkit.WithOnes(x)
	window := testkit.Must(stats.Rolling(x, y, n, weights))
	screened := testkit.Must(stats.Screen(x, y, weights, stats.Given(all[:last]...))).Columns[last]
	found := map[string]opinion{
		"Solve":               ofSolution(testkit.Must(lsq.Solve(ones, y, lsq.Weights(w)))),
		"SolveMany":           ofSolution(testkit.Must(lsq.SolveMany(ones, mat.NewDense(n, 1, y), lsq.Weights(w)))[0]),
		"Accumulator":         ofSolution(testkit.Must(streamedInBatches(t, ones, y, w, n).Solve())),
		"OLS":                 ofFit(testkit.Must(stats.OLS(x, y, weights))),
		"OLS, own constant":   ofFit(testkit.Must(stats.OLS(ones, y, weights, stats.NoIntercept()))),
		"Diagnose":            ofFit(testkit.Must(stats.Diagnose(x, y, weights)).Fit),
		"snapshot":            ofFit(testkit.Must(snapshot.OLS())),
		"Rolling":             {math.IsNaN(window.Coef.At(n-1, p)), window.StdErr.At(n-1, 0) == 0},
		"Backward":            ofSearch(testkit.Must(stats.Backward(x, y, weights))),
		"Backward, snapshot":  ofSearch(testkit.Must(snapshot.Backward())),
		"Forward, all forced": {ofFit(testkit.Must(stats.OLS(x, y, weights))).aliased, ofSearch(testkit.Must(stats.Forward(x, y, weights, stats.Force(all...)))).perfect},
		"Screen":              {math.IsNaN(screened.Slope), screened.Reason == "perfect fit"},
	}
	if found["Screen"].aliased {
		found["Screen"] = opinion{true, perfect}
	}
	return found
}

func TestEveryEntryPointGivesTheSameVerdicts(t *testing.T) {
	for seed := range testkit.Trials(8 * 4 * len(traps)) {
		random, trap := testkit.Random(seed), traps[seed%len(traps)]
		n, perfect := 40+random.IntN(400), random.IntN(2) == 0
		rows, y, w := make([][]float64, n), make([]float64, n), slices.Repeat([]float64{1}, n)
		for i := range rows {
			rows[i] = trap.row(i, testkit.Normals(random, 2))
		}
		for i, row := range rows {
			for j, v := range row[:len(row)-int(indicatorOf(trap.aliased))] {
				y[i] += float64(j+1) * (v - rows[0][j]) / math.Abs(rows[1][j]-rows[0][j])
			}
			if !perfect {
				y[i] += 0.05 * random.NormFloat64()
			}
		}
		weighting := []string{"none", "uneven", "one of 1e10", "one of 1e20"}[seed/len(traps)%4]
		switch weighting {
		case "none":
			w = nil
		case "uneven":
			for i := range w {
				w[i] = math.Exp(2 * random.NormFloat64())
			}
		default:
			w[random.IntN(n)] = map[string]float64{"one of 1e10": 1e10, "one of 1e20": 1e20}[weighting]
		}
		for entry, got := range opinions(t, testkit.Must(mat.FromRows(rows...)), y, w, perfect) {
			if want := (opinion{trap.aliased, perfect}); got != want {
				t.Errorf("seed %d, %s, weights %s: %s says %+v, want %+v", seed, trap.name, weighting, entry, got, want)
			}
		}
	}
}

func TestUnevenWeightsAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(400) {
		random := testkit.Random(seed)
		p := 1 + random.IntN(4)
		n, decades := p+4+random.IntN([]int{10, 100}[seed%2]), []float64{6, 10, 16, 24}[seed/2%4]
		offsets, y, w := make([]float64, p), testkit.Normals(random, n), make([]float64, n)
		for j := range offsets {
			offsets[j] = []float64{0, 1e3, 1.8e9}[random.IntN(3)]
		}
		x := testkit.Build(n, p, func(_, j int) float64 { return offsets[j] + 30*random.NormFloat64() })
		for i := range w {
			y[i] += (x.At(i, 0) - offsets[0]) / 10
			w[i] = math.Pow(10, decades*[]float64{random.Float64(), indicatorOf(i == 2), indicatorOf(i%3 == 1 && i < 9)}[seed%3])
		}
		name, want := fmt.Sprint("seed ", seed), testkit.Exact(testkit.WithOnes(x), y, w)
		got := testkit.Must(stats.OLS(x, y, stats.Weights(w)))
		testkit.CheckCoef(t, name, got.Coef, want, 1e-13)
		testkit.CheckCoef(t, name, testkit.Must(lsq.Solve(testkit.WithOnes(x), y, lsq.Weights(w))).Coef, want, 1e-13)
		testkit.AllClose(t, name, got.StdErr, want.StdErr, 1e-12)
	}
}

// The bumps are nearly collinear among themselves, and explain nothing of the sine.
func TestAnIndependentColumnIsKeptAfterCollinearOnes(t *testing.T) {
	for bumps := 22; bumps <= 46; bumps += 4 {
		x, noise := testkit.IllPosedDesigns[0].Matrix(200, bumps+1, nil), testkit.Normals(testkit.Random(bumps), 200)
		y := testkit.Build(200, 1, func(i, _ int) float64 { return x.At(i, bumps) + 0.01*noise[i] }).Col(0)
		for name, f := range map[string]*stats.Fit{"OLS": testkit.Must(stats.OLS(x, y)), "snapshot": testkit.Must(snapshotOfRows(x, y).OLS())} {
			if least := testkit.TruncatedResidual(testkit.WithOnes(x), y, nil, 1e-10); f.Aliased[bumps+1] || !(f.RSS <= least*least) {
				t.Errorf("%d bumps, %s: RSS %g, and the SVD leaves %g; aliased %v", bumps, name, f.RSS, least*least, f.Aliased)
			}
		}
	}
}

func TestNotesNameEachRelation(t *testing.T) {
	const people = 40
	random, names := testkit.Random(1), []string{"hours"}
	for k := 1; k < people; k++ {
		if names = append(names, fmt.Sprintf("person[%d]", k)); k == 30 {
			names = append(names, "education")
		}
	}
	x := testkit.Build(3*people, len(names), func(i, j int) float64 {
		switch names[j] {
		case "hours":
			return random.NormFloat64()
		case "education":
			return 8 + math.Sqrt(float64(i%people))
		}
		return indicatorOf(names[j] == fmt.Sprintf("person[%d]", i%people))
	})
	notes := testkit.Must(stats.OLS(x, testkit.Normals(random, 3*people), stats.Names(names...))).Notes
	wantNote(t, notes, `"person[39]" is a combination of "const", "person[1]"`)
	wantNote(t, notes, `"education" and 26 more, whose coefficients depend on which one`)
	if strings.Contains(strings.Join(notes, ""), "hours") {
		t.Errorf("hours is in no relation: %q", notes)
	}
}

func TestEffectsWithinOneClusterHaveNoError(t *testing.T) {
	for seed := range testkit.Trials(32) {
		random := testkit.Random(seed)
		groups, periods := 8+random.IntN(40), []int{4, 30, 500}[seed%3]
		n, ids, offset := groups*periods, make([]int, groups*periods), []float64{0, 1.8e9}[seed%2]
		for i := range ids {
			ids[i] = 100 + i%groups
		}
		x := testkit.Build(n, 3+groups, func(i, j int) float64 {
			switch j {
			case 0:
				return offset + 100*random.NormFloat64()
			case 1:
				return indicatorOf(ids[i] == 105 && i >= n/2)
			case 2:
				return indicatorOf(ids[i] < 104 && i >= n/2)
			}
			return indicatorOf(i%groups == j-3)
		})
		y, cluster := testkit.Normals(random, n), stats.Covariance(stats.Cluster(ids))
		plain := testkit.Must(stats.OLS(x.Slice(0, n, 0, 3), y, cluster))
		wantNote(t, plain.Notes, `no standard error for "x2": `)
		wantNote(t, plain.Notes, "(cluster 105)")

		// Beside a dummy for every cluster, a slope has the error of the within estimator.
		fixed, within := testkit.Must(stats.OLS(x, y, cluster, stats.NoIntercept())), x.Slice(0, n, 0, 3).Clone()
		for j := range 3 {
			column := testkit.Build(n, 1, func(i, _ int) float64 { return x.At(i, j) - x.At(0, j) }).Col(0)
			within.Slice(0, n, j, j+1).Copy(mat.NewDense(n, 1, testkit.Must(stats.OLS(x.Slice(0, n, 3, 3+groups), column)).Residuals))
		}
		demeaned := testkit.Must(stats.OLS(x.Slice(0, n, 3, 3+groups), y)).Residuals
		want, factor := testkit.Must(stats.OLS(within, demeaned, cluster, stats.NoIntercept())).StdErr, math.Sqrt(float64(n-3)/float64(n-3-groups))
		testkit.AllClose(t, fmt.Sprint("seed ", seed), fixed.StdErr[:4], []float64{factor * want[0], math.NaN(), factor * want[2], math.NaN()}, 1e-9)
	}
}

func TestAHeavyRowMakesNoClusterLone(t *testing.T) {
	random := testkit.Random(1)
	x, y, w := testkit.Matrix(random, 200, 2), testkit.Normals(random, 200), slices.Repeat([]float64{1}, 200)
	for _, w[7] = range []float64{1e8, 1e12, 1e16} {
		if f := testkit.Must(stats.OLS(x, y, stats.Weights(w), stats.Covariance(stats.Cluster(idsModulo(200, 20))))); math.IsNaN(f.StdErr[1] + f.StdErr[2]) {
			t.Errorf("weight %g: errors %v, notes %q", w[7], f.StdErr, f.Notes)
		}
	}
}

func TestStudentizedResidualBesideANearlyPerfectFit(t *testing.T) {
	for seed := range testkit.Trials(16) {
		x := testkit.Matrix(testkit.Random(seed), 30, 1)
		y := testkit.Build(30, 1, func(i, _ int) float64 { return 0.1 + x.At(i, 0)/3 - 1e-13*indicatorOf(i == 4) }).Col(0)
		// It is the t of a dummy for its row.
		marked := testkit.Exact(testkit.Build(30, 3, func(i, j int) float64 { return []float64{1, x.At(i, 0), indicatorOf(i == 4)}[j] }), y, nil)
		testkit.Close(t, "t", testkit.Must(stats.Diagnose(x, y)).Studentized[4], marked.Coef[2]/marked.StdErr[2], 1e-9)
	}
}

func TestAPerfectFitBeatsASmallerModel(t *testing.T) {
	x := testkit.Matrix(testkit.Random(1), 20, 3)
	y := mat.MulVec(x, []float64{1, 2, 0})
	fit := func(cols int) *stats.Fit { return testkit.Must(stats.OLS(x.Slice(0, 20, 0, cols), y)) }
	testkit.AllClose(t, "p", []float64{testkit.Must(stats.Compare(fit(1), fit(2))).P, testkit.Must(stats.Compare(fit(2), fit(3))).P}, []float64{0, math.NaN()}, 0)
}

// With the ones last, the shifts go back into the triangle, and a heavy row leaves
// refinement at the edge of converging.
func TestAHeavyRowWithoutAnAnchor(t *testing.T) {
	seeds := []int{10754, 19695}
	for seed := range testkit.Trials(400) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		random := testkit.Random(seed)
		n := 30 + random.IntN(100)
		x := testkit.Build(n, 3, func(i, j int) float64 { return []float64{random.NormFloat64(), 1.7e9 + float64(i), 1}[j] })
		y := testkit.Build(n, 1, func(i, _ int) float64 { return 1e9 + 100*x.At(i, 0) + 0.1*(float64(i)+random.NormFloat64()) }).Col(0)
		w := slices.Repeat([]float64{1}, n)
		w[random.IntN(n)] = math.Pow(10, 12+8*random.Float64())
		got, want := testkit.Must(stats.OLS(x, y, stats.Weights(w), stats.NoIntercept())), testkit.Exact(x, y, w)
		testkit.AllClose(t, fmt.Sprint("seed ", seed), slices.Concat(got.Coef, got.StdErr), slices.Concat(want.Coef, want.StdErr), 2e-13)
	}
}
