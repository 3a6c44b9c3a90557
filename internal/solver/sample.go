package solver

import (
	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/gram"
)

// runs is the fold.Source of some evenly spaced runs of rows. Run k has length rows from
// row k·period + offset on, except that the last takes all that are left of the total.
type runs struct {
	src                    *reader
	count, rows            int // the runs, and their total
	period, offset, length int
	trial                  []float64 // coefficients whose fit is taken from the responses, if not nil
}

// selectSample spreads s along the data. It has a few more rows than there are columns,
// or a small share of them all.
func (s *runs) selectSample(src *reader) {
	const unit, share = asm.PanelRows, 32
	rows, cols := src.Dims()
	units := (max(cols+cols/4+12, rows/share) + unit - 1) / unit
	count := min(units, max(1, rows/512), 16)
	length := (units + count - 1) / count * unit
	*s = runs{src: src, count: count, rows: count * length, period: rows / count / unit * unit, length: length}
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
	*s = runs{src: s.src, count: 1, rows: rows, length: rows, trial: t.coef}
}

func (s *runs) Dims() (rows, cols int) {
	_, cols = s.src.Dims()
	return s.rows, cols
}

func (s *runs) Load(tile *fold.Tile, first int) (observations int) {
	data, rows := tile.Data, tile.Rows
	for top, run := 0, min(first/s.length, s.count-1); top < rows; top, run = top+tile.Rows, run+1 {
		within := first + top - run*s.length
		tile.Data, tile.Rows, tile.Ahead = data[top:], rows-top, asm.Ahead{}
		if run < s.count-1 {
			tile.Rows = min(tile.Rows, s.length-within)
		}
		observations += s.src.Load(tile, run*s.period+s.offset+within)
	}
	tile.Data, tile.Rows = data, rows
	if s.trial != nil {
		_, predictors := s.src.X.Dims()
		n := 1 + predictors
		asm.Product(tile.Padded(), tile.Cols-n, n, -1, data, tile.Stride, s.trial, n, data[n*tile.Stride:], tile.Stride)
	}
	return observations
}
