package stats_test

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

// A countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestFitsCanBeCancelledAtAnyMoment(t *testing.T) {
	const n = 1500
	random := testkit.Random(1)
	easy, y := testkit.Matrix(random, n, 4), testkit.Normals(random, n)
	hard := testkit.Build(n, 5, func(i, j int) float64 {
		row := easy.Row(i)
		return []float64{row[0], row[0] + 1e-7*row[1], indicatorOf(i == 9), 1e9 + row[2], 1e9/3 + row[2]/3}[j]
	})
	weights := stats.Weights(testkit.Build(n, 1, func(i, _ int) float64 { return math.Exp(easy.At(i, 3)) }).Col(0))
	for name, covariance := range everyCovariance(3, idsModulo(n, 7)) {
		for _, run := range []func(opts ...stats.Option) (*stats.Fit, error){
			func(opts ...stats.Option) (*stats.Fit, error) { return stats.OLS(easy, y, opts...) },
			func(opts ...stats.Option) (*stats.Fit, error) { return stats.Polynomial(easy.Col(0), y, 5, opts...) },
			func(opts ...stats.Option) (*stats.Fit, error) {
				d, err := stats.Diagnose(hard, y, append(opts, weights)...)
				if err != nil {
					return nil, err
				}
				return d.Fit, nil
			},
		} {
			want, ctx := testkit.Must(run(stats.Covariance(covariance))), &countdown{Context: t.Context()}
			ctx.left.Store(1 << 30)
			got := testkit.Must(run(stats.Covariance(covariance), stats.Context(ctx)))
			testkit.AllClose(t, name, got.StdErr, want.StdErr, 0)
			asked := 1<<30 - ctx.left.Load()
			for moment := int64(0); moment < asked; moment += int64(8 / testkit.Trials(8)) {
				ctx.left.Store(moment)
				if _, err := run(stats.Covariance(covariance), stats.Context(ctx)); !errors.Is(err, context.Canceled) || asked < n/384 {
					t.Fatalf("%s, cancelled at %d of %d: got %v", name, moment, asked, err)
				}
			}
		}
	}
}
