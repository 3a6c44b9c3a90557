package stats_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// hardLine varies the length, order, offsets, scales, noise, outliers and gaps.
func hardLine(seed int) (name string, x, y []float64) {
	random := testkit.Random(seed)
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	n := 3 + random.IntN([]int{6, 20, 70, 70, 1500}[seed%5])
	offset, level, noise, slope := pick(0, 0, 100, 1.8e9, 1.8e12), pick(0, 0, 1, -1e6), pick(1, 1, 1e-2, 1e-6, 1e-9, 1e4), pick(1, -0.1, 0)
	xUnit, yUnit, pattern, throughZero := int(pick(0, 0, 0, 140, 560, -560)), int(pick(0, 0, 0, -160, 400, -400)), random.IntN(5), random.IntN(3) == 0
	for i := range n {
		step := []float64{float64(i), 10 * random.NormFloat64(), math.Exp(3*random.NormFloat64()) + float64(i%2), float64(i%2) * 7, float64(i % 3)}[pattern]
		if pattern == 4 && i == 0 {
			step = 1e7
		}
		height := level + slope*step
		if throughZero {
			height = slope * (offset + step)
		}
		scatter := max(noise, 1e-12*(math.Abs(height)+math.Abs(slope)*(offset+step)))
		x, y = append(x, math.Ldexp(offset+step, xUnit)), append(y, math.Ldexp(height+scatter*random.NormFloat64(), yUnit))
		if seed%3 == 0 && random.IntN(3) == 0 {
			gap := [2]float64{math.NaN(), pick(0, 1e300, math.NaN())}
			x, y = slices.Insert(x, len(x)-1, gap[i%2]), slices.Insert(y, len(y)-1, gap[1-i%2])
		}
	}
	return fmt.Sprintf("seed %d: %d points, pattern %d, offset %g, noise %g", seed, n, pattern, offset, noise), x, y
}

func columnOf(x []float64) *mat.Dense { return mat.NewDense(len(x), 1, x) }

func TestLineAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(1600) {
		name, x, y := hardLine(seed)
		f, ols := testkit.Must(stats.Line(x, y)), testkit.Must(stats.OLS(columnOf(x), y))
		if ols.Sigma == 0 || ols.Aliased[1] { // by chance, among few points
			testkit.Close(t, name+" Sigma", f.Sigma, ols.Sigma, 1e-13)
			continue
		}
		want := testkit.Exact(testkit.WithOnes(columnOf(x)), y, nil)
		testkit.CheckCoef(t, name, []float64{f.Intercept, f.Slope}, want, 5e-14)
		testkit.AllClose(t, name, []float64{f.InterceptStdErr, f.SlopeStdErr, f.Sigma, float64(f.N)},
			append(want.StdErr, want.ResidualNorm/math.Sqrt(float64(want.N-2)), float64(want.N)), 1e-13)
		tValue := want.Coef[1] / want.StdErr[1]
		r2 := tValue * tValue / (tValue*tValue + float64(want.N-2))
		testkit.AllClose(t, name+" T and R2", []float64{f.T, f.R2}, []float64{tValue, r2}, 1e-13+1e-15/math.Sqrt(r2))
		testkit.Close(t, name+" P", f.P(), ols.P[1], 1e-9)
		for _, at := range []float64{x[len(x)-1], 0, 3 * x[len(x)-1]} {
			got, want := testkit.Must(f.PredictInterval(at, 0.9)), testkit.Must(ols.PredictInterval([]float64{at}, 0.9, 1))
			testkit.Close(t, name+" prediction's error", got.StdErr, want.StdErr, 1e-12)
			size := max(math.Abs(want.Value), want.StdErr*math.Sqrt(float64(f.N)), math.Abs(f.MeanY)/100)
			for i, figure := range predictionFigures(want) {
				if miss := math.Abs(predictionFigures(got)[i] - figure); !(miss <= 1e-12*max(size, math.Abs(figure))) {
					t.Errorf("%s: at %g got %v, want %v", name, at, got, want)
				}
			}
		}
	}
}

func TestLineUnderLesserKernels(t *testing.T) {
	testkit.UnderLesserKernels(t, "TestLineAgainst|TestLineHas|TestBatch")
}

