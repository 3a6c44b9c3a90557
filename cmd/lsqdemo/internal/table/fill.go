package table

import (
	"cmp"
	"errors"
	"math"

	"github.com/qrfit/qrfit/internal/wide"
)

// resize gives t room for so many rows, in its own memory if that is enough.
func (d *design) resize(t *Table, rows int) {
	t.Rows, t.X, t.Y = rows, resized(t.X, rows*len(t.Names)), resized(t.Y, rows)
	if t.Schema.Unrounded {
		t.Low = resized(t.Low, len(t.X))
	}
	if d.response == nil || d.response.leftOut() {
		t.Y = nil
	}
	if d.predicting() { // no other table both has dummies and is filled again
		t.Unseen = resized(t.Unseen, rows)
		clear(t.Unseen)
		clear(t.X)
		clear(t.Low)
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

// fill writes parsed rows into t, from row i on. Dummies start as zeros.
func (d *design) fill(t *Table, i int, values []float64) error {
	width, plainY := len(d.columns), d.outcome.plain()
	for ; len(values) > 0; i, values = i+1, values[width:] {
		x := t.X[i*len(t.Names):]
		for _, run := range d.runs {
			copy(x[run.to:][:run.n], values[run.from:])
		}
		for k := range d.products {
			if err := d.fillProduct(t, i, &d.products[k], values); err != nil {
				return err
			}
		}
		if t.Y != nil && plainY {
			t.Y[i] = values[d.response.index]
		} else if t.Y != nil {
			y, _, err := d.evaluate(t, i, &d.y, values)
			t.Y[i] = y.Hi
			if d.predicting() {
				d.unscored = cmp.Or(d.unscored, err)
			} else if err != nil {
				return err
			}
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
	return nil
}

// fillProduct writes the columns of a product in row i.
func (d *design) fillProduct(t *Table, i int, p *product, values []float64) error {
	value, place, err := d.evaluate(t, i, p, values)
	switch at := i*len(t.Names) + p.to; {
	case math.IsNaN(value.Hi) || p.coded && place < 0:
		for k := range p.n {
			t.X[at+k] = math.NaN()
		}
	case p.coded:
		t.X[at] = float64(place)
	case place >= 0:
		t.X[at+place] = value.Hi
		if t.Low != nil {
			t.Low[at+place] = value.Lo
		}
	}
	return err
}

// evaluate returns the product of the numeric operands, or NaN if any operand is missing
// or at fault. It also says which of the product's columns has that value, or -1 for none.
func (d *design) evaluate(t *Table, i int, p *product, values []float64) (value wide.Float, place int, err error) {
	value, stride, none := wide.Float{Hi: 1}, 1, wide.Float{Hi: math.NaN()}
	for k := range p.operands {
		switch o, v := &p.operands[k], values[p.operands[k].index]; {
		case math.IsNaN(v):
			value = none
		case o.dummyOf == nil:
			factor, err := o.at(v - o.centre)
			value = times(value, factor)
			if err == nil && (math.IsInf(value.Hi, 0) || math.IsInf(factor.Hi, 0)) {
				err = errors.New("it overflows")
			}
			if err != nil {
				return none, 0, d.cellError(o.column, t.Line(i), "%s has no value for %g, since %v", quote(p.name), v, err)
			}
		case v == unseenCode:
			value, t.Unseen[i] = none, true
		case place < 0 || o.dummyOf[int(v)] < 0:
			place = -1
		default:
			place, stride = place+stride*o.dummyOf[int(v)], stride*o.dummies
		}
	}
	return value, place, nil
}
