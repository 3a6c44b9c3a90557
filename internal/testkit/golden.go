package testkit

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/qrfit/qrfit/mat"
)

// ReadJSON decodes a file.
func ReadJSON(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Floats is a JSON array in which null is NaN.
type Floats []float64

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Floats) UnmarshalJSON(data []byte) error {
	var values []*float64
	err := json.Unmarshal(data, &values)
	for _, v := range values {
		if *f = append(*f, math.NaN()); v != nil {
			(*f)[len(*f)-1] = *v
		}
	}
	return err
}

// FromRows returns the matrix of the given rows.
func FromRows(rows []Floats) *mat.Dense {
	return Build(len(rows), len(rows[0]), func(i, j int) float64 { return rows[i][j] })
}
