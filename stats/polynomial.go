package stats

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/infer"
	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// Polynomial fits y on 1, x, x², … up to the given degree, at most 40. Unlike
// columns built for [OLS], the powers are never rounded. It takes the options of
// OLS but [Group], with one name for x.
func Polynomial(x, y []float64, degree int, opts ...Option) (*Fit, error) {
	c, err := newCall("Polynomial", opts, olsOptions&^option.Group)
	if err != nil {
		return nil, err
	}
	if degree < 0 || degree > infer.MaxDegree {
		return nil, fmt.Errorf("%w: degree %d is not from 0 to %d", mat.ErrOption, degree, infer.MaxDegree)
	}
	if c.Names == nil {
		c.Names = []string{"x"}
	}
	data, err := c.problem(mat.NewDense(len(x), 1, x), y)
	if err != nil {
		return nil, err
	}
	if fold.HoldsInf(x) || fold.HoldsInf(y) || !solver.ValidWeights(data.Weights) {
		return nil, c.named(data.FirstBadValue())
	}
	table := infer.Tabulate(&data, x, degree)
	defer table.Release()
	m, err := solver.New(&table.Problem)
	if err != nil { // the values are valid
		return nil, cmp.Or(c.cancelled(), c.tooFewRows(&data, 0, 1))
	}
	defer m.Release()
	c.Names = []string{c.Names[0]}
	for k := 2; k <= degree; k++ {
		c.Names = append(c.Names, c.Names[0]+"^"+strconv.Itoa(k))
	}
	c.Names = c.Names[:degree]
	for i := range m.Rank() {
		if m.Kept(i) != i { // dropping a power of t in the middle is not dropping that power of x
			return nil, fmt.Errorf("%w: these values of x cannot tell powers apart past degree %d", mat.ErrSingular, i+degree-m.Width())
		}
	}
	return c.fit(m, &table.Powers)
}
