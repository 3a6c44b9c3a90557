package main

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

// A jsonObject has its members in order. Its numbers are null if they are not finite.
type jsonObject []member

type member struct {
	key   string
	value any
}

func (o jsonObject) MarshalJSON() ([]byte, error) {
	text := bytes.NewBufferString("{")
	encoder := newEncoder(text)
	for i, m := range o {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(`"` + m.key + `":`)
		if v, ok := m.value.(float64); ok {
			text.Write(appendNumber(text.AvailableBuffer(), v, "null"))
		} else if err := encoder.Encode(m.value); err != nil {
			return nil, err
		}
	}
	return append(text.Bytes(), '}'), nil
}

// String returns o indented, as the tool prints it.
func (o jsonObject) String() string {
	var indented bytes.Buffer
	text, _ := o.MarshalJSON() // it holds nothing that can fail
	json.Indent(&indented, text, "", "  ")
	return indented.String() + "\n"
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// appendNumber writes v in full precision, or else the text for one that is not finite.
func appendNumber(text []byte, v float64, undefined string) []byte {
	if !numeric.Finite(v) {
		return append(text, undefined...)
	}
	format := byte('g')
	if size := math.Abs(v); 1 <= size && size < 1e15 {
		format = 'f' // a million reads better without an exponent
	}
	return strconv.AppendFloat(text, v, format, -1, 64)
}

// array returns list such that JSON has [] for none, and not null.
func array[T any](list []T) []T { return append([]T{}, list...) }

// convert applies f to each element. The result is never nil.
func convert[From, To any](from []From, f func(From) To) []To {
	to := make([]To, len(from))
	for i, element := range from {
		to[i] = f(element)
	}
	return to
}
