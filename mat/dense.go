// Package mat provides a dense matrix over the caller's own memory, with views,
// products and triangular solves. It also defines the errors that all of qrfit
// returns for bad data.
//
// An index out of range, or a product of shapes that do not fit, is a slip in
// the calling program and panics.
package mat

import (
	"fmt"
	"math"

	"github.com/qrfit/qrfit/asm"
)

// Dense is a matrix of float64 in row-major or column-major order.
type Dense struct {
	data                 []float64
	rows, cols           int
	rowStride, colStride int // one of them is 1
}

// NewDense returns a row-major matrix that shares data, or zeros if data is nil.
// It panics if data has any length but rows × cols.
func NewDense(rows, cols int, data []float64) *Dense {
	return &Dense{storage(rows, cols, data), rows, cols, cols, 1}
}

// NewDenseColMajor is [NewDense] for data that runs down each column in turn.
func NewDenseColMajor(rows, cols int, data []float64) *Dense {
	return &Dense{storage(rows, cols, data), rows, cols, 1, rows}
}

// NewDenseStrided is the reverse of [Dense.Raw]: it returns the matrix whose element
// (i, j) is data[i*rowStride+j*colStride]. It panics unless one stride is 1, the
// other keeps the rows or columns from overlapping, and data reaches the last element.
func NewDenseStrided(rows, cols int, data []float64, rowStride, colStride int) *Dense {
	holds := func(runs, length, stride int) bool { // without overflow
		return 0 <= length && length <= stride && 0 <= runs &&
			(runs == 0 || length == 0 || length <= len(data) && runs-1 <= (len(data)-length)/stride)
	}
	if !(colStride == 1 && holds(rows, cols, rowStride) || rowStride == 1 && holds(cols, rows, colStride)) {
		panic(fmt.Sprintf("mat: %d values with strides %d and %d for a %d × %d matrix", len(data), rowStride, colStride, rows, cols))
	}
	return (&Dense{data, rows, cols, rowStride, colStride}).Slice(0, rows, 0, cols)
}

func storage(rows, cols int, data []float64) []float64 {
	if rows < 0 || cols < 0 || cols > 0 && rows > math.MaxInt/cols {
		panic(fmt.Sprintf("mat: no matrix is %d × %d", rows, cols))
	}
	if data == nil {
		return make([]float64, rows*cols)
	}
	if len(data) != rows*cols {
		panic(fmt.Sprintf("mat: %d values for a %d × %d matrix", len(data), rows, cols))
	}
	return data
}

// FromRows copies rows of equal length into a new matrix.
func FromRows(rows ...[]float64) (*Dense, error) { return stack("row", rows) }

// FromColumns copies columns of equal length into a new matrix.
func FromColumns(columns ...[]float64) (*Dense, error) {
	m, err := stack("column", columns)
	if err != nil {
		return nil, err
	}
	return m.T(), nil
}

func stack(kind string, rows [][]float64) (*Dense, error) {
	if len(rows) == 0 {
		return NewDense(0, 0, nil), nil
	}
	m := NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		if len(row) != m.cols {
			return nil, fmt.Errorf("%w: %s %d has %d values, but %[2]s 0 has %[5]d", ErrShape, kind, i, len(row), m.cols)
		}
		copy(m.data[i*m.cols:], row)
	}
	return m, nil
}

// Dims returns the numbers of rows and columns. A nil matrix has none.
func (m *Dense) Dims() (rows, cols int) {
	if m == nil {
		return 0, 0
	}
	return m.rows, m.cols
}

// At returns the element in row i and column j, counted from 0.
func (m *Dense) At(i, j int) float64 { return m.data[m.index(i, j)] }

// Set changes the element in row i and column j.
func (m *Dense) Set(i, j int, value float64) { m.data[m.index(i, j)] = value }

func (m *Dense) index(i, j int) int {
	if uint(i) >= uint(m.rows) || uint(j) >= uint(m.cols) {
		panic(indexError{i, j, m.rows, m.cols})
	}
	return i*m.rowStride + j*m.colStride
}

// An indexError is formatted only when printed, which lets At and Set inline.
type indexError struct{ i, j, rows, cols int }

func (e indexError) Error() string {
	return fmt.Sprintf("mat: element (%d, %d) of a %d × %d matrix", e.i, e.j, e.rows, e.cols)
}

// Row returns a copy of row i.
func (m *Dense) Row(i int) []float64 {
	row := make([]float64, m.cols)
	for j := range row {
		row[j] = m.At(i, j)
	}
	return row
}

// Col returns a copy of column j.
func (m *Dense) Col(j int) []float64 { return m.T().Row(j) }

// Raw returns the memory behind m: element (i, j) is data[i*rowStride+j*colStride].
func (m *Dense) Raw() (data []float64, rowStride, colStride int) {
	return m.data, m.rowStride, m.colStride
}

// T returns the transpose as a view: it shares m's memory.
func (m *Dense) T() *Dense { return &Dense{m.data, m.cols, m.rows, m.colStride, m.rowStride} }

// Slice returns rows i0 to i1−1 of columns j0 to j1−1 as a view.
func (m *Dense) Slice(i0, i1, j0, j1 int) *Dense {
	view := m.slice(i0, i1, j0, j1)
	return &view
}

func (m *Dense) slice(i0, i1, j0, j1 int) Dense {
	if i0 < 0 || i0 > i1 || i1 > m.rows || j0 < 0 || j0 > j1 || j1 > m.cols {
		panic(fmt.Sprintf("mat: slice [%d:%d, %d:%d] of a %d × %d matrix", i0, i1, j0, j1, m.rows, m.cols))
	}
	view := Dense{nil, i1 - i0, j1 - j0, m.rowStride, m.colStride}
	if i0 < i1 && j0 < j1 {
		view.data = m.data[m.index(i0, j0) : m.index(i1-1, j1-1)+1]
	}
	return view
}

// Clone returns a row-major copy with memory of its own.
func (m *Dense) Clone() *Dense {
	clone := NewDense(m.rows, m.cols, nil)
	clone.Copy(m)
	return clone
}

// Copy overwrites m with src, which has the same shape and does not overlap it.
func (m *Dense) Copy(src *Dense) {
	if m.rows != src.rows || m.cols != src.cols {
		panic(fmt.Sprintf("mat: copy of %d × %d into %d × %d", src.rows, src.cols, m.rows, m.cols))
	}
	if m.rowStride != 1 {
		m, src = m.T(), src.T()
	}
	const block = 256
	for i := 0; i < m.rows && m.cols > 0; i += block {
		asm.Pack(min(block, m.rows-i), m.cols, m.data[i:], m.colStride, src.data[i*src.rowStride:], src.rowStride, src.colStride, nil)
	}
}
