package table

import (
	"slices"

	"github.com/qrfit/qrfit/internal/plain"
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

func (r *reader) newDesign(s Schema) *design {
	d := &design{reader: r, shape: Table{Schema: s, Needs: map[int][]int{}, Labelled: r.label >= 0 && r.spec.Labels}}
	t, terms, index := &d.shape, s.terms(), s.index()
	columns := slices.DeleteFunc(slices.Clone(r.predictors), (*column).leftOut)
	starts := make([]int, len(terms))
	for i, term := range terms {
		starts[i] = len(t.Names)
		if j := index[term.Factors[0].Column]; term.plain() && s.Columns[j].Kind != Category && s.Columns[j].Centre == 0 {
			d.addRun(columns[j])
		} else {
			d.addProduct(term, func(name string) (*column, Column) { return columns[index[name]], s.Columns[index[name]] })
		}
		if len(r.required) > 0 && r.required[term.key()] {
			t.Required = append(t.Required, starts[i])
		}
	}
	for i, term := range terms {
		for k := 0; len(term.Factors) > 1 && k < len(terms); k++ {
			if term.HasPart(terms[k]) {
				t.Needs[starts[i]] = append(t.Needs[starts[i]], starts[k])
			}
		}
	}
	d.y = product{name: r.outcome.Name, n: 1}
	for i, f := range r.outcome.Factors {
		d.y.operands = append(d.y.operands, operand{Factor: f, column: r.columns[r.response.index+i]})
	}
	if r.cluster != nil {
		t.ClusterNames = r.cluster.levels
	}
	return d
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

func (d *design) addProduct(term Term, find func(name string) (*column, Column)) {
	t := &d.shape
	p, names, grouped := product{name: printable(term.Name), to: len(t.Names)}, []string{""}, false
	colon := ""
	for _, f := range term.Factors {
		c, described := find(f.Column)
		o, parts := operand{Factor: f, column: c}, []string{printable(f.String())}
		if f.centrable() {
			o.centre = described.Centre
		}
		if described.Kind == Category {
			p.coded, grouped = d.spec.Screen && len(term.Factors) == 1, true
			parts = d.code(&o, described.Levels[oneIf(!f.AllLevels && !p.coded):])
		}
		var longer []string
		for _, part := range parts {
			for _, name := range names {
				longer = append(longer, name+colon+part)
			}
		}
		p.operands, names, colon = append(p.operands, o), longer, ":"
	}
	switch {
	case p.coded:
		names, t.Categories = []string{p.name}, append(t.Categories, p.to)
	case grouped:
		t.Groups = append(t.Groups, Group{p.name, span(p.to, len(names))})
	default:
		names[0] = p.name
	}
	p.n, t.Names = len(names), append(t.Names, names...)
	d.products = append(d.products, p)
}

// code gives a category a dummy for each of some levels, and returns their names.
func (d *design) code(o *operand, levels []string) (names []string) {
	o.dummies, o.dummyOf = len(levels), slices.Repeat([]int{-1}, len(o.levels))
	for k, level := range levels {
		o.dummyOf[o.codes[level]] = k
		names = append(names, printable(o.name)+"["+printable(level)+"]")
	}
	for code := range o.levels {
		o.dummyOf[code] = o.dummyOf[d.mainCode(o.column, code)]
	}
	return names
}

// span returns the n numbers that start at first.
func span(first, n int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = first + k
	}
	return numbers
}

// summary returns a table with no rows, once the whole file has been judged.
func (d *design) summary() *Table {
	t := d.shape
	for _, c := range d.columns {
		if gaps := c.gaps + c.gapSigns*oneIf(c.fits != 0); gaps > 0 && !c.leftOut() {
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
