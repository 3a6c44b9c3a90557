package table

import "slices"

// Stream reads a file of numbers and dates, of any length, in constant memory.
// It passes the rows to use in order, in batches that are valid only during
// the call. It returns the names, notes and schema in a table with no rows.
// The spec must have no cluster.
//
// A fault may show only after some batches, whose results are then void.
func Stream(f File, spec Spec, use func(batch *Table) error) (*Table, error) {
	return newReader(f, spec).stream(use)
}

func (r *reader) stream(use func(*Table) error) (*Table, error) {
	r.streaming = true
	if err := r.open(); err != nil {
		return nil, err
	}
	return r.batches(use, func(held []*chunk) (Schema, error) {
		if i := slices.IndexFunc(r.predictors, func(c *column) bool { return c.kind == Category }); i >= 0 {
			c := r.predictors[i]
			return Schema{}, r.errorf(0, "column %s is a category, with levels such as %s, and -stream reads only numbers and dates; drop -stream, or name the other predictors with -x", quote(c.name), quote(c.levels[0]))
		}
		return r.describe(held)
	})
}

// Stream reads the schema's columns from another file, which may have them in
// any order and among others, as the function [Stream] does. Of the spec it
// takes the weights, the labels, and the response if the file holds that. It keeps the rows
// of empty cells above the last row of data.
func (s Schema) Stream(f File, spec Spec, use func(batch *Table) error) (*Table, error) {
	if f.Missing == nil {
		f.Missing = s.Missing
	}
	r := newReader(f, spec)
	if err := r.openSaved(s); err != nil {
		return nil, err
	}
	return r.batches(use, func([]*chunk) (Schema, error) { return s, nil })
}

// batches asks for the schema once the columns have been judged.
func (r *reader) batches(use func(*Table) error, schema func(held []*chunk) (Schema, error)) (*Table, error) {
	const batchCells = 1 << 19 // dummies can make a chunk thousands of times wider
	var d *design
	var batch Table
	err := r.scan(r.window, func(held []*chunk) error {
		if d == nil {
			s, err := schema(held)
			if err != nil {
				return err
			}
			d = r.newDesign(s)
			batch = d.shape
		}
		step, width := batchCells/(len(batch.Names)+1)+1, len(r.columns)
		for _, k := range held {
			for row := 0; row < k.rows; row += step {
				d.resize(&batch, min(step, k.rows-row))
				batch.lines, batch.labels, batch.firstRow = k.lines, k.labels, row
				if err := d.fill(&batch, 0, k.values[row*width:][:batch.Rows*width]); err != nil {
					return err
				}
				if err := use(&batch); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d.summary(), nil
}
