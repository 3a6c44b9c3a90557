package stats_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// selectFactors returns columns that share a few common factors.
func selectFactors(rows, cols, seed int) *mat.Dense {
	random := testkit.Random(seed)
	factors := testkit.Normals(random, 5*rows)
	return testkit.Build(rows, cols, func(i, j int) float64 { return factors[5*i] + factors[5*i+1+j%4] + random.NormFloat64() })
}

func TestForwardFindsFiveTermsAmongGappyColumns(t *testing.T) {
	truth, slopes := []int{3, 77, 180, 341, 499}, []float64{3, -2, 1.5, 1, -1}
	runs, sums := testkit.Trials(16), make([]float64, len(truth))
	for seed := range runs {
		x := selectFactors(1000, 500, seed)
		y := mat.MulVec(selectTake(x, truth), slopes)
		for i, e := range testkit.Normals(testkit.Random(100+seed), len(y)) {
			y[i] += e
		}
		s := testkit.Must(stats.Stepwise(selectPunch(x, 0.05, seed), y))
		for k, j := range truth {
			at := slices.Index(s.Columns, j)
			if at < 0 || len(s.Columns) > 12 {
				t.Fatalf("want the columns %v and few others:\n%v", truth, s)
			}
			sums[k] += (s.Fit.Coef[1+at] - slopes[k]) / s.Fit.StdErr[1+at]
		}
	}
	for k, sum := range sums {
		if z := sum / math.Sqrt(float64(runs)); math.Abs(z) > 3.5 {
			t.Errorf("the slope of column %d is biased by %.1f standard errors of its mean", truth[k], z)
		}
	}
}

// selectHeldOut returns the median R² on other rows, of models selected on n rows with gaps.
func selectHeldOut(x *mat.Dense, y []float64, n int, gaps float64, opts ...stats.Option) float64 {
	pick := func(rows []int) []float64 { return selectTake(mat.NewDense(1, len(y), y), rows).Row(0) }
	scores := make([]float64, 1+2*testkit.Trials(7))
	for seed := range scores {
		order := testkit.Random(seed).Perm(len(y))
		train, test := order[:n], order[n:]
		s := testkit.Must(stats.Forward(selectPunch(selectTake(x.T(), train).T(), gaps, 100+seed), pick(train), opts...))
		chosen, rss := selectTake(x, s.Columns), 0.0
		for _, i := range test {
			rss += math.Pow(y[i]-testkit.Must(s.Fit.Predict(chosen.Row(i))), 2)
		}
		scores[seed] = 1 - rss/testkit.Must(stats.OLS(mat.NewDense(len(test), 0, nil), pick(test))).RSS
	}
	slices.Sort(scores)
	return scores[len(scores)/2]
}

// selectCheckHeldOut allows gaps to cost a little of the R² that whole data gives.
func selectCheckHeldOut(t *testing.T, x *mat.Dense, y []float64, n int, allowance float64, opts ...stats.Option) {
	whole := selectHeldOut(x, y, n, 0, opts...)
	for _, gaps := range []float64{0.01, 0.04, 0.1, 0.2} {
		r2 := selectHeldOut(x, y, n, gaps, opts...)
		if t.Logf("with gaps of %v, R² is %.2f, against %.2f", gaps, r2, whole); !(r2 > whole-allowance) {
			t.Fail()
		}
	}
}

// Most columns are correlated indicators, some of them rare, and all matter a little.
func TestGapsCostLittleOnNewRows(t *testing.T) {
	const rows, cols, indicators = 2500, 228, 208
	random, x, slopes := testkit.Random(1), selectFactors(rows, cols, 1), make([]float64, cols)
	for k, j := range random.Perm(cols) {
		slopes[j] = random.NormFloat64() / float64(k+3)
		for i := 0; i < rows && j < indicators; i++ {
			x.Set(i, j, map[bool]float64{true: 1}[x.At(i, j) > 0.7*float64(j%5)])
		}
	}
	slopes[210], slopes[215], slopes[220] = 0.5, 0.3, -0.2
	y := mat.MulVec(x, slopes)
	for i := range y {
		y[i] += 0.35 * random.NormFloat64()
	}
	selectCheckHeldOut(t, x, y, 951, 0.05)
	selectCheckHeldOut(t, x, y, 951, 0.05, stats.Criterion(stats.PValues(0.05, 0.1)))
}

func TestGapsCostLittleOnNewRowsOfRealData(t *testing.T) {
	file := testkit.Must(os.ReadFile(testkit.Reference(t, "real", "chem_proc_yield.csv")))
	if testing.Short() {
		t.Skip("one split of so few rows says nothing")
	}
	table := testkit.Must(csv.NewReader(strings.NewReader(string(file))).ReadAll())
	table = slices.DeleteFunc(table, func(row []string) bool { return slices.Contains(row, "") })
	var columns [][]float64
	for _, name := range table[0][2:] {
		columns = append(columns, selectColumns(table, name)...)
	}
	selectCheckHeldOut(t, testkit.Must(mat.FromColumns(columns...)), selectColumns(table, "yield")[0], 115, 0.15)
}

