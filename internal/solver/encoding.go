package solver

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/qrfit/qrfit/mat"
)

// The binary form of Totals is little-endian: a header; the shift (float64) and
// then the exponent (int32) of each column; the triangle by rows, each from its
// diagonal; and the CRC-32 (IEEE) of all that.
const (
	magic   = "qrfitacc"
	version = 1
)

type header struct {
	Magic        [len(magic)]byte
	Version      uint32
	Weighted     uint32
	Cols, Height uint32 // of the triangle
	N            int64
	LogWeights   float64
}

var order = binary.LittleEndian

// Encode returns the binary form.
func (t *Totals) Encode() []byte {
	h := header{[len(magic)]byte([]byte(magic)), version, 0, uint32(t.Cols), uint32(t.Height), t.N, t.LogWeights}
	if t.Weighted {
		h.Weighted = 1
	}
	exp := make([]int32, t.Cols)
	for j := range exp {
		exp[j] = int32(t.Exponent(j))
	}
	parts := []any{h, t.Shift, exp}
	for i := range t.Height {
		parts = append(parts, t.Row(i)[i:])
	}
	var data []byte
	for _, part := range parts {
		data, _ = binary.Append(data, order, part) // fails only for types of no fixed size
	}
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Decode is the inverse of Encode. It allocates in proportion to data.
func Decode(data []byte) (*Totals, error) {
	damaged := func(format string, args ...any) (*Totals, error) {
		return nil, fmt.Errorf("%w: "+format, append([]any{mat.ErrFormat}, args...)...)
	}
	var h header
	used, err := binary.Decode(data, order, &h)
	cols, height := int64(h.Cols), int64(h.Height)
	switch {
	case err != nil || string(h.Magic[:]) != magic:
		return damaged("this is no accumulator")
	case h.Version != version:
		return damaged("accumulator format %d, where this qrfit reads format %d", h.Version, version)
	case crc32.ChecksumIEEE(data[:len(data)-4]) != order.Uint32(data[len(data)-4:]):
		return damaged("the accumulator is cut short or damaged: its checksum is wrong")
	case cols > MaxCols+2:
		return nil, fmt.Errorf("%w: %d columns, and the limit is %d", mat.ErrTooLarge, cols-2, MaxCols)
	case cols < 2 || height > cols || int64(len(data)) != int64(used)+12*cols+4*height*(2*cols-height+1)+4:
		return damaged("%d bytes do not match the accumulator's size", len(data))
	}
	read := func(into any) {
		n, _ := binary.Decode(data[used:], order, into) // the length is checked above
		used += n
	}
	t, exp := &Totals{Weighted: h.Weighted != 0, LogWeights: h.LogWeights}, make([]int32, cols)
	t.Reset(int(cols))
	t.Grow(int(height))
	t.N = h.N
	read(t.Shift)
	read(exp)
	for i := range t.Height {
		read(t.Row(i)[i:])
	}
	for j, e := range exp {
		if e != 0 && t.Exp == nil {
			t.Exp = make([]int, cols)
		}
		if e != 0 {
			t.Exp[j] = int(e)
		}
	}
	if h.Weighted > 1 || !t.plausible() {
		return damaged("the accumulator holds numbers that no data gives")
	}
	return t, nil
}

// plausible checks what later arithmetic relies on.
func (t *Totals) plausible() bool {
	const largestLog = 745 // in size, of a positive float64
	switch {
	case t.N < 0 || t.N >= 2*MaxRows || t.Shift[0] != 0:
		return false
	case !(math.Abs(t.LogWeights) <= largestLog*float64(t.N)):
		return false
	case t.N > 0 && (t.Height == 0 || t.Data[0] == 0):
		return false
	}
	for j, size := range t.Sizes(nil) {
		inRange := size == 0 || 0x1p-400 < size && size < 0x1p400
		if !inRange || !(math.Abs(t.Shift[j]) <= largestShift) || t.Exponent(j) < -2000 || t.Exponent(j) > 2000 {
			return false
		}
	}
	return true
}
