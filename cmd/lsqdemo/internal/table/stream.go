package table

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
	const batchCells = 1 << 19 // dummies can make a chunk thousands of times wider
	r.streaming = true
	var batch Table
	err := r.scan(r.window, func(held []*chunk) error {
		d := r.design
		if batch.Rows == 0 {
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
	return r.design.summary(), nil
}
