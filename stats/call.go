package stats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/scratch"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// A call checks the arguments of one function, and words its errors.
type call struct {
	settings.Settings
	tested []settings.Term // the terms that a fit is to test
}

// naming is the options of every function that names its results.
const naming = option.Names | option.Response | option.Threads

// newCall applies opts for a function that takes the given kinds.
func newCall(function string, opts []Option, takes option.Kind) (*call, error) {
	c := idleCalls.Get()
	c.Response = "y"
	for _, o := range opts {
		c.Apply(settings.Option(o))
	}
	return c, option.Check(function, c.Kinds, takes)
}

var idleCalls scratch.Pool[call]

// release offers c's memory for reuse. It is optional.
func (c *call) release() {
	*c = call{}
	idleCalls.Put(c)
}

func (c *call) intercept() bool { return !c.Has(option.NoIntercept) }

// cancelled returns the error of the context, if there is one. What was computed since
// that was done is of no use.
func (c *call) cancelled() error {
	if c.Context == nil {
		return nil
	}
	return c.Context.Err()
}

// problem checks the shapes of the data and names its columns.
func (c *call) problem(x *mat.Dense, y []float64) (solver.Problem, error) {
	data := solver.Problem{Weights: c.Weights, Intercept: c.intercept(), SkipMissing: true, Threads: c.Threads, Context: c.Context}
	if err := data.Set(x, y); err != nil {
		return data, err
	}
	_, cols := x.Dims()
	return data, c.nameColumns(cols)
}

// defaultNames are those of the first columns, which small fits need not make anew.
var defaultNames = appendDefaultNames(nil, 32)

func appendDefaultNames(names []string, cols int) []string {
	for j := len(names); j < cols; j++ {
		names = append(names, "x"+strconv.Itoa(j+1))
	}
	return names
}

// nameColumns leaves a name for each column in c.Names, which is only to be read.
func (c *call) nameColumns(cols int) error {
	if c.Names == nil {
		c.Names = appendDefaultNames(slices.Clip(defaultNames[:min(cols, len(defaultNames))]), cols)
	}
	if len(c.Names) != cols {
		return fmt.Errorf("%w: x has %d columns and %d names", mat.ErrShape, cols, len(c.Names))
	}
	return nil
}

// coefficientNames returns them in a new slice.
func (c *call) coefficientNames() []string {
	names := make([]string, 0, 1+len(c.Names))
	if c.intercept() {
		names = append(names, "const")
	}
	return append(names, c.Names...)
}

// checkColumns returns an error if an option names a column that x does not have.
func (c *call) checkColumns(option string, columns []int) error {
	for _, j := range columns {
		if j < 0 || j >= len(c.Names) {
			return fmt.Errorf("%w: %s has column %d, but x has %s, counted from 0", mat.ErrOption, option, j, plain.Count(len(c.Names), "column"))
		}
	}
	return nil
}

// terms returns the groups and the other columns, in the order of their first columns.
func (c *call) terms() ([]settings.Term, error) {
	terms, owners := append(make([]settings.Term, 0, len(c.Names)), c.Groups...), make([]*settings.Term, len(c.Names))
	for i, g := range c.Groups {
		if len(g.Columns) == 0 {
			return nil, fmt.Errorf("%w: the group %q has no columns", mat.ErrOption, g.Name)
		}
		if err := c.checkColumns(fmt.Sprintf("the group %q", g.Name), g.Columns); err != nil {
			return nil, err
		}
		for _, j := range g.Columns {
			if owners[j] != nil {
				return nil, fmt.Errorf("%w: column %d (%q) is in the group %q and again in %q", mat.ErrOption, j, c.Names[j], owners[j].Name, g.Name)
			}
			owners[j] = &c.Groups[i]
		}
	}
	for j, name := range c.Names {
		if owners[j] == nil {
			terms = append(terms, settings.Term{Name: name, Columns: []int{j}})
		}
	}
	slices.SortFunc(terms, func(a, b settings.Term) int { return a.Columns[0] - b.Columns[0] })
	return terms, nil
}

// planTests has the fit test its terms, if there are groups.
func (c *call) planTests() (err error) {
	if c.Groups != nil {
		c.tested, err = c.terms()
	}
	return err
}

// model reads the data and decides its rank.
func (c *call) model(data *solver.Problem) (*solver.Model, error) {
	data.Low = c.Low
	m, err := solver.New(data)
	if err == solver.ErrNoObservations {
		return nil, c.tooFewRows(data, 0, 1)
	}
	return m, c.named(err)
}

// named adds the column's name to an error about one value.
func (c *call) named(err error) error {
	switch bad, ok := errors.AsType[*mat.ValueError](err); {
	case !ok:
	case bad.Input == "x":
		bad.Name = c.Names[bad.Column]
	case bad.Input == "y" && c.Response != "y":
		bad.Name = c.Response
	}
	return err
}