// Whole numbers have exact sums, so a long line needs no slow reference.
func TestLongLine(t *testing.T) {
	n := testkit.Trials(1 << 20)
	for _, rise := range []int64{0, 1, 1000} {
		x, y, random := make([]float64, n), make([]float64, n), testkit.Random(n)
		var sums [5]big.Int
		for i := range int64(n) {
			u, v := 1_800_000_000_000+i, rise*i+random.Int64N(3)
			x[i], y[i] = float64(u), float64(v)
			for k, term := range [5]int64{i, v, i * i, i * v, v * v} {
				sums[k].Add(&sums[k], big.NewInt(term))
			}
		}
		centred := func(product, a, b int) *big.Int {
			return new(big.Int).Sub(new(big.Int).Mul(&sums[product], big.NewInt(int64(n))), new(big.Int).Mul(&sums[a], &sums[b]))
		}
		sxx, sxy, syy := centred(2, 0, 0), centred(3, 0, 1), centred(4, 1, 1)
		ratio := func(a, b *big.Int) float64 { r, _ := new(big.Rat).SetFrac(a, b).Float64(); return r }
		explained, total := new(big.Int).Mul(sxy, sxy), new(big.Int).Mul(sxx, syy)
		se := math.Sqrt(ratio(new(big.Int).Sub(total, explained), new(big.Int).Mul(sxx, sxx)) / float64(n-2))
		f := testkit.Must(stats.Line(x, y))
		testkit.AllClose(t, fmt.Sprint("rise ", rise), []float64{f.Slope, f.SlopeStdErr, f.R2}, []float64{ratio(sxy, sxx), se, ratio(explained, total)}, 2e-13)
	}
}

func TestLineHasTheVerdictsOfOLS(t *testing.T) {
	nan := math.NaN()
	cases := [][2][]float64{
		{{1, 2, 3, 4}, {3, 5, 7, 9}}, {{10, 20, 40}, {1, 2, 4}}, {{1, 2}, {5, 3}}, {{7}, {2}}, {{0}, {0}}, {{1, nan, 3}, {1, 2, 0}},
		{{2, 2, 2}, {1, 2, 6}}, {{0, 0, 0}, {1, 2, 6}}, {{1, 2, 4}, {0.1, 0.1, 0.1}}, {{1, 2, 4}, {0, 0, 0}}, {{3, 3}, {4, 4}},
		{{0.3, 0.1 + 0.2, 0.30000000000000004}, {1, 5, 2}}, {{1, 2, 4}, {0.3, 0.30000000000000004, 0.3}}, {{-1, 0, 1}, {1, 0, 1}},
		{{0, 1e-300, 1, 2, 2e-300}, {1, 2, 3, 4, 5}}, {{0, 1, 1e-40, 2, 2e-40}, {1, 2, 3, 4, 5}},
		{{-1.7e308, 0, 1.7e308}, {1e308, -1e308, 1.5e308}}, {{5e-324, 1e-323, 2e-323}, {1e-320, 3e-320, 2e-320}},
	}
	for seed := range testkit.Trials(800) { // exact lines, and spreads on both sides of each verdict
		random := testkit.Random(seed)
		x, y := make([]float64, 3+seed%40), make([]float64, 3+seed%40)
		offset, spread := []float64{0, 1.8e12, 1}[seed%3], []float64{1, 1e3, math.Pow(10, -10-6*random.Float64())}[seed%3]
		level, slope := []float64{0, 0.3, 1e9}[random.IntN(3)], []float64{2, 0.1, 1.0 / 3, 1e-7}[random.IntN(4)]
		for i := range x {
			x[i] = offset + spread*float64(random.IntN(99))
			if y[i] = level + slope*x[i]; seed%4 == 0 {
				y[i] *= 1 + 1e-15*random.NormFloat64()
			}
		}
		cases = append(cases, [2][]float64{x, y})
	}
	kind := func(figures ...float64) string { // NaN, 0, an infinity or none of these
		for i, v := range figures {
			if v != 0 && v-v == 0 {
				figures[i] = 1
			}
		}
		return fmt.Sprint(figures)
	}
	for i, c := range cases {
		f, ols := testkit.Must(stats.Line(c[0], c[1])), testkit.Must(stats.OLS(columnOf(c[0]), c[1]))
		far := c[0][0] / 2
		got := kind(f.Slope*0+1, f.SlopeStdErr, f.InterceptStdErr, f.T+1e-3, f.R2+1, f.P()+1, f.Predict(c[0][0])*0+1, f.Predict(far)*0+1)
		heights := testkit.Must(ols.PredictRows(columnOf([]float64{c[0][0], far})))
		want := kind(ols.Coef[1]*0+1, ols.StdErr[1], ols.StdErr[0], ols.T[1]+1e-3, ols.R2+1, ols.P[1]+1, heights[0]*0+1, heights[1]*0+1)
		if got != want || f.N != ols.N || math.Abs(f.R2-ols.R2) > 1e-12 {
			t.Errorf("case %d: got %v, want %v\n%v\n%v", i, got, want, f, c)
		}
		if exact := testkit.Exact(testkit.WithOnes(columnOf(c[0])), c[1], nil); !ols.Aliased[1] && f.N > 2 {
			exact.StdErr[0] += 1e-15 * math.Abs(f.MeanY) // an intercept of 0 to doubled precision
			exact.StdErr[1] += 1e-100
			testkit.CheckCoef(t, fmt.Sprint("case ", i), []float64{f.Intercept, f.Slope}, exact, 1e-13)
		} else {
			testkit.AllClose(t, fmt.Sprint("case ", i), []float64{f.Intercept, f.Slope}, ols.Coef, 1e-13)
		}
	}
}

