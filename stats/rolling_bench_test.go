package stats_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/stats"
)

func BenchmarkRolling(b *testing.B) {
	for _, c := range []struct {
		rows, cols, window int
		kind               string
	}{
		{200_000, 1, 60, "plain"}, {200_000, 5, 60, "plain"}, {200_000, 20, 60, "plain"},
		{200_000, 1, 5, "plain"}, {200_000, 1, 250, "plain"}, {200_000, 1, 2000, "plain"}, {200_000, 1, 50_000, "plain"}, {252, 1, 60, "plain"},
		{100_000, 2, 250, "plain"}, {100_000, 3, 250, "plain"}, {100_000, 5, 250, "plain"}, {150_000, 5, 50_001, "plain"},
		{50_000, 10, 250, "plain"}, {20_000, 20, 500, "plain"}, {10_000, 40, 250, "plain"}, {3000, 70, 500, "plain"}, {2500, 200, 500, "plain"}, {520, 200, 500, "plain"},
		{100_000, 3, 60, "weights"}, {100_000, 3, 60, "decay"}, {100_000, 3, 60, "gaps"}, {100_000, 3, 60, "prices"}, {100_000, 3, 60, "timestamps"},
		{100_000, 3, 60, "origin"}, {100_000, 3, 60, "aliased"}, {100_000, 3, 60, "huge"},
	} {
		b.Run(fmt.Sprintf("%dx%d/window=%d/%s", c.rows, c.cols, c.window, c.kind), func(b *testing.B) {
			s := seriesOfKind(c.rows, c.cols, c.window, c.kind)
			for b.Loop() {
				s.roll(stats.Threads(1))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(c.rows-c.window+1), "ns/window")
		})
	}
}

func seriesOfKind(rows, cols, window int, kind string) rollingSeries {
	random := testkit.Random(1)
	s := rollingSeries{testkit.Matrix(random, rows, cols), testkit.Normals(random, rows), nil, window, kind != "origin"}
	for i := range rows {
		switch kind {
		case "weights":
			s.weights = append(s.weights, random.ExpFloat64())
		case "decay":
			s.weights = append(s.weights, math.Exp(700*float64(i-rows)/float64(rows)))
		case "gaps":
			if random.IntN(10) == 0 {
				s.x.Set(i, random.IntN(cols), math.NaN())
			}
		case "prices":
			for j := range cols {
				s.x.Set(i, j, s.x.At(i, j)/100+s.x.At(max(i-1, 0), j)+100*float64(1-min(i, 1)))
			}
			s.y[i] = s.x.At(i, 0) + s.y[i]/100
		case "timestamps":
			s.x.Set(i, 0, 1.79e12+1000*float64(i))
		case "aliased":
			s.x.Set(i, 0, float64(i/5000%2))
		case "huge":
			s.y[i] *= 1e200
		}
	}
	return s
}
