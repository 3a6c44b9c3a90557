package search

import "github.com/qrfit/qrfit/internal/verdict"

// A tree is a branch and bound over subsets. A node with open terms t₁ … tₘ has a
// branch for each i, in which t₁ … tᵢ₋₁ are fixed in the model and tᵢ is out. No model
// there fits better than the one of all terms but tᵢ. Each node sorts its terms by what
// dropping them adds to the RSS, so that the largest branches have the worst bounds
// (the preordering of Hofmann, Gatu and Kontoghiorghes, 2007).
type tree struct {
	*Search
	columns    [][]int     // of each term, less those that add nothing to it
	incumbents []incumbent // by the number of terms that are not forced

	grouped    bool // some term has several columns
	deficiency int  // how far the columns together fall short of full rank
	circuits   []circuit

	fixed  []int // the terms in every model of the present branch
	levels []*level
	single node  // memory for the model of one group
	widths []int // memory for those of the open terms
	visits int
	work   int // since progress was last reported
	err    error
}

// A level is the memory for one depth of the tree.
type level struct {
	given, sorted node      // with the terms in the parent's order, and in its own
	losses        []float64 // lower bounds on what dropping each sorted term adds to the RSS

	order, dependent    []int
	squares, dots, room []float64
}

// root returns the node in which all terms are open.
func (t *tree) root(open []int) node {
	n := node{terms: open, starts: []int{0}}
	for i, term := range open {
		n.starts = append(n.starts, n.starts[i]+len(t.columns[term]))
	}
	columns, free := append(t.columnsOf(open), t.model.response()), t.model.rows[t.model.rank:]
	n.side = len(columns)
	n.data = make([]float64, max(len(free), n.side)*n.side)
	for k, column := range columns {
		j := t.model.place(column)
		for i, row := range free {
			n.row(i)[k] = row[j]
		}
		n.scales = append(n.scales, scale{norm: t.model.remainder(j)})
		if t.deficiency > 0 {
			n.scales[k].tolerance = 2 * verdict.ArithmeticError * t.model.columns[j].Data
		}
	}
	for k := range n.side {
		n.clear(k, len(free)-1)
	}
	n.deflate()
	return n
}

func (t *tree) level(depth int) *level {
	if depth == len(t.levels) {
		t.levels = append(t.levels, new(level))
	}
	return t.levels[depth]
}

// visit searches the models of the fixed terms and some of a level's open ones.
func (t *tree) visit(depth int) {
	l, fixed := t.level(depth), len(t.fixed)
	t.tick(l.given.side)
	n := l.sort()
	t.scan(l)
	t.fixed = append(t.fixed, n.terms...) // each branch keeps a prefix, and overwrites only what follows it

	// Small branches go first, as they give good incumbents. The scan has dealt with the
	// smallest size of each, and so with all of the last two.
	for i := len(n.terms) - 3; i >= 0 && t.err == nil; i-- {
		t.fixed = t.fixed[:fixed+i]
		if !t.promising(n.rss()+l.losses[i], n.terms[i+1:], 2) || t.redundant(t.fixed) {
			continue
		}
		next := t.level(depth + 1)
		child := &next.given
		child.arrange(n, i, positions[i+1:len(n.terms)])
		switch {
		case !t.promising(child.rss(), child.terms, 2):
		case t.promising(child.rss(), child.terms, 3) || child.side > len(child.terms)+1:
			t.visit(depth + 1)
		default:
			t.scanPairs(next)
		}
	}
}

// tick counts a visit to a node, and reports after about a millisecond's work.
func (t *tree) tick(side int) {
	t.visits++
	t.work += side*side*side + 1000
	if t.work > 1<<22 {
		t.work, t.err = 0, t.report("branches", t.visits, 0)
	}
}