func TestPerfectLine(t *testing.T) {
	f := testkit.Must(stats.Line([]float64{10, 20, 40, 70}, []float64{-1, -2, -4, -7}))
	if want := (stats.LineFit{Slope: -0.1, T: math.Inf(-1), R2: 1, N: 4, MeanX: 35, MeanY: -3.5}); f != want || f.P() != 0 {
		t.Errorf("got %#v", f)
	}
}

func TestLineDoesNotAllocate(t *testing.T) {
	for seed := range 40 {
		name, x, y := hardLine(seed)
		if allocations := testing.AllocsPerRun(5, func() {
			f := testkit.Must(stats.Line(x, y))
			testkit.Must(f.PredictInterval(f.P(), 0.95))
			testkit.Must(stats.Line([]float64{1, 1, 1}, []float64{1, 2, float64(seed)}))
		}); allocations > 0 && !testkit.Race {
			t.Errorf("%s: %g allocations", name, allocations)
		}
	}
}

func TestLineSurvivesJSONAndGob(t *testing.T) {
	for _, y := range [][]float64{{1, 4, 2}, {1, 2, 4}, {5, 5, 5}} {
		f := testkit.Must(stats.Line([]float64{1.8e12 + 1, 1.8e12 + 2, 1.8e12 + 4}, y))
		var fromJSON, fromGob stats.LineFit
		var stream bytes.Buffer
		err := errors.Join(json.Unmarshal(testkit.Must(json.Marshal(f)), &fromJSON), gob.NewEncoder(&stream).Encode(f), gob.NewDecoder(&stream).Decode(&fromGob))
		if want := fmt.Sprintf("%#v", f); err != nil || fmt.Sprintf("%#v", fromJSON) != want || fmt.Sprintf("%#v", fromGob) != want {
			t.Errorf("%s came back as %#v and %#v: %v", want, fromJSON, fromGob, err)
		}
	}
}

