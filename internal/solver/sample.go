package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
)

// runs is the fold.Source of a run of rows from each of several equal stretches.
type runs struct {
	src                  *reader
	stretches, period    int
	offset, length, rows int    // the last run takes any rows that are left
	trial                *trial // is taken from the responses, if not nil
}

// selectSample makes s the first rows of each stretch: a few more than there are
// columns, or a small share of them all.
func (s *runs) selectSample(src *reader) {
	const unit, share = asm.PanelRows, 32
	rows, cols := src.Dims()
	units := (max(cols+cols/4+12, rows/share) + unit - 1) / unit
	stretches := min(units, max(1, rows/512), 16)
	length := (units + stretches - 1) / stretches * unit
	*s = runs{src, stretches, rows / stretches / unit * unit, 0, length, stretches * length, nil}
}

// outweighed reports whether the heaviest row, which may be in the sample, far outweighs all
// the others together. It would make the columns look alike.
func (s *runs) outweighed(sample *gram.Matrix, heaviest float64) bool {
	rows, _ := s.src.Dims()
	others := (sample.Squares(0) - heaviest) * float64(rows) / float64(s.rows)
	return heaviest > 16*others
}

// selectRest turns a sample into all the other rows.
func (s *runs) selectRest() {
	rows, _ := s.src.Dims()
	s.offset, s.length, s.rows = s.length, s.period-s.length, rows-s.rows
}

// selectAllLess turns s into all the rows, with the residuals of t for responses.
func (s *runs) selectAllLess(t *trial) {
	rows, _ := s.src.Dims()
	*s = runs{s.src, 1, rows, 0, rows, rows, t}
}

func (s *runs) Dims() (rows, cols int) {
	_, cols = s.src.Dims()
	return s.rows, cols
}

func (s *runs) Load(tile *fold.Tile, first int) (observations int) {
	data, rows := tile.Data, tile.Rows
	for top, run := 0, min(first/s.length, s.stretches-1); top < rows; top, run = top+tile.Rows, run+1 {
		within := first + top - run*s.length
		tile.Data, tile.Rows, tile.Ahead = data[top:], rows-top, asm.Ahead{}
		if run < s.stretches-1 {
			tile.Rows = min(tile.Rows, s.length-within)
		}
		observations += s.src.Load(tile, run*s.period+s.offset+within)
	}
	tile.Data, tile.Rows = data, rows
	if s.trial != nil {
		n := s.trial.designCols
		asm.Product(tile.Padded(), tile.Cols-n, n, -1, data, tile.Stride, s.trial.coef, n, data[n*tile.Stride:], tile.Stride)
	}
	return observations
}
