package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/mat"
)

// Many fits each response of a problem on its own rows: those that are complete in
// X and in that response. A response without observations is not visited.
//
// Most responses share one triangle of X, as shared.go describes. The rest are folded
// with X in batches, and one that has gaps of its own is folded alone.
type Many struct {
	Problem
	Goal  Goal
	Begin func(m *Model)                           // is told of each model before its estimates
	Visit func(k int, m *Model, e *Estimate) error // gets the responses in any order

	blank []float64 // a response of zeros, with NaN in the rows that no response has; nil until needed
	done  []bool
}

// Fit takes the data, and visits the responses.
func (f *Many) Fit(x, y *mat.Dense) error {
	rows, responses := y.Dims()
	if responses == 0 {
		return fmt.Errorf("%w: y has no columns", mat.ErrShape)
	}
	if err := f.SetMany(x, y.Slice(0, rows, 0, 1)); err != nil {
		return err
	}
	f.Y, f.done = *y, make([]bool, responses)
	err := f.fit()
	if _, ok := errors.AsType[*mat.ValueError](err); !ok {
		return err
	}
	err = f.FirstBadValue() // of all the responses, rather than of one batch
	if bad, ok := errors.AsType[*mat.ValueError](err); ok && bad.Input == "y" {
		bad.Column = max(bad.Column, 0)
	}
	return err
}

func (f *Many) fit() error {
	// A fold also reduces the responses against each other, which must not dominate.
	_, predictors := f.X.Dims()
	batches := parallel.Chunks(len(f.done), max(2*predictors, 32), 1)
	if batches.Parts > 1 && f.Penalties == nil && !f.quickerInBatches() {
		if err := f.share(); err != nil {
			return err
		}
	}
	for batch := range batches.Parts {
		if err := f.fitBatch(batches.Part(batch)); err != nil {
			return err
		}
	}
	return nil
}

// fitBatch fits those of responses lo to hi−1 that are not done.
func (f *Many) fitBatch(lo, hi int) error {
	if rows, _ := f.Y.Dims(); f.blank == nil { // no gap has been seen, and looking would take a pass
		p := f.responses(lo, hi)
		m, err := f.model(&p)
		switch {
		case err != nil:
			return err
		case m == nil:
		case m.N() == int64(rows) || !slices.Contains(f.gappy(lo, hi), true):
			return f.visit(m, lo, hi)
		default:
			m.Release()
		}
	}
	if !slices.Contains(f.done[lo:hi], false) {
		return nil
	}
	for gappy := f.gappy(lo, hi); lo < hi; {
		// A run ends before the next response with gaps, which is a run by itself.
		n := max(1, slices.Index(append(gappy, true), true))
		if err := f.fitRun(lo, lo+n, gappy[0]); err != nil {
			return err
		}
		lo, gappy = lo+n, gappy[n:]
	}
	return nil
}

// fitRun fits responses that have the same rows by a triangle of them and X, unless all are done.
func (f *Many) fitRun(lo, hi int, gappy bool) error {
	if !slices.Contains(f.done[lo:hi], false) {
		return nil
	}
	p := f.responses(lo, hi)
	if top, end := 0, len(f.blank); gappy { // its ends can go unread, since all of X has passed before
		for top < end-1 && math.IsNaN(p.Y.At(top, 0)) {
			top++
		}
		for end > top+1 && math.IsNaN(p.Y.At(end-1, 0)) {
			end--
		}
		p = p.Rows(top, end)
	}
	m, err := f.model(&p)
	if m == nil {
		return err
	}
	return f.visit(m, lo, hi)
}

// visit estimates responses lo to hi−1, which are those of m, and releases m.
func (f *Many) visit(m *Model, lo, hi int) (err error) {
	defer m.Release()
	f.Begin(m)
	for k := lo; k < hi && err == nil; k++ {
		if !f.done[k] {
			err = f.Visit(k, m, m.Estimate(k-lo, f.Goal))
		}
	}
	return err
}

func (f *Many) responses(lo, hi int) Problem {
	p := f.Problem
	rows, _ := p.Y.Dims()
	p.Y = *p.Y.Slice(0, rows, lo, hi)
	return p
}

func (f *Many) findBlank() {
	rows, responses := f.Y.Dims()
	f.blank = make([]float64, rows)
	for i := 0; i < rows && f.SkipMissing; i++ {
		k := 0
		for k < responses && math.IsNaN(f.Y.At(i, k)) {
			k++
		}
		if k == responses {
			f.blank[i] = math.NaN()
		}
	}
}

// gappy says which of responses lo to hi−1 lack a row that another has.
func (f *Many) gappy(lo, hi int) []bool {
	gappy := make([]bool, hi-lo, hi-lo+1)
	if !f.SkipMissing {
		return gappy
	}
	if f.blank == nil {
		f.findBlank()
	}
	flags := mat.NewDense(hi-lo, 1, nil)
	for top, end := 0, 0; top < len(f.blank); top = end + 1 {
		for end = top; end < len(f.blank) && f.blank[end] == 0; {
			end++
		}
		zeros := mat.NewDense(end-top, 1, f.blank[top:end])
		flags.AddMul(1, f.Y.Slice(top, end, lo, hi).T(), zeros, mat.Threads(int(f.Threads))) // 0·y is NaN unless y is finite
	}
	for k := range gappy {
		gappy[k] = math.IsNaN(flags.At(k, 0))
	}
	return gappy
}

// model is [New], except that a problem with gaps may have no observations, and then no model.
func (f *Many) model(p *Problem) (*Model, error) {
	m, err := New(p)
	if err == ErrNoObservations && f.SkipMissing {
		return nil, nil
	}
	return m, err
}
