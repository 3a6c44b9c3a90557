package parallel

import (
	"fmt"
	"testing"
)

func TestReduceKeepsItsTree(t *testing.T) {
	leaf := func(i int) string { return fmt.Sprint(i) }
	merge := func(a, b string) string { return "(" + a + " " + b + ")" }
	for n, want := range map[int]string{1: "0", 3: "((0 1) 2)", 7: "(((0 1) (2 3)) ((4 5) 6))"} {
		for _, workers := range []int{1, 2, 7, 64} {
			if got := Reduce(n, workers, leaf, merge); got != want {
				t.Errorf("%d workers: %s, want %s", workers, got, want)
			}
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
