package stats_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A selectBrute is a random problem, and fits any set of its terms, given as
// bits, in exact arithmetic.
type selectBrute struct {
	x            *mat.Dense
	y, weights   []float64
	terms        [][]int
	forced       uint
	most         int
	intercept    bool
	opts         []stats.Option
	n, logWeight float64
	fits         map[uint]selectExact
}

type selectExact struct {
	rank     int
	residual float64 // 0 if perfect
}

// newSelectBrute uses whole numbers, so that dependence and perfect fits are exact.
func newSelectBrute(seed int) *selectBrute {
	random := testkit.Random(seed)
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	whole := func() float64 { return math.Round(1000 * random.NormFloat64()) }
	rows, cols := []int{7, 15, 30, 30}[seed%4], 5+random.IntN(4)
	b := &selectBrute{intercept: !oneIn(4), most: cols, fits: map[uint]selectExact{}}
	b.x = testkit.Build(rows, cols, func(int, int) float64 { return whole() })
	proxy, copied, sum, constant := oneIn(2), oneIn(3), oneIn(4), oneIn(6)
	noise, signal := []float64{1, 1, 1, 3, 0x1p-10, 0}[random.IntN(6)], []float64{1, 1, 1, 1, 1, 0}[random.IntN(6)]
	for i := range rows {
		row := b.x.Row(i)
		b.y = append(b.y, 4096+signal*(3*row[1]+3*row[2]-row[4])+noise*whole())
		for j, change := range []struct {
			wanted bool
			value  float64
		}{0: {proxy, 2*row[1] + 2*row[2] + row[0]}, 3: {copied, -3 * row[1]}, 5: {sum, row[2] + row[4]}, 6: {constant, 7}} {
			if change.wanted && j < cols {
				b.x.Set(i, j, change.value)
			}
		}
	}
	unit := func() int { return []int{0, 0, 565, -565}[random.IntN(4)] } // 1e±170
	for j := range cols {
		origin, exp := 0.0, unit()*(seed%3/2)
		if b.intercept && oneIn(5) {
			origin = 1.7e9
		}
		for i := range rows {
			b.x.Set(i, j, math.Ldexp(origin+b.x.At(i, j), exp))
		}
	}
	for i, exp := 0, unit()*(seed%3/2)/2; i < rows; i++ {
		b.y[i] = math.Ldexp(b.y[i], exp)
	}
	b.weights = slices.Repeat([]float64{1}, rows)
	if oneIn(3) {
		for i := range b.weights {
			b.weights[i] = math.Exp(random.NormFloat64())
		}
		b.weights[1], b.opts = 0, append(b.opts, stats.Weights(b.weights))
	}
	gap := -1
	if rows > 7 && oneIn(3) {
		gap = random.IntN(rows)
		b.x.Set(gap, random.IntN(cols), math.NaN())
	}
	b.weights = slices.Clone(b.weights)
	for i, w := range b.weights {
		if i == gap || w == 0 {
			b.weights[i] = 0
		} else {
			b.n, b.logWeight = b.n+1, b.logWeight+math.Log(w)
		}
	}
	for j, grouped := 0, oneIn(2); j < cols; j++ {
		if last := len(b.terms) - 1; grouped && last >= 0 && len(b.terms[last]) < 3 && oneIn(3) {
			b.terms[last] = append(b.terms[last], j)
		} else {
			b.terms = append(b.terms, []int{j})
		}
	}
	for k, term := range b.terms {
		b.opts = append(b.opts, stats.Group(fmt.Sprint(k), term...))
	}
	if k := random.IntN(len(b.terms)); oneIn(3) {
		b.forced, b.opts = 1<<k, append(b.opts, stats.Force(b.terms[k][0]))
	}
	if oneIn(4) {
		b.most = 1 + random.IntN(3)
	}
	if b.opts = append(b.opts, stats.MaxTerms(b.most)); !b.intercept {
		b.opts = append(b.opts, stats.NoIntercept())
	}
	b.x, b.opts = testkit.Guarded(b.x, oneIn(2)), slices.Clip(b.opts)
	return b
}

