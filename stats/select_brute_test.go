package stats_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/dist"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// A selectBrute is a random problem, and fits any set of its terms, given as
// bits, in exact arithmetic. It tries every move, and keeps nothing between them.
type selectBrute struct {
	x          *mat.Dense
	y, weights []float64
	terms      [][]int
	forced     uint
	most       int
	intercept  bool
	opts       []stats.Option
	needs      []uint // of each term
	hint       stats.Option
	shared     uint // terms whose gaps count in every model
	fits       map[[2]uint]selectExact
}

type selectExact struct {
	rank         int
	residual     float64 // 0 if perfect
	n, logWeight float64
}

// newSelectBrute uses whole numbers, so that dependence and perfect fits are exact.
func newSelectBrute(seed int) *selectBrute {
	random := testkit.Random(seed)
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	whole := func() float64 { return math.Round(1000 * random.NormFloat64()) }
	rows, cols := []int{7, 15, 30, 45}[seed%4], 5+random.IntN(4)
	b := &selectBrute{intercept: !oneIn(4), most: cols, fits: map[[2]uint]selectExact{}}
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
	if rows > 7 {
		selectMakeGaps(random, b.x, b.y)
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
	b.needs = make([]uint, len(b.terms))
	if order := random.Perm(len(b.terms)); b.forced == 0 && oneIn(3) {
		needs := map[int][]int{}
		for i, k := range order {
			for _, need := range order[:i] {
				if oneIn(4) {
					b.needs[k], needs[b.terms[k][0]] = b.needs[k]|1<<need, append(needs[b.terms[k][0]], slices.Max(b.terms[need]))
				}
			}
		}
		b.hint = stats.Option(settings.Hint(func(h *settings.Hints) { h.Needs = needs }))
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

// selectMakeGaps leaves half of the problems whole. The others get a few gaps, or many,
// or a column that is mostly or wholly missing, or gaps that coincide with a dummy.
func selectMakeGaps(random *rand.Rand, x *mat.Dense, y []float64) {
	rows, cols := x.Dims()
	kind, special := random.IntN(12), random.IntN(cols)
	for i := 0; i < rows && kind < 6; i++ {
		for j := range cols {
			share := []float64{0.01, 0.04, 0.15, 0.02, 0.02, 0.02}[kind]
			if j == special {
				share = []float64{share, share, share, 0.7, 1, float64(1 - min(i%6, 1))}[kind]
			}
			if kind == 5 && j == (special+1)%cols {
				x.Set(i, j, float64(1-min(i%6, 1)))
				y[i] += x.At(i, j) * y[i]
			}
			if random.Float64() < share {
				x.Set(i, j, math.NaN())
			}
		}
	}
	if kind%3 == 0 {
		y[1+random.IntN(rows-1)] = math.NaN()
	}
}

func (b *selectBrute) columns(set uint) (columns []int) {
	for k, term := range b.terms {
		if set>>k&1 == 1 {
			columns = append(columns, term...)
		}
	}
	return columns
}

func (b *selectBrute) fit(set uint) selectExact { return b.fitOn(set, set) }

// fitOn fits a set on the rows that are complete in a larger one.
func (b *selectBrute) fitOn(set, larger uint) selectExact {
	key := [2]uint{set, larger | b.shared}
	if f, ok := b.fits[key]; ok {
		return f
	}
	var f selectExact
	weights := slices.Clone(b.weights)
	for i, row := 0, selectTake(b.x, b.columns(key[1])).Row; i < len(weights); i++ {
		if weights[i] == 0 || slices.ContainsFunc(append(row(i), b.y[i]), math.IsNaN) {
			weights[i] = 0
		} else {
			f.n, f.logWeight = f.n+1, f.logWeight+math.Log(weights[i])
		}
	}
	x := selectTake(b.x, b.columns(set))
	if b.intercept {
		x = testkit.WithOnes(x)
	}
	exact := testkit.Exact(x, b.y, weights)
	if f.rank, f.residual = len(exact.Coef)-len(exact.Aliased), exact.ResidualNorm; f.residual < 1e-50*math.Abs(b.y[0]) {
		f.residual = 0
	}
	b.fits[key] = f
	return f
}

func selectPenalty(name string, k, n float64) float64 {
	if name == "AICc" && k+1 >= n {
		return math.Inf(1)
	}
	return map[string]float64{"AIC": 2 * k, "BIC": k * math.Log(n), "AICc": 2*k + 2*k*(k+1)/(n-k-1)}[name]
}

// criterion ranks perfect fits first, by their size.
func (b *selectBrute) criterion(name string, f selectExact) float64 {
	penalty := selectPenalty(name, float64(f.rank), f.n)
	if f.residual == 0 && !math.IsInf(penalty, 1) {
		return float64(f.rank) - 1e6
	}
	return f.n*(math.Log(2*math.Pi/f.n)+2*math.Log(max(f.residual, 1e-300))+1) - f.logWeight + penalty
}

func (b *selectBrute) p(small, large selectExact, charge float64) float64 {
	if small.residual <= large.residual || small.rank == large.rank {
		return 1
	}
	df1, df2 := float64(large.rank-small.rank)+charge, large.n-float64(large.rank)
	return dist.FTail((math.Pow(small.residual/large.residual, 2)-1)*df2/df1, df1, df2)
}

const selectEnter, selectLeave = 0.1, 0.2

// score rates a move. That of an information criterion is the one after the move, as if no rows had changed.
func (b *selectBrute) score(name string, set, next uint) float64 {
	current, from, to := b.fit(set), b.fitOn(set, set|next), b.fitOn(next, set|next)
	k := float64(to.rank)
	charge := k * (1 - to.n/current.n)
	switch drop := next < set; {
	case drop && to.rank == from.rank:
		return math.Inf(-1)
	case !drop && (to.rank == from.rank || from.residual == 0 || to.n-k < max(1, min(10, current.n-to.n))),
		math.IsInf(selectPenalty(name, k+charge, to.n), 1):
		return math.Inf(1)
	case to.residual == 0 && (name != "p" || !drop):
		return k + charge - 1e6
	case name != "p" && to.n == current.n:
		return b.criterion(name, to)
	case name != "p":
		return b.criterion(name, current) + 2*to.n*math.Log(to.residual/from.residual) +
			selectPenalty(name, k+charge, to.n) - selectPenalty(name, float64(from.rank), to.n)
	case drop && from.residual == 0 && to.residual > 0:
		return 1e4 + math.Log(to.residual)
	case drop:
		return -math.Log(b.p(to, from, 0))
	}
	return math.Log(b.p(from, to, charge))
}

// needed returns all that the terms of a set need directly.
func (b *selectBrute) needed(set uint) (needs uint) {
	for k, need := range b.needs {
		needs |= need * (set >> k & 1)
	}
	return needs
}

// move returns the best term to add or to drop, or −1, and its score.
func (b *selectBrute) move(set uint, name string, drop bool) (best int, lowest float64) {
	best, lowest = -1, b.criterion(name, b.fit(set))
	if name == "p" {
		lowest = map[bool]float64{false: math.Log(selectEnter), true: -math.Log(selectLeave)}[drop]
	}
	if bits.OnesCount(set) > b.most {
		lowest = math.Inf(1)
	}
	for i := range b.terms {
		k := map[bool]int{false: i, true: len(b.terms) - 1 - i}[drop]
		next := set ^ 1<<k
		if next < set != drop || b.forced&^next != 0 || b.needed(next)&^next != 0 || !drop && bits.OnesCount(next) > b.most {
			continue
		}
		if score := b.score(name, set, next); score < lowest-1e-11 {
			best, lowest = k, score
		}
	}
	return best, lowest
}

// tooFewRows reports whether the forced terms leave no room for a search.
func (b *selectBrute) tooFewRows() bool {
	f, open := b.fit(b.forced), min(len(b.terms), b.most)-bits.OnesCount(b.forced)
	return f.n < float64(f.rank+1+min(open, 1))
}

// path returns the sets along a search, or nil if it must be refused.
func (b *selectBrute) path(direction, name string) []uint {
	set := b.forced
	for k := 0; direction == "backward" && k < len(b.terms); k++ {
		if b.fit(set|1<<k).rank > b.fit(set).rank {
			set |= 1 << k
		}
	}
	for range b.terms {
		set |= b.needed(set)
	}
	if f := b.fit(set); float64(f.rank) >= f.n || b.tooFewRows() {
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
	if b.shared = 0; direction == "backward" {
		b.shared = 1<<len(b.terms) - 1
	}
	name := criterion.String()
	s, err := selectMethods[direction](b.x, b.y, append(b.opts, stats.Criterion(criterion), b.hint)...)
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
		f, before := b.fit(sets[i]), sets[max(i-1, 0)]
		value, smaller := b.criterion(name, f), f
		if name == "p" {
			smaller = b.fitOn(sets[i]&before, sets[i]|before)
			value = b.p(smaller, b.fit(sets[i]|before), 0)
		}
		if smaller.residual == 0 || math.IsInf(value, 0) || name == "p" && i == 0 {
			value = math.NaN()
		}
		testkit.Close(t, direction+" by "+name, step.Criterion, value, 1e-8)
		testkit.Close(t, "rows", float64(step.N), f.n, 0)
		if change := b.score(name, before, sets[i]) - b.criterion(name, b.fit(before)); name != "p" && math.Abs(change) < 1e5 && b.fit(sets[i]|before).residual > 0 {
			testkit.Close(t, "100 + change", 100+step.Change, 100+change, 1e-8)
		}
	}
	if last := selectSteps(s)[len(want)]; last.N == s.Fit.N {
		testkit.Close(t, "1 + the last R²", 1+last.R2, 1+s.Fit.R2, 1e-12)
	}
	b.checkFinalFit(t, s.Fit, s.Columns)
}

func (b *selectBrute) checkFinalFit(t *testing.T, got *stats.Fit, columns []int) {
	opts := []stats.Option{stats.Weights(b.weights)}
	if !b.intercept {
		opts = append(opts, stats.NoIntercept())
	}
	want := testkit.Must(stats.OLS(selectTake(b.x, columns), b.y, opts...))
	testkit.Close(t, "rows of the fit", float64(got.N), float64(want.N), 0)
	testkit.Close(t, "1 + R² of the fit", 1+got.R2, 1+want.R2, 1e-12)
}

func (b *selectBrute) checkSubsets(t *testing.T) {
	b.shared = 1<<len(b.terms) - 1
	s, err := stats.BestSubsets(b.x, b.y, b.opts...)
	if (err != nil) != b.tooFewRows() {
		t.Fatalf("error %v, with %v rows", err, b.fit(0).n)
	} else if err != nil {
		return
	}
	b.checkFinalFit(t, s.Fit, s.Models[s.Best].Columns)
	best := map[int]uint{}
	bic := func(set uint) float64 { return b.criterion("BIC", b.fit(set)) }
	for set := uint(0); set < 1<<len(b.terms); set++ {
		size := bits.OnesCount(set &^ b.forced)
		if set&b.forced != b.forced || bits.OnesCount(set) > b.most || float64(b.fit(set).rank) >= b.fit(set).n || b.hasIdleTerm(set) {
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
	for seed := range testkit.Trials(400) {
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
