package table

import (
	"math"
	"slices"
)

// A design turns rows of parsed cells into rows of a table.
type design struct {
	*reader
	terms []term
	shape Table // the names, groups and schema
}

// A term is a run of numeric columns, or one category.
type term struct {
	from, to, n int   // columns from.. of the cells give the n columns to.. of X
	dummyOf     []int // of a category, by code: which of the n is 1, or -1
}

func (r *reader) newDesign(s Schema) *design {
	d := &design{reader: r, shape: Table{Schema: s}}
	t := &d.shape
	for i, c := range slices.DeleteFunc(slices.Clone(r.predictors), (*column).leftOut) {
		if s.Columns[i].Kind == Category {
			d.addCategory(c, s.Columns[i].dummies())
			continue
		}
		if n := len(d.terms); n > 0 && d.terms[n-1].dummyOf == nil && d.terms[n-1].from+d.terms[n-1].n == c.index {
			d.terms[n-1].n++
		} else {
			d.terms = append(d.terms, term{from: c.index, to: len(t.Names), n: 1})
		}
		t.Names = append(t.Names, printable(c.name))
	}
	return d
}

func (d *design) addCategory(c *column, dummies []string) {
	t := &d.shape
	category := term{c.index, len(t.Names), len(dummies), slices.Repeat([]int{-1}, len(c.levels))}
	group := Group{Name: printable(c.name)}
	for k, level := range dummies {
		category.dummyOf[c.codes[level]] = k
		group.Columns = append(group.Columns, len(t.Names))
		t.Names = append(t.Names, group.Name+"["+printable(level)+"]")
	}
	for code := range c.levels {
		category.dummyOf[code] = category.dummyOf[d.mainCode(c, code)]
	}
	d.terms, t.Groups = append(d.terms, category), append(t.Groups, group)
}

// resize gives t room for so many rows, in its own memory if that is enough.
func (d *design) resize(t *Table, rows int) {
	t.Rows = rows
	t.X = resized(t.X, rows*len(t.Names))
	if t.Y = resized(t.Y, rows); d.response == nil || d.response.leftOut() {
		t.Y = nil
	}
	if d.predicting {
		t.Unseen = resized(t.Unseen, rows)
		clear(t.Unseen)
		clear(t.X)
	}
	if d.weights != nil {
		t.Weights = resized(t.Weights, rows)
	}
	if d.cluster != nil {
		t.Clusters = resized(t.Clusters, rows)
	}
}

func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// fill writes parsed rows into t, from row i on.
func (d *design) fill(t *Table, i int, values []float64) {
	width := len(d.columns)
	for ; len(values) > 0; i, values = i+1, values[width:] {
		x := t.X[i*len(t.Names):]
		for _, term := range d.terms {
			if out := x[term.to:][:term.n]; term.dummyOf == nil {
				copy(out, values[term.from:])
			} else if term.expand(out, values[term.from]); values[term.from] == unseenCode {
				t.Unseen[i] = true
			}
		}
		if t.Y != nil {
			t.Y[i] = values[d.response.index]
		}
		if d.weights != nil {
			t.Weights[i] = values[d.weights.index]
		}
		if d.cluster != nil {
			if code := values[d.cluster.index]; math.IsNaN(code) {
				t.Y[i] = code
			} else {
				t.Clusters[i] = int(code)
			}
		}
	}
}

// expand sets the dummies, which start as zeros, of the level with a code.
func (t *term) expand(dummies []float64, code float64) {
	if !(code >= 0) {
		for k := range dummies {
			dummies[k] = math.NaN()
		}
	} else if k := t.dummyOf[int(code)]; k >= 0 {
		dummies[k] = 1
	}
}

// summary returns a table with no rows, once the whole file has been judged.
func (d *design) summary() *Table {
	t := d.shape
	for _, c := range d.columns {
		if gaps := c.gaps + c.gapSigns*oneIf(c.fits != 0); gaps > 0 && !c.leftOut() {
			t.Gaps = append(t.Gaps, Gap{c.name, gaps, c.role == predictor})
		}
	}
	d.noteColumns()
	t.Notes = d.notes
	return &t
}