func (b *selectBrute) columns(set uint) (columns []int) {
	for k, term := range b.terms {
		if set>>k&1 == 1 {
			columns = append(columns, term...)
		}
	}
	return columns
}

func (b *selectBrute) fit(set uint) selectExact {
	if f, ok := b.fits[set]; ok {
		return f
	}
	columns := b.columns(set)
	x := testkit.Build(len(b.y), len(columns), func(i, j int) float64 { return b.x.At(i, columns[j]) })
	if b.intercept {
		x = testkit.WithOnes(x)
	}
	exact := testkit.Exact(x, b.y, b.weights)
	f := selectExact{len(exact.Coef) - len(exact.Aliased), exact.ResidualNorm}
	if f.residual < 1e-50*math.Abs(slices.Max(b.y)) {
		f.residual = 0
	}
	b.fits[set] = f
	return f
}

// criterion ranks perfect fits first, by their size.
func (b *selectBrute) criterion(name string, f selectExact) float64 {
	k := float64(f.rank)
	penalty := map[string]float64{"AIC": 2 * k, "BIC": k * math.Log(b.n), "AICc": 2*k + 2*k*(k+1)/(b.n-k-1)}[name]
	if name == "AICc" && k+1 >= b.n {
		return math.Inf(1)
	}
	if f.residual == 0 {
		return k - 1e6
	}
	return b.n*(math.Log(2*math.Pi/b.n)+2*math.Log(f.residual)+1) - b.logWeight + penalty
}

func (b *selectBrute) p(small, large selectExact) float64 {
	if small.residual <= large.residual {
		return 1
	}
	df1, df2 := float64(large.rank-small.rank), b.n-float64(large.rank)
	return dist.FTail((math.Pow(small.residual/large.residual, 2)-1)*df2/df1, df1, df2)
}

const selectEnter, selectLeave = 0.1, 0.2

// move returns the best term to add or to drop, or −1, and its score.
func (b *selectBrute) move(set uint, name string, drop bool) (best int, lowest float64) {
	from := b.fit(set)
	best, lowest = -1, b.criterion(name, from)
	if name == "p" {
		lowest = map[bool]float64{false: math.Log(selectEnter), true: -math.Log(selectLeave)}[drop]
	}
	if bits.OnesCount(set) > b.most {
		lowest = math.Inf(1)
	}
	for i := range b.terms {
		k := map[bool]int{false: i, true: len(b.terms) - 1 - i}[drop]
		if set>>k&1 == 1 != drop || b.forced>>k&1 == 1 {
			continue
		}
		to := b.fit(set ^ 1<<k)
		score := b.criterion(name, to)
		switch {
		case drop && to.rank == from.rank:
			return k, math.Inf(-1)
		case !drop && (to.rank == from.rank || float64(to.rank) >= b.n || bits.OnesCount(set) >= b.most || from.residual == 0):
			continue
		case name != "p":
		case drop && from.residual == 0 && to.residual > 0:
			score = 1e4 + math.Log(to.residual)
		case drop:
			score = -math.Log(b.p(to, from))
		case to.residual > 0:
			score = math.Log(b.p(from, to))
		}
		if score < lowest-1e-11 {
			best, lowest = k, score
		}
	}
	return best, lowest
}

// path returns the sets along a search, or nil if it must be refused.
func (b *selectBrute) path(direction, name string) []uint {
	set := b.forced
	for k := 0; direction == "backward" && k < len(b.terms); k++ {
		if b.fit(set|1<<k).rank > b.fit(set).rank {
			set |= 1 << k
		}
	}
	if float64(b.fit(set).rank) >= b.n {
		return nil
	}
	for sets := []uint{set}; ; sets = append(sets, set) {
		k, score := -1, math.Inf(1)
		if direction != "forward" {
			k, score = b.move(set, name, true)
		}
		if direction != "backward" && (k < 0 || name != "p") {
			if add, rival := b.move(set, name, false); k < 0 || add >= 0 && rival < score-1e-11 {
				k = add
			}
		}
		if k < 0 || slices.Contains(sets, set^1<<k) {
			return sets
		}
		set ^= 1 << k
	}
}

