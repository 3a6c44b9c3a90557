package lsq_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
)

// exactShortest returns the shortest least-squares solution in rational arithmetic, and
// the rank. With A = XᵀWX that is A·z, for any z with A²·z = XᵀWy.
func exactShortest(p testkit.Problem) (coef []float64, rank int) {
	rows, cols := p.X.Dims()
	dot := func(a, b []*big.Rat) *big.Rat {
		sum := new(big.Rat)
		for i := range a {
			sum.Add(sum, new(big.Rat).Mul(a[i], b[i]))
		}
		return sum
	}
	plain, weighted := make([][]*big.Rat, cols+1), make([][]*big.Rat, cols+1)
	for i := range rows {
		for j, v := range append(p.X.Row(i), p.Y[i]) {
			value, w := new(big.Rat).SetFloat64(v), big.NewRat(1, 1)
			if p.Weights != nil {
				w.SetFloat64(p.Weights[i])
			}
			plain[j], weighted[j] = append(plain[j], value), append(weighted[j], w.Mul(w, value))
		}
	}
	gram, system := make([][]*big.Rat, cols), make([][]*big.Rat, cols)
	for j := range gram {
		for k := range cols {
			gram[j] = append(gram[j], dot(weighted[j], plain[k]))
		}
	}
	for j := range system {
		for k := range cols {
			system[j] = append(system[j], dot(gram[j], gram[k]))
		}
		system[j] = append(system[j], dot(weighted[j], plain[cols]))
	}
	for j, pivot := range system { // semidefinite, so a zero on the diagonal has a row of zeros
		for i, row := range system {
			if i != j && pivot[j].Sign() != 0 {
				factor := new(big.Rat).Quo(row[j], pivot[j])
				for k := range row {
					row[k].Sub(row[k], new(big.Rat).Mul(factor, pivot[k]))
				}
			}
		}
	}
	var z []*big.Rat
	for j, row := range system {
		if z = append(z, new(big.Rat)); row[j].Sign() != 0 {
			z[j].Quo(row[cols], row[j])
			rank++
		}
	}
	for _, row := range gram {
		value, _ := dot(row, z).Float64()
		coef = append(coef, value)
	}
	return coef, rank
}

// checkBothUnits compares coefficients in the caller's units, where their length is, and
// in each column's own, where the fit is.
func checkBothUnits(t *testing.T, name string, x *mat.Dense, got, want []float64, tolerance float64) {
	t.Helper()
	var miss, length, missedTerm, term float64
	for j, c := range want {
		column := x.Col(j)
		size, off := max(slices.Max(column), -slices.Min(column)), math.Abs(got[j]-c)
		miss, length = max(miss, off), max(length, math.Abs(c))
		missedTerm, term = max(missedTerm, off*size), max(term, math.Abs(c)*size)
	}
	if !(miss <= tolerance*length && missedTerm <= tolerance*term) {
		t.Errorf("%s: off by %.2g of the length and %.2g of the terms\n got %v\nwant %v", name, miss/length, missedTerm/term, got, want)
	}
}

// checkShortest compares Solve and an accumulator with exact arithmetic.
func checkShortest(t *testing.T, random *rand.Rand, p testkit.Problem, tolerance float64) {
	t.Helper()
	want, rank := exactShortest(p)
	plain := testkit.Must(lsq.Solve(p.X, p.Y, lsq.Weights(p.Weights)))
	for name, got := range map[string]*lsq.Solution{
		"Solve":       testkit.Must(lsq.Solve(p.X, p.Y, lsq.Weights(p.Weights), lsq.MinNorm())),
		"accumulator": testkit.Must(scattered(t, random, p).Solve(lsq.MinNorm())),
	} {
		if checkBothUnits(t, p.Name+", "+name, p.X, got.Coef, want, tolerance); got.Rank != rank {
			t.Errorf("%s, %s: rank %d, want %d", p.Name, name, got.Rank, rank)
		}
		if name == "Solve" && !slices.Equal(got.AliasedColumns, plain.AliasedColumns) {
			t.Errorf("%s: aliased %v, but %v without MinNorm", p.Name, got.AliasedColumns, plain.AliasedColumns)
		}
	}
}

