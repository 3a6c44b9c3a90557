package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/qrfit/qrfit/lsq"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// cliffs compares qrfit with itself on one thread, where inputs differ a little.
func cliffs() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var widths, heights []shape
	for cols := 1; cols <= 70; cols++ {
		widths = append(widths, shape{rows: 30_000, cols: cols})
	}
	for rows := 256; rows <= 1<<18; rows *= 2 {
		heights = append(heights, shape{rows: rows - 1, cols: 16}, shape{rows: rows, cols: 16}, shape{rows: rows + 1, cols: 16})
	}
	steepest("one more column", widths)
	steepest("one more row", heights)
	small, large := timeSolve(shape{rows: 2_000_000, cols: 10}), timeSolve(shape{rows: 20_000_000, cols: 10})
	fmt.Printf("lsq.Solve, from 2 to 20 million rows of 10: %.1f times as long.\n", max(large[0]/small[0], large[1]/small[1]))

	fmt.Println("\n| cost over plain data | shape | weights | 5% of rows missing | half the columns dummies | an aliased column |\n|---|---|--:|--:|--:|--:|")
	for _, s := range []shape{{rows: 3000, cols: 7}, {rows: 700_000, cols: 12}, {rows: 50_000, cols: 90}} {
		hardships("lsq.Solve", s, false, func(x *mat.Dense, y, w []float64) { must(lsq.Solve(x, y, lsq.Weights(w))) })
		hardships("stats.OLS", s, true, func(x *mat.Dense, y, w []float64) { must(stats.OLS(x, y, stats.Weights(w))) })
	}
}

func (d *dataset) time(run func(x *mat.Dense)) (seconds [2]float64) {
	for order, x := range d.orders {
		seconds[order] = bestWithin(func() func() []float64 { run(x); return given(nil) }, 100*time.Millisecond).Seconds
	}
	return seconds
}

func timeSolve(s shape) [2]float64 {
	d := generate(s, 0, 0)
	return d.time(func(x *mat.Dense) { must(lsq.Solve(x, d.y)) })
}

// steepest prints the largest change in time between shapes that differ by one.
func steepest(step string, shapes []shape) {
	var before [2]float64
	worst, where := 0.0, shapes[0]
	for i, s := range shapes {
		now := timeSolve(s)
		for order := 0; order < 2 && i > 0 && s.rows-shapes[i-1].rows <= 1; order++ {
			if change := max(now[order]/before[order], before[order]/now[order]); change > worst {
				worst, where = change, s
			}
		}
		before = now
	}
	fmt.Printf("lsq.Solve, %s: time changes by a factor of %.2f at most, on reaching %v.\n", step, worst, where)
}

func hardships(title string, s shape, gaps bool, fit func(x *mat.Dense, y, w []float64)) {
	random := rand.New(rand.NewPCG(3, 4))
	plain := generate(s, 0, 0)
	base := plain.time(func(x *mat.Dense) { fit(x, plain.y, nil) })
	cost := func(w []float64, change func(x *mat.Dense, i int)) string {
		changed := plain.orders[0].Clone()
		for i := range s.rows {
			change(changed, i)
		}
		seconds := newDataset(changed, plain.y).time(func(x *mat.Dense) { fit(x, plain.y, w) })
		return fmt.Sprintf("%.2f", max(seconds[0]/base[0], seconds[1]/base[1]))
	}
	weights, missing := make([]float64, s.rows), ""
	weighted := cost(weights, func(_ *mat.Dense, i int) { weights[i] = random.ExpFloat64() })
	if gaps {
		missing = cost(nil, func(x *mat.Dense, i int) {
			if random.IntN(20) == 0 {
				x.Set(i, random.IntN(s.cols), math.NaN())
			}
		})
	}
	dummies := cost(nil, func(x *mat.Dense, i int) { // sorted, so that most tiles hold columns of zeros
		for j := range s.cols / 2 {
			x.Set(i, j, 0)
		}
		if level := i * (s.cols/2 + 1) / s.rows; level > 0 {
			x.Set(i, level-1, 1)
		}
	})
	aliased := cost(nil, func(x *mat.Dense, i int) { x.Set(i, 2, x.At(i, 0)-x.At(i, 1)) })
	fmt.Printf("| %s | %v | %s | %s | %s | %s |\n", title, s, weighted, missing, dummies, aliased)
}
