package lsq_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

func accepted(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(acc *lsq.Accumulator) []byte { return testkit.Must(acc.MarshalBinary()) }

func accumulated(t testing.TB, x *mat.Dense, y []float64, opts ...lsq.Option) *lsq.Accumulator {
	t.Helper()
	_, cols := x.Dims()
	acc := lsq.NewAccumulator(cols)
	accepted(t, acc.Add(x, y, opts...))
	return acc
}

// scattered feeds the rows to several accumulators, singly and in batches of
// any size. It then merges those in a random order, some by their binary form.
func scattered(t *testing.T, random *rand.Rand, p testkit.Problem) *lsq.Accumulator {
	rows, cols := p.X.Dims()
	parts := make([]*lsq.Accumulator, 1+random.IntN(5))
	for i := range parts {
		parts[i] = lsq.NewAccumulator(cols)
	}
	for lo, hi := 0, 0; lo < rows; lo = hi {
		hi = min(rows, lo+random.IntN([]int{3, 40, 700}[random.IntN(3)]))
		acc, weights := parts[random.IntN(len(parts))], slices.Repeat([]float64{1}, hi-lo)
		if p.Weights != nil {
			weights = p.Weights[lo:hi]
		}
		switch {
		case random.IntN(3) == 0:
			for i := lo; i < hi; i++ {
				accepted(t, acc.AddRow(p.X.Row(i), p.Y[i], weights[i-lo]))
			}
		case p.Weights == nil:
			accepted(t, acc.Add(p.X.Slice(lo, hi, 0, cols), p.Y[lo:hi]))
		default:
			accepted(t, acc.Add(p.X.Slice(lo, hi, 0, cols), p.Y[lo:hi], lsq.Weights(weights)))
		}
	}
	for ; len(parts) > 1; parts = parts[1:] {
		if random.IntN(2) == 0 {
			accepted(t, parts[0].UnmarshalBinary(stored(parts[0])))
		}
		accepted(t, parts[1+random.IntN(len(parts)-1)].Merge(parts[0]))
	}
	return parts[0]
}

// checkStream compares with exact arithmetic. An unrefined fit loses digits in
// proportion to the condition of the scaled columns, which the standard errors
// reveal, and to how far the terms of the fit outweigh its residual.
func checkStream(t *testing.T, p testkit.Problem, acc *lsq.Accumulator) {
	t.Helper()
	got, want := testkit.Must(acc.Solve()), testkit.Exact(p.X, p.Y, p.Weights)
	if !slices.Equal(got.AliasedColumns, want.Aliased) || acc.N() != int64(want.N) {
		t.Errorf("%s: aliased %v of %d rows, want %v of %d", p.Name, got.AliasedColumns, acc.N(), want.Aliased, want.N)
		return
	}
	amplification, sigma := 1.0, want.ResidualNorm/math.Sqrt(float64(want.N-got.Rank))
	for j, se := range want.StdErr {
		size := 0.0 // of the weighted column, times its standard error, over σ
		for i, v := range p.X.Col(j) {
			root := 1.0
			if p.Weights != nil {
				root = math.Sqrt(p.Weights[i])
			}
			size = math.Hypot(size, v*se*(root/sigma))
		}
		if !math.IsNaN(se) {
			amplification += size * (1 + math.Abs(want.Coef[j])/se/math.Sqrt(float64(want.N)))
		}
	}
	if math.IsInf(amplification, 0) {
		t.Fatalf("%s: the error bound overflows", p.Name)
	}
	testkit.CheckCoef(t, p.Name, got.Coef, want, 4e-15*amplification)
	for _, j := range got.AliasedColumns {
		testkit.Close(t, "aliased coefficient", got.Coef[j], 0, 0)
	}
	testkit.Close(t, p.Name+": residual norm", got.ResidualNorm, want.ResidualNorm, 4e-15*amplification)
}

func TestAccumulatorAgainstExactArithmetic(t *testing.T) {
	for seed := range testkit.Trials(400) {
		p := testkit.HardProblem(seed)
		if seed%2 == 0 {
			p.X = testkit.WithOnes(p.X)
		}
		checkStream(t, p, scattered(t, testkit.Random(seed), p))
	}
}

// Each stretch of rows has its own scale for each column, and for its weights.
func TestAccumulatorOverWildScales(t *testing.T) {
	for seed := range testkit.Trials(160) {
		random := testkit.Random(seed)
		const stretches, cols = 3, 3
		length := []int{12, 300}[seed%2]
		rows, extreme := stretches*length, []float64{1e170, 1e44, 1e100}[seed%3]
		scale := func() float64 { return []float64{1 / extreme, 1, extreme}[random.IntN(3)] }
		p := testkit.Problem{Name: fmt.Sprint("seed ", seed), X: testkit.Matrix(random, rows, cols), Y: testkit.Normals(random, rows)}
		for s := range stretches {
			scales, weight := [...]float64{scale(), scale(), scale(), math.Sqrt(scale())}, 1.0
			if seed%4 < 2 && extreme < 1e170 {
				weight = scale()
			}
			for i := s * length; i < (s+1)*length; i++ {
				for j := range cols {
					p.X.Set(i, j, p.X.At(i, j)*scales[j])
				}
				p.Y[i] *= scales[cols]
				p.Weights = append(p.Weights, weight)
			}
		}
		acc := lsq.NewAccumulator(cols)
		for _, s := range random.Perm(stretches) {
			lo, hi := s*length, (s+1)*length
			accepted(t, acc.Merge(accumulated(t, p.X.Slice(lo, hi, 0, cols), p.Y[lo:hi], lsq.Weights(p.Weights[lo:hi]))))
		}
		accepted(t, acc.UnmarshalBinary(stored(acc)))
		checkStream(t, p, acc)
		checkStream(t, p, scattered(t, random, p))
	}
}

func TestAccumulatorOnTimestamps(t *testing.T) {
	const rows = 5000
	random := testkit.Random(1)
	times := testkit.Build(rows, 1, func(i, _ int) float64 { return 1.79e12 + 12*float64(i) }).Col(0)
	ones, y := slices.Repeat([]float64{1}, rows), testkit.Normals(random, rows)
	for i := range y {
		y[i] += 0.01 * float64(i)
	}
	for name, columns := range map[string][][]float64{"ones first": {ones, times}, "ones last": {times, ones}, "no ones": {times}} {
		p, random := testkit.Problem{X: testkit.Must(mat.FromColumns(columns...)), Y: y}, testkit.Random(2)
		for range 5 {
			testkit.AllClose(t, name, testkit.Must(scattered(t, random, p).Solve()).Coef, testkit.Exact(p.X, y, nil).Coef, 1e-13)
		}
	}
}

// A batch that hardly counts must not move the origin away from those that do.
func TestAccumulatorKeepsItsOriginAmongTheHeavyRows(t *testing.T) {
	const rows = 600
	p := testkit.Problem{X: testkit.WithOnes(mat.NewDense(rows, 1, nil)), Y: testkit.Normals(testkit.Random(1), rows)}
	for i := range rows {
		p.Weights = append(p.Weights, 1e-40)
		if i >= rows/2 {
			p.X.Set(i, 1, 1.79e12+float64(i))
			p.Y[i], p.Weights[i] = p.Y[i]+float64(i), 1
		}
	}
	for _, starts := range [][]int{{0, rows / 2}, {rows / 2, 0}} {
		acc := lsq.NewAccumulator(2)
		for _, lo := range starts {
			accepted(t, acc.Add(p.X.Slice(lo, lo+rows/2, 0, 2), p.Y[lo:][:rows/2], lsq.Weights(p.Weights[lo:][:rows/2])))
		}
		testkit.AllClose(t, "coefficients", testkit.Must(acc.Solve()).Coef, testkit.Exact(p.X, p.Y, p.Weights).Coef, 1e-13)
	}
}

func TestAccumulatorMergesWithItself(t *testing.T) {
	x, y := dummyTrap(0, 30, 30)
	y[7]++
	acc, want := accumulated(t, x, y), testkit.Exact(x, y, nil)
	for doublings := 1; doublings <= 56; doublings++ {
		accepted(t, acc.Merge(acc))
		accepted(t, acc.UnmarshalBinary(stored(acc)))
		got := testkit.Must(acc.Solve())
		if acc.N() != 30<<doublings || !slices.Equal(got.AliasedColumns, want.Aliased) {
			t.Fatalf("after %d doublings: %d rows, aliased %v", doublings, acc.N(), got.AliasedColumns)
		}
		testkit.CheckCoef(t, "doubled", got.Coef, want, 1e-12)
		testkit.Close(t, "residual norm", got.ResidualNorm, want.ResidualNorm*math.Sqrt(math.Ldexp(1, doublings)), 1e-12)
	}
	if err := acc.Merge(acc); !errors.Is(err, mat.ErrTooLarge) || acc.N() != 30<<56 {
		t.Errorf("past the limit: %v, with %d rows", err, acc.N())
	}
}

// Refusals and readings come at every stage of filling the rows that wait, and
// must not change one bit of what follows.
func TestAccumulatorIsUnchangedByRefusalsAndReadings(t *testing.T) {
	const cols = 5
	random := testkit.Random(1)
	quiet, disturbed := lsq.NewAccumulator(cols), lsq.NewAccumulator(cols)
	for step := range 90 {
		rows := []int{1, 200, 255, 17, 256, 1}[step%6]
		x, y := testkit.Matrix(random, rows, cols), testkit.Normals(random, rows)
		accepted(t, errors.Join(quiet.Add(x, y), disturbed.Add(x, y), quiet.AddRow(x.Row(0), 1, 2), disturbed.AddRow(x.Row(0), 1, 2)))

		rows = []int{1, 255, 300, 40}[random.IntN(4)]
		x, y = testkit.Matrix(random, rows, cols), testkit.Normals(random, rows)
		weights := slices.Repeat([]float64{float64(step % 2)}, rows)
		want := mat.ValueError{Row: random.IntN(rows), Column: -1}
		switch bad := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[random.IntN(3)]; random.IntN(4) {
		case 0:
			want.Input, want.Column = "x", random.IntN(cols)
			x.Set(want.Row, want.Column, bad)
		case 1:
			want.Input, y[want.Row] = "y", bad
		case 2:
			want.Input, weights[want.Row] = "weights", bad
		case 3:
			want.Input, weights[want.Row] = "weights", -1
		}
		wantRefusalAt(t, disturbed.Add(x, y, lsq.Weights(weights)), want.Input, want.Row, want.Column)
		wantRefusalAt(t, disturbed.AddRow(x.Row(want.Row), y[want.Row], weights[want.Row]), want.Input, 0, want.Column)

		testkit.Must(disturbed.Solve())
		accepted(t, lsq.NewAccumulator(cols).Merge(disturbed))
		if step%10 == 9 && !bytes.Equal(stored(disturbed), stored(quiet)) {
			t.Fatalf("they differ after step %d", step)
		}
	}
}

func wantRefusalAt(t *testing.T, err error, input string, row, column int) {
	t.Helper()
	var bad *mat.ValueError
	if !errors.As(err, &bad) || bad.Input != input || bad.Row != row || bad.Column != column {
		t.Fatalf("got %v, want an error at %s, row %d, column %d", err, input, row, column)
	}
}

func TestAccumulatorSolvesMidway(t *testing.T) {
	random := testkit.Random(2)
	x, y := testkit.Matrix(random, 2600, 3), testkit.Normals(random, 2600)
	acc, lo := lsq.NewAccumulator(3), 0
	for _, hi := range []int{1, 2, 3, 4, 200, 700, 701, 2600} {
		accepted(t, acc.Add(x.Slice(lo, hi, 0, 3), y[lo:hi]))
		got, want := testkit.Must(acc.Solve()), testkit.Exact(x.Slice(0, hi, 0, 3), y[:hi], nil)
		for j, coef := range want.Coef[:min(hi, 3)] {
			testkit.Close(t, fmt.Sprintf("coefficient %d of %d rows", j, hi), got.Coef[j], coef, 1e-12)
		}
		if lo = hi; got.Rank != min(hi, 3) {
			t.Errorf("%d rows have rank %d", hi, got.Rank)
		}
	}
}

func TestAccumulatorMinNorm(t *testing.T) {
	acc := accumulated(t, mat.NewDense(2, 2, []float64{1, 2, 2, 4}), []float64{5, 10})
	testkit.AllClose(t, "shortest", testkit.Must(acc.Solve(lsq.MinNorm())).Coef, []float64{1, 2}, 1e-14)
}

func TestAccumulatorAtTheEdgeOfTheRange(t *testing.T) {
	acc := lsq.NewAccumulator(2)
	for _, row := range [][]float64{{1.5e308, 1.5e308}, {-1.5e308, 1.5e308}, {1e308, 0}} {
		accepted(t, acc.AddRow(row, row[0]/2+row[1]/4, 1e308))
		accepted(t, acc.UnmarshalBinary(stored(acc)))
	}
	testkit.AllClose(t, "coefficients", testkit.Must(acc.Solve()).Coef, []float64{0.5, 0.25}, 1e-14)
}

func TestAccumulatorMisuse(t *testing.T) {
	acc, x, y := lsq.NewAccumulator(2), mat.NewDense(3, 2, nil), make([]float64, 3)
	accepted(t, errors.Join(acc.Add(nil, nil), acc.AddRow(y[:2], 1, 0), acc.Add(x, y, lsq.Weights(y)), acc.Merge(acc)))
	accepted(t, acc.Add(mat.NewDense(300, 2, nil), make([]float64, 300), lsq.Weights(make([]float64, 300))))
	_, empty := acc.Solve()
	_, negative := lsq.NewAccumulator(-1).MarshalBinary()
	for name, c := range map[string][2]error{
		"empty":           {empty, mat.ErrTooFewRows},
		"negative width":  {negative, mat.ErrShape},
		"wide batch":      {acc.Add(x.T(), y[:2]), mat.ErrShape},
		"short y":         {acc.Add(x, y[:2]), mat.ErrShape},
		"short weights":   {acc.Add(x, y, lsq.Weights(y[:2])), mat.ErrShape},
		"long row":        {acc.AddRow(y, 1, 1), mat.ErrShape},
		"unlike widths":   {acc.Merge(lsq.NewAccumulator(3)), mat.ErrShape},
		"negative weight": {acc.AddRow(y[:2], 1, -1), mat.ErrNegativeWeight},
		"too wide":        {lsq.NewAccumulator(40000).AddRow(make([]float64, 40000), 1, 1), mat.ErrTooLarge},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
	if acc.Add(x, y, lsq.MinNorm()) == nil || acc.N() != 0 {
		t.Errorf("Add took MinNorm, or %d rows got in", acc.N())
	}
	if _, err := accumulated(t, x, y).Solve(lsq.Weights(y)); err == nil {
		t.Error("Solve took Weights")
	}
}

func TestAccumulatorIgnoresThreads(t *testing.T) {
	random := testkit.Random(3)
	x, y := testkit.Matrix(random, 4500, 40), testkit.Normals(random, 4500)
	testkit.SameForAnyThreads(t, func(threads int) []float64 {
		acc := accumulated(t, x, y, lsq.Threads(threads))
		accepted(t, acc.Add(x.Slice(0, 300, 0, 40), y[:300], lsq.Threads(threads)))
		return testkit.Must(acc.Solve(lsq.Threads(threads))).Coef
	})
}

func TestAccumulatorIsSafeToReadConcurrently(t *testing.T) {
	random := testkit.Random(4)
	acc := accumulated(t, testkit.Matrix(random, 300, 3), testkit.Normals(random, 300))
	accepted(t, acc.AddRow([]float64{1, 2, 3}, 4, 1))
	want := testkit.Must(acc.Solve())
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if got := testkit.Must(acc.Solve()); !slices.Equal(got.Coef, want.Coef) || lsq.NewAccumulator(3).Merge(acc) != nil {
				t.Errorf("got %v, want %v", got.Coef, want.Coef)
			}
		})
	}
	readers.Wait()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The noise repeats +, −, −, + and so is orthogonal to every column, which makes
