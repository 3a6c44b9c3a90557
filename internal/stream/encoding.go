package stream

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/mat"
)

// The binary form of a Stream is little-endian: a header, each level, and the
// CRC-32 (IEEE) of all that. A level is a header of its own; the shift (float64)
// and then the exponent (int32) of each column; and the triangle by rows, each
// from its diagonal.
const (
	magic   = "qrfitacc"
	version = 1

	maxLevels = 64/levelBits + 1
)

type header struct {
	Magic        [len(magic)]byte
	Version      uint32
	Cols, Levels uint32 // Cols is that of a triangle
}

type levelHeader struct {
	Weighted, Height uint32
	N                int64
	LogWeights       float64
}

var order = binary.LittleEndian

// Encode returns the binary form.
func (s *Stream) Encode() []byte {
	settled := Stream{cols: s.cols} // with no rows left waiting
	settled.Merge(s, 0)
	levels := slices.DeleteFunc(settled.levels[:], (*level).empty)
	cols := s.cols + 2
	fields := []any{header{[len(magic)]byte([]byte(magic)), version, uint32(cols), uint32(len(levels))}}
	for _, l := range levels {
		h, exp := levelHeader{0, uint32(l.height), l.n, l.logWeights}, make([]int32, cols)
		if l.weighted {
			h.Weighted = 1
		}
		for j, e := range l.exp {
			exp[j] = int32(e)
		}
		fields = append(fields, h, l.numbers[:cols], exp, l.numbers[cols:])
	}
	var data []byte
	for _, field := range fields {
		data, _ = binary.Append(data, order, field) // fails only for types of no fixed size
	}
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{mat.ErrFormat}, args...)...)
}

var (
	errSize    = damaged("the accumulator's length does not match its sizes")
	errNumbers = damaged("the accumulator holds numbers that no data gives")
)

// Decode is the inverse of Encode. It allocates in proportion to data.
func Decode(data []byte) (*Stream, error) {
	var h header
	used, err := binary.Decode(data, order, &h)
	end := len(data) - 4
	switch {
	case err != nil || string(h.Magic[:]) != magic:
		return nil, damaged("this is no accumulator")
	case h.Version != version:
		return nil, damaged("accumulator format %d, where this qrfit reads format %d", h.Version, version)
	case end < used || crc32.ChecksumIEEE(data[:end]) != order.Uint32(data[end:]):
		return nil, damaged("the accumulator is cut short or damaged: its checksum is wrong")
	case h.Cols > solver.MaxCols+2:
		return nil, fmt.Errorf("%w: %d columns, and the limit is %d", mat.ErrTooLarge, h.Cols-2, solver.MaxCols)
	}
	s, rest := &Stream{cols: int(h.Cols) - 2}, bytes.NewReader(data[used:end])
	if s.cols < 0 || h.Levels > maxLevels {
		return nil, errNumbers
	}
	for range h.Levels {
		level, err := decodeLevel(rest, int64(h.Cols))
		if err != nil {
			return nil, err
		}
		if s.folded+level.N >= 2*maxRows {
			return nil, errNumbers
		}
		s.push(level, 0)
	}
	if rest.Len() > 0 {
		return nil, errSize
	}
	return s, nil
}

func decodeLevel(from *bytes.Reader, cols int64) (*solver.Reduction, error) {
	var h levelHeader
	err := binary.Read(from, order, &h)
	height := int64(h.Height)
	if err != nil || height > cols || int64(from.Len()) < 12*cols+4*height*(2*cols-height+1) {
		return nil, errSize
	}
	read := func(into any) { _ = binary.Read(from, order, into) } // the length is checked above
	t, exp := new(solver.Reduction), make([]int32, cols)
	t.Reset(int(cols))
	t.Grow(int(height))
	t.N, t.Weighted, t.LogWeights = h.N, h.Weighted != 0, h.LogWeights
	read(t.Shift)
	read(exp)
	for i := range t.Height {
		read(t.Row(i)[i:])
	}
	if slices.Min(exp) != 0 || slices.Max(exp) != 0 {
		for _, e := range exp {
			t.Exp = append(t.Exp, int(e))
		}
	}
	if h.Weighted > 1 || !plausible(t) {
		return nil, errNumbers
	}
	return t, nil
}

// plausible checks what later arithmetic relies on.
func plausible(t *solver.Reduction) bool {
	const largestLog = 745 // in size, of a positive float64
	switch {
	case t.N < 1 || t.N >= 2*maxRows || t.Shift[0] != 0:
		return false
	case !(math.Abs(t.LogWeights) <= largestLog*float64(t.N)):
		return false
	case t.Height == 0 || t.Data[0] == 0:
		return false
	}
	for j, size := range t.OneNorms(nil) {
		inRange := size == 0 || 0x1p-400 < size && size < 0x1p400
		if !inRange || !(math.Abs(t.Shift[j]) <= solver.LargestShift) || t.Exponent(j) < -2000 || t.Exponent(j) > 2000 {
			return false
		}
	}
	return true
}
