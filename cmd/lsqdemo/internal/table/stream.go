package table

import "errors"

// Stream reads a file of numbers and dates, of any length, in constant memory.
// It passes the rows to use in order, in batches that are valid only during
// the call. It returns the names, notes and schema in a table with no rows.
//
// A fault may show only after some batches, whose results are then void.
func Stream(f File, spec Spec, use func(batch *Table) error) (*Table, error) {
	return newReader(f).stream(spec, use)
}

func (r *reader) stream(spec Spec, use func(*Table) error) (*Table, error) {
	if spec.Cluster != "" || len(spec.Factors) > 0 {
		return nil, specError{errors.New("-stream takes neither clusters nor factors")}
	}
	if err := r.open(spec); err != nil {
		return nil, err
	}
	var d *design
	var batch Table
	notes := len(r.notes)
	err := r.eachBlock(func(b *block) error {
		if err := r.judgeChanges(d != nil); err != nil {
			return err
		}
		if d == nil {
			d = r.newDesign(r.describe(spec, nil))
			batch.Names, r.notes = d.shape.Names, r.notes[:notes]
		}
		batch.lines = b.lines
		d.resize(&batch, b.rows)
		d.fill(&batch, 0, b.values)
		return use(&batch)
	})
	if err == nil {
		err = r.judgeAll()
	}
	if err != nil {
		return nil, err
	}
	schema := r.describe(spec, nil)
	return &Table{Names: batch.Names, Schema: schema, Notes: r.finalNotes()}, nil
}

// judgeChanges judges the columns that have shown something new. Once batches
// have started, no further column can be left out as row labels.
func (r *reader) judgeChanges(started bool) error {
	for _, c := range r.columns {
		if !c.changed {
			continue
		}
		wasLabels := c.kind == labels
		if err := r.judge(c); err != nil {
			return err
		}
		if c.kind == Category || c.kind == labels && started && !wasLabels {
			s := c.first(1 << text)
			return r.cellError(c, s.line, "%s is text, and -stream reads only numbers and dates; drop -stream, or name the other predictors with -x", quote(s.text))
		}
	}
	return nil
}