func (b *selectBrute) checkPath(t *testing.T, direction string, criterion stats.CriterionType) {
	name := criterion.String()
	s, err := selectMethods[direction](b.x, b.y, append(b.opts, stats.Criterion(criterion))...)
	sets := b.path(direction, name)
	if (err != nil) != (sets == nil) {
		t.Fatalf("%s by %s: error %v, want the sets %b", direction, name, err, sets)
	} else if err != nil {
		return
	}
	var got, want []string
	for _, step := range s.Steps {
		got = append(got, step.Term)
	}
	for i, set := range sets[1:] {
		want = append(want, fmt.Sprint(bits.TrailingZeros(set^sets[i])))
	}
	if !slices.Equal(got, want) || !slices.Equal(s.Columns, b.columns(sets[len(want)])) {
		t.Fatalf("%v\nwant the sets %b", s, sets)
	}
	for i, step := range selectSteps(s) {
		f := b.fit(sets[i])
		value, larger := b.criterion(name, f), f
		if name == "p" {
			if value = math.NaN(); i > 0 {
				larger = b.fit(sets[i] | sets[i-1])
				value = b.p(b.fit(sets[i]&sets[i-1]), larger)
			}
		}
		if larger.residual == 0 || math.IsInf(value, 0) {
			value = math.NaN()
		}
		testkit.Close(t, direction+" by "+name, step.Criterion, value, 1e-8)
	}
	testkit.Close(t, "1 + the last R²", 1+selectSteps(s)[len(want)].R2, 1+s.Fit.R2, 1e-12)
	testkit.Close(t, "rows", float64(s.Fit.N), b.n, 0)
}

func (b *selectBrute) checkSubsets(t *testing.T) {
	s := testkit.Must(stats.BestSubsets(b.x, b.y, b.opts...))
	best := map[int]uint{}
	bic := func(set uint) float64 { return b.criterion("BIC", b.fit(set)) }
	for set := uint(0); set < 1<<len(b.terms); set++ {
		size := bits.OnesCount(set &^ b.forced)
		if set&b.forced != b.forced || bits.OnesCount(set) > b.most || float64(b.fit(set).rank) >= b.n || b.hasIdleTerm(set) {
			continue
		}
		old, ok := best[size]
		differ := set ^ old
		if !ok || bic(set) < bic(old) || bic(set) == bic(old) && set&differ&-differ != 0 {
			best[size] = set
		}
	}
	for size, m := range s.Models {
		if want, ok := best[size]; !ok || !slices.Equal(m.Columns, b.columns(want)) {
			t.Fatalf("%v\nwant the sets %b", s, best)
		}
		testkit.Close(t, "residual", math.Sqrt(m.RSS), b.fit(best[size]).residual, 1e-10)
	}
	for size, set := range best {
		if bic(set) < bic(best[s.Best]) {
			t.Errorf("%v\nwant the star on model %d", s, size)
		}
	}
	last := b.fit(best[len(s.Models)-1])
	if next, ok := best[len(s.Models)]; ok && b.fit(next).residual < last.residual {
		t.Errorf("%v\nlacks the set %b", s, next)
	}
}

// hasIdleTerm reports whether a term adds nothing to the forced, the narrower and the earlier ones.
func (b *selectBrute) hasIdleTerm(set uint) bool {
	sofar := b.forced
	for width := range 4 {
		for k := range b.terms {
			if (set&^b.forced)>>k&1 == 1 && b.fit(b.forced|1<<k).rank-b.fit(b.forced).rank == width {
				if b.fit(sofar|1<<k).rank == b.fit(sofar).rank {
					return true
				}
				sofar |= 1 << k
			}
		}
	}
	return false
}

func TestSelectionAgainstBruteForce(t *testing.T) {
	for seed := range testkit.Trials(240) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newSelectBrute(seed)
			for direction := range selectMethods {
				for _, criterion := range []stats.CriterionType{stats.AIC, stats.AICc, stats.BIC, stats.PValues(selectEnter, selectLeave)} {
					b.checkPath(t, direction, criterion)
				}
			}
			b.checkSubsets(t)
		})
	}
}