func TestMinNormWithTinyColumnsFirst(t *testing.T) {
	p := testkit.Problem{X: mat.NewDense(2, 4, []float64{1e-20, 2e-20, 1e-4, 1, 3e-20, 1e-20, -2e-4, 0.7}), Y: []float64{1, 1}}
	want, _ := exactShortest(p)
	testkit.AllClose(t, "shortest", testkit.Must(lsq.Solve(p.X, p.Y, lsq.MinNorm())).Coef, want, 1e-14)
}

func TestMinNormAtTheEdgeOfTheRange(t *testing.T) {
	x := mat.NewDense(1, 3, []float64{1e-200, 0.3, 0.4})
	testkit.AllClose(t, "shortest", testkit.Must(lsq.Solve(x, []float64{1e307}, lsq.MinNorm())).Coef, []float64{4e107, 1.2e307, 1.6e307}, 1e-14)
	if _, err := lsq.Solve(x, []float64{1.7e308}, lsq.MinNorm()); !errors.Is(err, mat.ErrNotFinite) {
		t.Errorf("an overflow gives %v", err)
	}
}

// shuffled returns the problem of some columns in a random order, with a random
// response and perhaps weights.
func shuffled(seed int, random *rand.Rand, columns [][]float64) testkit.Problem {
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	p := testkit.Problem{Name: fmt.Sprint("seed ", seed), X: testkit.Must(mat.FromColumns(columns...)), Y: testkit.Normals(random, len(columns[0]))}
	for i := 0; seed%3 == 0 && i < len(p.Y); i++ {
		p.Weights = append(p.Weights, math.Ldexp(float64(1+random.IntN(9)), random.IntN(5)))
	}
	return p
}

// Each column is new, or a small whole combination of earlier ones, and then has its own scale.
func TestMinNormOverAnyScales(t *testing.T) {
	for seed := range testkit.Trials(240) {
		random := testkit.Random(seed)
		rows, spread := 1+random.IntN([]int{4, 30}[seed%2]), []int{66, 66, 66, 20, 3, 66, 66}[seed%7]
		columns := make([][]float64, 2+random.IntN(7))
		for j := range columns {
			columns[j] = make([]float64, rows)
			terms := min(j, random.IntN(3))
			for range terms {
				factor, from := float64(2*random.IntN(4)-3), columns[random.IntN(j)]
				for i, v := range from {
					columns[j][i] += factor * v
				}
			}
			for i := 0; terms == 0 && i < rows; i++ {
				columns[j][i] = float64(random.IntN(2001) - 1000)
			}
		}
		for _, column := range columns {
			scale := math.Ldexp(float64(1+random.IntN(99)), random.IntN(2*spread+1)-spread)
			if seed%50 == 0 {
				scale = math.Ldexp(scale, 500*(random.IntN(3)-1))
			}
			for i := range column {
				column[i] *= scale
			}
		}
		checkShortest(t, random, shuffled(seed, random, columns), 1e-12)
	}
}

func TestMinNormBesideTimestamps(t *testing.T) {
	for seed := range testkit.Trials(240) {
		random := testkit.Random(seed)
		rows, epoch := 12+random.IntN(40), []float64{1.8e9, 1.8e12}[seed%2]
		all := mat.NewDense(rows, 9, nil)
		for i := range rows {
			elapsed, duration, group := float64(random.IntN(1e6)), float64(random.IntN(1e6)), float64(i%2)
			start := epoch + elapsed
			for j, v := range []float64{1, start, 1000 * start, elapsed, start + duration, duration, group, 1 - group, 1e-20 * random.NormFloat64()} {
				all.Set(i, j, v)
			}
		}
		columns := [][]float64{all.Col(1)}
		for j := 2; j < 9; j++ {
			if random.IntN(2) == 0 {
				columns = append(columns, all.Col(j))
			}
		}
		first := shuffled(seed, random, columns)
		first.X = testkit.WithOnes(first.X)
		checkShortest(t, random, first, 1e-12)
		checkShortest(t, random, shuffled(seed, random, append(columns, all.Col(0))), 1e-12)
	}
}