// the exact solution known. QRFIT_LONG_TESTS takes the stream to a billion rows.
func TestAccumulatorOnLongStreams(t *testing.T) {
	sizes := []int{240_000}
	if os.Getenv("QRFIT_LONG_TESTS") != "" {
		sizes = append(sizes, 500_004_000, 1_000_008_000)
	}
	const batch, start = 1000, 1.79e12
	for _, rows := range sizes {
		data, y := make([]float64, 5*batch), make([]float64, batch)
		before, batches, singly := liveHeap(), lsq.NewAccumulator(5), lsq.NewAccumulator(5)
		for first := 0; first < rows; first += batch {
			clear(data)
			group := first / (rows / 3)
			for k := range y {
				row, i := data[5*k:][:5], float64(first+k)
				row[0], row[1+group], row[4] = 1, 1, start+5*i
				y[k] = 1e6*float64(group) + 0.25*i + [...]float64{100, -100, -100, 100}[k%4]
				if err := singly.AddRow(row, y[k], 1); err != nil {
					t.Fatal(err)
				}
			}
			accepted(t, batches.Add(mat.NewDense(batch, 5, data), y))
		}
		held := liveHeap() - before
		for name, acc := range map[string]*lsq.Accumulator{"batches": batches, "single rows": singly} {
			got := testkit.Must(acc.Solve())
			t.Logf("%d rows as %s: slope off by %.1g; both hold %d kB", rows, name, got.Coef[4]/0.05-1, held/1000)
			testkit.AllClose(t, name, got.Coef, []float64{2e6 - start/20, -2e6, -1e6, 0, 0.05}, 1e-11)
			if !slices.Equal(got.AliasedColumns, []int{3}) || acc.N() != int64(rows) || held > 1e6 {
				t.Errorf("%s: aliased %v, %d rows, %d bytes", name, got.AliasedColumns, acc.N(), held)
			}
		}
	}
}
