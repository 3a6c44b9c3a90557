package regress

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/ptest"

	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// The default runner is Prism, which runs inside the test's own process.
func TestMain(m *testing.M) { ptest.Main(m) }

func init() {
	register.Function2x0(readShard)
	register.Emitter1[Row]()
	register.DoFn1x1[Result, error](&compareFn{})
}

const cols = 3

// readShard stands for reading a file. The first column is a Unix time.
func readShard(shard int, emit func(Row)) {
	random := rand.New(rand.NewPCG(uint64(shard), 1))
	for i := range 1000 + 37*shard {
		seconds, a, b := float64(5000*shard+i), random.NormFloat64(), random.Float64()
		emit(Row{[]float64{1.7e9 + seconds, a, b}, 1e-3*seconds + 2*a - b + random.NormFloat64(), 0.5 + random.Float64()})
	}
}

type compareFn struct{ Want Result }

func (f *compareFn) ProcessElement(got Result) error {
	figures := func(r Result) []float64 { return slices.Concat(r.Coef, r.StdErr, []float64{r.R2, float64(r.N)}) }
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-11*math.Abs(b) }
	if !slices.EqualFunc(figures(got), figures(f.Want), near) {
		return fmt.Errorf("got %v, want %v", got, f.Want)
	}
	return nil
}

func TestMatchesOneMachine(t *testing.T) {
	shards := []int{0, 1, 2, 3, 4, 5, 6}
	var x, y, weights []float64
	for _, shard := range shards {
		readShard(shard, func(r Row) { x, y, weights = append(x, r.X...), append(y, r.Y), append(weights, r.Weight) })
	}
	want, err := stats.OLS(mat.NewDense(len(y), cols, x), y, stats.Weights(weights))
	if err != nil {
		t.Fatal(err)
	}

	p, s := beam.NewPipelineWithRoot()
	result := OLS(s, cols, beam.ParDo(s, readShard, beam.Reshuffle(s, beam.CreateList(s, shards))))
	passert.Count(s, result, "results", 1)
	beam.ParDo0(s, &compareFn{Result{want.N, want.Coef, want.StdErr, want.R2}}, result)
	ptest.RunAndValidate(t, p)
}

func TestBadRowFailsThePipeline(t *testing.T) {
	p, s := beam.NewPipelineWithRoot()
	OLS(s, 1, beam.Create(s, Row{[]float64{1}, 2, 1}, Row{[]float64{2}, 3, -1}))
	if err := ptest.Run(p); err == nil || !strings.Contains(err.Error(), mat.ErrNegativeWeight.Error()) {
		t.Errorf("got %v, want an error about the weight", err)
	}
}