// Columns outside every relation are refined. At a condition of 1e9 they would else keep six digits.
func TestMinNormOfHardProblems(t *testing.T) {
	for seed := range testkit.Trials(300) {
		p := testkit.HardProblem(seed)
		if want := testkit.Exact(p.X, p.Y, p.Weights); len(want.Aliased) > 0 {
			want.Aliased = []int{0, 1, 2}
			got := testkit.Must(lsq.Solve(p.X, p.Y, lsq.Weights(p.Weights), lsq.MinNorm()))
			testkit.CheckCoef(t, p.Name, got.Coef, want, 1e-12)
		}
	}
}

func TestMinNormOfIllPosedDesignsFits(t *testing.T) {
	for _, design := range testkit.IllPosedDesigns {
		for _, shape := range [][2]int{{200, 200}, {30, 31}, {300, 40}, {50, 400}} {
			random := testkit.Random(shape[0])
			for _, order := range [][]int{nil, random.Perm(shape[1])} {
				x := design.Matrix(shape[0], shape[1], order)
				y := mat.MulVec(x, testkit.Normals(random, shape[1]))
				coef := testkit.Must(lsq.Solve(x, y, lsq.MinNorm())).Coef
				if left := testkit.ResidualNorm(x, y, nil, coef) / testkit.ResidualNorm(x, y, nil, nil); !(left < 1e-12) {
					t.Errorf("%s, %v: a share of %g is left", design.Name, shape, left)
				}
			}
		}
	}
}

// Every column is a multiple of one of B's, so the shortest solution shares B's among them.
func TestMinNormOfLargeProblems(t *testing.T) {
	for seed, spread := range []int{0, 8, 66} {
		const rank, cols = 70, 450
		random := testkit.Random(seed)
		b, y := testkit.Matrix(random, 150, rank), testkit.Normals(random, 150)
		from, factors, squares := random.Perm(cols), make([]float64, cols), make([]float64, rank)
		for j := range from {
			from[j], factors[j] = from[j]%rank, math.Ldexp(1, random.IntN(2*spread+1)-spread)
			squares[from[j]] += factors[j] * factors[j]
		}
		x := testkit.Build(150, cols, func(i, j int) float64 { return factors[j] * b.At(i, from[j]) })
		got, plain := testkit.Must(lsq.Solve(x, y, lsq.MinNorm())), testkit.Exact(b, y, nil).Coef
		var want []float64
		for j, k := range from {
			want = append(want, plain[k]*factors[j]/squares[k])
		}
		checkBothUnits(t, fmt.Sprint("spread ", spread), x, got.Coef, want, 1e-12)
	}
}

// A large column is a multiple of another only to some 14 digits, by its data or by the
// rounding of a long stream. What it leaves must not stand in for a tiny column.
func TestMinNormIgnoresWhatIsLeftOfAnAliasedColumn(t *testing.T) {
	for seed := range testkit.Trials(96) {
		random := testkit.Random(seed)
		rows, slip := []int{12, 100, 3000, 30_000}[seed%4], []float64{0, 3e-15, 3e-14}[seed%3]
		closeness := []float64{1, 1e-4}[seed/12%2]
		independent := testkit.Matrix(random, rows, 3)
		y := mat.MulVec(independent, []float64{1, 2, 3})
		for i := range y {
			y[i] += 0.01 * random.NormFloat64()
			independent.Set(i, 1, independent.At(i, 0)+closeness*independent.At(i, 1))
			independent.Set(i, 2, 1e-20*independent.At(i, 2))
		}
		order, plain := random.Perm(4), testkit.Must(lsq.Solve(independent, y)).Coef
		x := testkit.Build(rows, 4, func(i, j int) float64 {
			if order[j] == 3 {
				return 3 * independent.At(i, 0) * (1 + slip*random.NormFloat64())
			}
			return independent.At(i, order[j])
		})
		var want []float64
		for _, j := range order {
			want = append(want, []float64{plain[0] / 10, plain[1], plain[2], plain[0] * 3 / 10}[j])
		}
		p := testkit.Problem{Name: fmt.Sprint("seed ", seed), X: x, Y: y}
		checkBothUnits(t, p.Name, x, testkit.Must(lsq.Solve(x, y, lsq.MinNorm())).Coef, want, 1e-8)
		checkBothUnits(t, p.Name+", accumulator", x, testkit.Must(scattered(t, random, p).Solve(lsq.MinNorm())).Coef, want, 1e-8)
	}
}
