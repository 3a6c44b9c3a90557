package parallel

import (
	"fmt"
	"testing"
	"time"
)

type brackets struct{}

func (brackets) Leaf(i int) string        { return fmt.Sprint(i) }
func (brackets) Merge(a, b string) string { return "(" + a + " " + b + ")" }

func TestReduceKeepsItsTree(t *testing.T) {
	for n, want := range map[int]string{1: "0", 3: "((0 1) 2)", 7: "(((0 1) (2 3)) ((4 5) 6))"} {
		for _, workers := range []int{1, 2, 7, 64} {
			if got := Reduce(n, workers, brackets{}.Leaf, brackets{}.Merge); got != want {
				t.Errorf("%d workers: %s, want %s", workers, got, want)
			}
			if got := Tree(n, workers, brackets{}); got != want {
				t.Errorf("Tree with %d workers: %s, want %s", workers, got, want)
			}
		}
	}
}

// Some tasks fall asleep, as a thread does that has lost its core.
func TestPipelineKeepsItsOrderThroughStalls(t *testing.T) {
	const tasks, steps = 60, 5
	for _, workers := range []int{1, 2, 7, 64} {
		var taken [steps + 1]int // how many tasks have taken each step
		Pipeline(tasks, workers, func(i int, s *Stage) bool {
			for step := int64(1); step <= steps; step++ {
				if s.Passed(step) {
					continue
				}
				if !s.Await(step) {
					return false
				}
				if taken[step] != i {
					t.Errorf("%d workers: task %d takes step %d after %d others", workers, i, step, taken[step])
				}
				if taken[step]++; (i*steps+int(step))%37 == 0 {
					time.Sleep(10 * patience)
				}
				s.Finish(step)
			}
			return true
		})
		if taken[steps] != tasks {
			t.Errorf("%d workers finished %d tasks", workers, taken[steps])
		}
	}
}

func TestChunksCoverEverything(t *testing.T) {
	for n := range 300 {
		split, end := Chunks(n, 48, 16), 0
		for i := range split.Parts {
			lo, hi := split.Part(i)
			if lo != end || lo%16 != 0 || hi <= lo || hi-lo > 48 {
				t.Fatalf("part %d of %d items is [%d, %d)", i, n, lo, hi)
			}
			end = hi
		}
		if end != n {
			t.Fatalf("parts of %d items end at %d", n, end)
		}
	}
}