// Beside the model, a column with a handful of values can fit them very closely.
func TestMostlyMissingNoiseStaysOut(t *testing.T) {
	for seed := range testkit.Trials(8) {
		x, y := selectHarmonic(600+seed, 120, 0, 0)
		for i := range y {
			y[i] += x.At(i, 0) + x.At(i, 1) - x.At(i, 2)
			for j := 20; j < 120; j++ {
				if (i+5*j)%len(y) >= j%15 {
					x.Set(i, j, math.NaN())
				}
			}
		}
		s := testkit.Must(stats.Stepwise(x, y))
		if s.Fit.N != int64(len(y)) || !slices.Equal(s.Columns[:3], []int{0, 1, 2}) {
			t.Errorf("want x1, x2 and x3 on all rows:\n%v", s)
		}
		selectWantText(t, strings.Join(s.Notes, " "), `too few complete rows: "x21", "x22"`)
	}
}

// A gappy proxy enters first, and gives its rows back when the true terms displace it.
func TestStepwiseRegainsRows(t *testing.T) {
	x, y := selectHarmonic(400, 5, 0, 0)
	for i := range y {
		y[i] += 3 * (x.At(i, 0) + x.At(i, 1))
		if x.Set(i, 2, x.At(i, 0)+x.At(i, 1)+x.At(i, 2)/2); i%10 == 0 {
			x.Set(i, 2, math.NaN())
		}
	}
	s := testkit.Must(stats.Stepwise(x, y))
	var rows []int64
	for _, step := range selectSteps(s) {
		rows = append(rows, step.N)
	}
	if !slices.Equal(rows, []int64{400, 360, 360, 360, 400}) || !slices.Equal(s.Columns, []int{0, 1}) {
		t.Errorf("want x3 to come and go:\n%v", s)
	}
	backward, subsets := testkit.Must(stats.Backward(x, y)), testkit.Must(stats.BestSubsets(x, y, stats.MaxTerms(2)))
	for _, text := range []string{backward.Summary(), subsets.Summary()} {
		selectWantText(t, text, "on 360 rows")
		selectWantText(t, text, "final fit uses all 400 rows")
	}
}

// Down to no usable row or column, a search gives OLS on its columns or says that rows are lacking.
func TestSelectionOnScrapsOfData(t *testing.T) {
	for seed := range testkit.Trials(400) {
		random := testkit.Random(seed)
		x, y := selectHarmonic(1+random.IntN([]int{4, 20, 140}[seed%3]), random.IntN([]int{3, 10, 10, 150}[seed%4]), 1, 0.5)
		x = selectPunch(x, []float64{0.01, 0.2, 0.6, 0.95, 1}[seed%5], seed)
		y = selectPunch(mat.NewDense(1, len(y), y), []float64{0, 0, 0.3}[random.IntN(3)], -seed).Row(0)
		opts := []stats.Option{[]stats.Option{{}, stats.NoIntercept()}[random.IntN(2)]}
		more := []stats.Option{opts[0], stats.Criterion([]stats.CriterionType{stats.AIC, stats.AICc, stats.PValues(1, 1)}[random.IntN(3)])}
		if _, cols := x.Dims(); cols > 2 {
			more = append(more, []stats.Option{{}, stats.Force(1), stats.Group("g", 0, 2)}[random.IntN(3)])
		}
		for direction, method := range selectMethods {
			s, err := method(x, y, more...)
			if errors.Is(err, mat.ErrTooFewRows) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			want := testkit.Must(stats.OLS(selectTake(x, s.Columns), y, opts...))
			testkit.AllClose(t, fmt.Sprint(direction, ", seed ", seed), s.Fit.Coef, want.Coef, 1e-12)
		}
	}
}

func TestGappySelectionAmongMoreColumnsThanRowsEnds(t *testing.T) {
	x, y := selectHarmonic(40, 300, 1, 0.5)
	x = selectPunch(x, 0.05, 1)
	for _, criterion := range []stats.CriterionType{stats.AIC, stats.AICc, stats.BIC, stats.PValues(0.5, 0.5), stats.PValues(1, 1)} {
		s := testkit.Must(stats.Stepwise(x, y, stats.Criterion(criterion)))
		if last := s.Steps[len(s.Steps)-1]; s.Fit.DFResid < 1 || last.N != s.Fit.N {
			t.Errorf("the fit has %d rows and %v degrees of freedom:\n%v", s.Fit.N, s.Fit.DFResid, s)
		}
	}
}
