package table

import (
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/settings"
)

// A design turns rows of parsed cells into rows of a table.
type design struct {
	*reader
	runs     []run
	products []product
	y        product
	unscored error // the first response, of a file to predict, that has no value
	shape    Table // the names, groups and schema
}

// A run is n numeric columns that are copied as they are, from the cells to X.
type run struct{ from, to, n int }

// A product is any other term, which has the n columns of X that start at to.
type product struct {
	name     string
	to, n    int
	operands []operand
	coded    bool // it is a category, whose one column has the number of its level
}

// An operand is a factor with its column.
type operand struct {
	Factor
	*column
	centre  float64
	dummies int
	dummyOf []int // of a category, by code: which dummy is 1, or -1
}

// newDesign follows the saved schema, or else that of the columns as some chunks show them.
func (r *reader) newDesign(held []*chunk) (*design, error) {
	s, err := r.describe(held)
	if err != nil {
		return nil, err
	}
	d := &design{reader: r, shape: Table{Schema: s, Needs: map[int][]int{}, Labelled: r.label >= 0 && r.spec.Labels}}
	t, terms, index := &d.shape, s.terms(), s.index()
	starts := make([]int, len(terms))
	for i, term := range terms {
		starts[i] = len(t.Names)
		if c := index[term.Factors[0].Column]; term.plain() && c.Kind != Category && c.Centre == 0 {
			d.addRun(r.predictors[c.Name])
		} else {
			d.addProduct(term, index)
		}
		if len(r.required) > 0 && r.required[term.key()] {
			t.Required = append(t.Required, starts[i])
		}
	}
	for i, term := range terms {
		if len(term.Factors) == 1 {
			continue
		}
		for k, part := range terms {
			if term.HasPart(part) {
				t.Needs[starts[i]] = append(t.Needs[starts[i]], starts[k])
			}
		}
	}
	if !r.spec.NoIntercept && !r.spec.Screen && !r.predicting() && slices.Contains(t.Names, "const") {
		return nil, r.errorf(0, `column "const" has the name of the intercept; rename it, name the other predictors with -x, or pass -no-intercept if it is the constant`)
	}
	d.y = product{name: r.outcome.Name, n: 1}
	for i, f := range r.outcome.Factors {
		d.y.operands = append(d.y.operands, operand{Factor: f, column: r.columns[r.response.index+i]})
	}
	if r.cluster != nil {
		t.ClusterNames = r.cluster.levels
	}
	return d, nil
}

func (d *design) addRun(c *column) {
	t := &d.shape
	if n := len(d.runs) - 1; n >= 0 && d.runs[n].from+d.runs[n].n == c.index && d.runs[n].to+d.runs[n].n == len(t.Names) {
		d.runs[n].n++
	} else {
		d.runs = append(d.runs, run{c.index, len(t.Names), 1})
	}
	t.Names = append(t.Names, printable(c.name))
}

func (d *design) addProduct(term Term, index columnIndex) {
	t, categorical := &d.shape, slices.ContainsFunc(term.Factors, index.isCategory)
	p := product{name: printable(term.Name), to: len(t.Names), coded: categorical && d.spec.Screen && len(term.Factors) == 1}
	for _, f := range term.Factors {
		o := operand{Factor: f, column: d.predictors[f.Column]}
		if index.isCategory(f) {
			f.AllLevels = f.AllLevels || p.coded
			d.code(&o, index.dummies(f))
		} else if f.centrable() {
			o.centre = index[f.Column].Centre
		}
		p.operands = append(p.operands, o)
	}
	switch {
	case p.coded:
		t.Names, t.Categories = append(t.Names, p.name), append(t.Categories, p.to)
	case categorical:
		g := settings.Term{Name: p.name}
		for k, column := range index.expand(term) {
			t.Names, g.Columns = append(t.Names, column.Name), append(g.Columns, p.to+k)
		}
		t.Groups = append(t.Groups, g)
	default:
		t.Names = append(t.Names, p.name)
	}
	p.n = len(t.Names) - p.to
	d.products = append(d.products, p)
}

// code gives a category a dummy for each of some levels.
func (d *design) code(o *operand, levels []string) {
	o.dummies, o.dummyOf = len(levels), slices.Repeat([]int{-1}, len(o.levels))
	for k, level := range levels {
		o.dummyOf[o.codes[level]] = k
	}
	for code := range o.levels {
		o.dummyOf[code] = o.dummyOf[d.mainCode(o.column, code)]
	}
}

// summary returns a table with no rows, once the whole file has been judged.
func (d *design) summary() *Table {
	t := d.shape
	for _, c := range d.columns {
		if gaps := c.gaps + c.placeholders*oneIf(c.fits != 0); gaps > 0 && !c.leftOut() {
			t.gaps = append(t.gaps, gapCount{plain.Tally{Name: c.name, Count: gaps}, c.role})
		}
	}
	slices.SortStableFunc(t.gaps, func(a, b gapCount) int { return b.Count - a.Count })
	d.noteColumns()
	if d.unscored != nil {
		d.notef("Some rows are not scored: %v.", d.unscored)
	}
	t.Notes = d.notes
	return &t
}
