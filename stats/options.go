package stats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// An Option adjusts one call. The zero Option does nothing.
type Option struct {
	name string
	set  func(*config)
}

type config struct {
	names       []string
	response    string
	weights     []float64
	noIntercept bool
	threads     parallel.Limit
	screenConfig
	searchConfig
	robustConfig
}

// configure applies opts for a function that takes Names, Response, Threads and
// the options listed.
func configure(function string, opts []Option, takes ...string) (*config, error) {
	c := &config{response: "y"}
	for _, o := range opts {
		if o.set == nil {
			continue
		}
		if !slices.Contains(takes, o.name) && !slices.Contains([]string{"Names", "Response", "Threads"}, o.name) {
			return nil, fmt.Errorf("%w: %s does not take %s", mat.ErrOption, function, o.name)
		}
		o.set(c)
	}
	return c, nil
}

// Names names the columns of x, which are otherwise x1, x2 and so on. The
// intercept is const.
func Names(names ...string) Option { return Option{"Names", func(c *config) { c.names = names }} }

// Response names the response, which is otherwise y.
func Response(name string) Option { return Option{"Response", func(c *config) { c.response = name }} }

// Weights gives each row a precision weight, the reciprocal of its relative
// variance. A row of weight 0 is no observation, and NaN is a missing value.
func Weights(w []float64) Option { return Option{"Weights", func(c *config) { c.weights = w }} }

// NoIntercept fits the columns of x alone.
func NoIntercept() Option { return Option{"NoIntercept", func(c *config) { c.noIntercept = true }} }

// Threads limits a call to n threads. By default, or if n < 1, the limit is
// GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option {
	return Option{"Threads", func(c *config) { c.threads = parallel.Limit(n) }}
}

// nameColumns leaves c.names a slice of its own with a name for each column.
func (c *config) nameColumns(cols int) error {
	if c.names != nil && len(c.names) != cols {
		return fmt.Errorf("%w: x has %d columns and %d names", mat.ErrShape, cols, len(c.names))
	}
	c.names = slices.Clone(c.names)
	for j := len(c.names); j < cols; j++ {
		c.names = append(c.names, "x"+strconv.Itoa(j+1))
	}
	return nil
}

// problem checks the shapes of the data and names its columns.
func (c *config) problem(x *mat.Dense, y []float64) (*solver.Problem, error) {
	data := &solver.Problem{Weights: c.weights, SkipMissing: true, Threads: c.threads}
	if err := data.Set(x, y); err != nil {
		return nil, err
	}
	_, cols := x.Dims()
	return data, c.nameColumns(cols)
}

// named adds the column's name to an error about one value.
func (c *config) named(err error) error {
	var bad *mat.ValueError
	switch {
	case !errors.As(err, &bad):
	case bad.Input == "x":
		bad.Name = c.names[bad.Column]
	case bad.Input == "y" && c.response != "y":
		bad.Name = c.response
	}
	return err
}