func TestBadLines(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		x, y []float64
		want string
	}{
		{[]float64{1, 2}, []float64{1}, "sizes do not match: x has 2 rows and y has 1"},
		{nil, nil, "too few rows: 0 of 0 are complete, and at least 1 must be"},
		{[]float64{1, nan}, []float64{nan, 2}, "too few rows: 0 of 2 are complete, and at least 1 must be"},
		{[]float64{1, -inf, 3, 4, 5}, []float64{1, nan, 2, 4, 3}, "x, row 1: value is not finite: -Inf"},
		{[]float64{1, 2, 3, 4, 5}, []float64{1, 3, 2, inf, 3}, "y, row 3: value is not finite: +Inf"},
		{[]float64{1e-200, 2e-200}, []float64{1e200, 3e200}, "value is not finite: a coefficient of the line overflows; change the units of x or y"},
	} {
		if f, err := stats.Line(c.x, c.y); fmt.Sprint(err) != c.want || f != (stats.LineFit{}) {
			t.Errorf("got %v and %v, want %s", f, err, c.want)
		}
	}
	f := testkit.Must(stats.Line([]float64{1, 2, 3}, []float64{1, 3, 2}))
	if _, err := f.PredictInterval(inf, 0.95); !errors.Is(err, mat.ErrNotFinite) {
		t.Errorf("at Inf: %v", err)
	}
	if _, err := f.PredictInterval(1, 95); !errors.Is(err, mat.ErrOption) {
		t.Errorf("at a level of 95: %v", err)
	}
}

func ExampleLine() {
	hours, score := []float64{1, 2, 3, 4, 5, 6}, []float64{52, 57, 61, math.NaN(), 72, 74}
	fit, err := stats.Line(hours, score)
	if err != nil {
		panic(err)
	}
	next, err := fit.PredictInterval(7, 0.95)
	if err != nil {
		panic(err)
	}
	fmt.Println(fit)
	fmt.Printf("p = %.2g; at 7 hours %.1f, from %.1f to %.1f\n", fit.P(), next.Value, next.Lower, next.Upper)
	// Output:
	// y = 47.6628 (1.03) + 4.56977 (0.265) x, R² = 0.9900, n = 5
	// p = 0.00042; at 7 hours 79.7, from 74.8 to 84.5
}

func TestLineWhoseSlopeUnderflowsPredictsNothing(t *testing.T) {
	x := []float64{1e200, 2e200, 4e200}
	lost := testkit.Must(stats.Line(x, []float64{1e-200, 2e-200, 5e-200}))
	if p := testkit.Must(lost.PredictInterval(x[2], 0.9)); !math.IsNaN(lost.Predict(x[2])) || !math.IsNaN(p.StdErr) {
		t.Errorf("got %v", p)
	}
	if level := testkit.Must(stats.Line([]float64{1, 2, 3}, []float64{1, 4, 1})); level.Predict(9) != 2 {
		t.Errorf("a level line gives %v", level.Predict(9))
	}
}

// twoPassLine is the loop that people write by hand, which gives only the coefficients.
func twoPassLine(x, y []float64) (slope, intercept float64) {
	var xMean, yMean, sxx, sxy float64
	y = y[:len(x)]
	for i, v := range x {
		xMean, yMean = xMean+v, yMean+y[i]
	}
	xMean, yMean = xMean/float64(len(x)), yMean/float64(len(x))
	for i, v := range x {
		sxx, sxy = sxx+(v-xMean)*(v-xMean), sxy+(v-xMean)*(y[i]-yMean)
	}
	return sxy / sxx, yMean - sxy/sxx*xMean
}

// Each kind takes turns among many lines, so that no time rests on one lucky guess.
func BenchmarkLine(b *testing.B) {
	for _, n := range []int{5, 20, 50, 61, 1000, 1_000_000} {
		for _, kind := range []string{"by hand", "scattered", "unrelated", "timestamps", "exact", "gaps", "huge"} {
			b.Run(fmt.Sprint(n, "/", kind), func(b *testing.B) {
				random, lines := testkit.Random(n), max(1, 16_000/n)
				x, y := testkit.Normals(random, n*lines), testkit.Normals(random, n*lines)
				for i := range x {
					switch kind {
					case "unrelated":
					case "timestamps":
						x[i], y[i] = 1.8e12+1000*float64(i), float64(i)+y[i]/100
					case "exact":
						y[i] = 0.1*x[i] + 0.3
					case "huge":
						y[i] = 1e200 * (y[i] + x[i])
					default:
						if y[i] += 2 * x[i]; kind == "gaps" && i%7 == 0 {
							y[i] = math.NaN()
						}
					}
				}
				byHand := kind == "by hand"
				for at := 0; b.Loop(); at += n {
					if at == len(x) {
						at = 0
					}
					if byHand {
						twoPassLine(x[at:][:n], y[at:][:n])
					} else if _, err := stats.Line(x[at:][:n], y[at:][:n]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
