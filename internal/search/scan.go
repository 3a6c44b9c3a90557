package search

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

// The scans bound the RSS of many small models at once, from the products of a
// node's columns with themselves and with y. This relative error covers what cancels.
const scanError = 1e-12

// resetSums starts the products with the last row of n.
func (l *level) resetSums(n *node) {
	l.squares, l.dots = scratch.Zeros(l.squares, n.side), scratch.Zeros(l.dots, n.side)
	l.include(n, n.side-1)
}

// include adds row k of n to the products.
func (l *level) include(n *node, k int) {
	row := n.row(k)[k:]
	squares, dots, y := l.squares[k:][:len(row)], l.dots[k:][:len(row)], row[len(row)-1]
	for j, v := range row {
		squares[j], dots[j] = squares[j]+v*v, dots[j]+v*y
	}
}

// scan looks at each model of a node's first i terms and one more.
func (t *tree) scan(l *level) {
	n, y := &l.sorted, l.sorted.side-1
	l.resetSums(n)
	for i := len(n.terms) - 1; i >= 0; i-- {
		for k := n.starts[i]; k < n.starts[i+1]; k++ {
			l.include(n, k)
		}
		size, tail := len(t.fixed)+i+1, l.squares[y]
		if size >= len(t.incumbents) {
			continue
		}
		surplus := t.surplus(t.fixed) + t.surplus(n.terms[:i])
		limit := t.limit(size, surplus)
		bound := n.rss()
		for j := i; j < len(n.terms) && bound <= limit; j++ {
			rss := tail
			if first := n.starts[j]; n.starts[j+1] > first+1 {
				t.single.arrange(n, i, positions[j:j+1])
				rss = t.single.rss()
			} else if l.squares[first] > 0 {
				rss -= (1 + scanError) * l.dots[first] * (l.dots[first] / l.squares[first])
			}
			if rss <= limit && rss <= t.limit(size, surplus+t.surplus(n.terms[j:j+1])) {
				t.challenge(sorted(t.fixed, n.terms[:i], n.terms[j:j+1]))
				limit = t.limit(size, surplus)
			}
			bound = n.rss() + l.losses[i] // the later models lack term i
		}
	}
}

// scanPairs ends a branch of single columns in which no more than two can displace an
// incumbent. It takes a step of forward selection from each.
func (t *tree) scanPairs(l *level) {
	n, y, size := &l.given, l.given.side-1, len(t.fixed)+2
	t.tick(n.side / 2)
	l.resetSums(n)
	for k := range y {
		l.include(n, k)
	}
	l.room = scratch.Aligned(l.room, 2*y)
	q, along := l.room[:y], l.room[y:] // column j as a unit vector, and its products with those before it
	for j := 1; j < y && size < len(t.incumbents); j++ {
		scale := 0.0
		if l.squares[j] > 0 {
			scale = 1 / math.Sqrt(l.squares[j])
		}
		for k := range j + 1 {
			q[k] = scale * n.data[k*n.side+j]
		}
		clear(along)
		asm.Product(min(scratch.Padded(j), y), 1, j, 1, n.data, n.side, q, 0, along, 0)
		first := scale * l.dots[j]
		needed := (1-scanError)*l.squares[y] - first*first - t.limit(size, t.surplus(t.fixed))
		for i, c := range along[:j] {
			square, dot := (1-scanError)*l.squares[i]-c*c, l.dots[i]-c*first
			if square <= 0 || dot*(dot/square) >= needed {
				t.challenge(sorted(t.fixed, []int{n.terms[i], n.terms[j]}))
			}
		}
	}
}
