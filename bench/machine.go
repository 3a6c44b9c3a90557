package main

import (
	"slices"
	"sync"

	"github.com/qrfit/qrfit/asm"
)

// limits are what some threads of this machine can do each second.
type limits struct{ flops, bytes float64 }

func measureLimits(threads int) limits {
	together := func(body func(thread int)) float64 {
		return best(func() func() []float64 {
			var group sync.WaitGroup
			for thread := range threads {
				group.Go(func() {
					body(thread)
				})
			}
			group.Wait()
			return given(nil)
		}).Seconds
	}
	const turns, length = 1 << 22, 1 << 26
	x := slices.Repeat([]float64{1}, length)
	reading := together(func(thread int) {
		part := x[thread*(length/threads):][:length/threads&^1]
		asm.Dot(part[:len(part)/2], part[len(part)/2:])
	})
	flops := spin(1) * turns * float64(threads)
	return limits{flops / together(func(int) { spin(turns) }), 8 * length / reading}
}
