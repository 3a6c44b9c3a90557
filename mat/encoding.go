package mat

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/store"
)

func (m *Dense) members() store.Object {
	return store.Object{store.Key("rows", &m.rows), store.Key("cols", &m.cols), store.Key("data", &m.data)}
}

// MarshalJSON writes the shape and the elements by rows, as in
// {"rows":1,"cols":2,"data":[0.5,"NaN"]}.
func (m Dense) MarshalJSON() ([]byte, error) { return m.Clone().members().MarshalJSON() }

// UnmarshalJSON replaces m with a row-major matrix in memory of its own. Anything but
// what [Dense.MarshalJSON] writes is [ErrFormat], and leaves m as it was.
func (m *Dense) UnmarshalJSON(data []byte) error {
	var loaded Dense
	if err := loaded.members().UnmarshalJSON(data); err != nil {
		return fmt.Errorf("%w: %v", ErrFormat, err)
	}
	if min(loaded.rows, loaded.cols) < 0 || float64(loaded.rows)*float64(loaded.cols) != float64(len(loaded.data)) {
		return fmt.Errorf("%w: %d values for a %d × %d matrix", ErrFormat, len(loaded.data), loaded.rows, loaded.cols)
	}
	*m = *NewDense(loaded.rows, loaded.cols, loaded.data)
	return nil
}

// GobEncode is [Dense.MarshalJSON], for encoding/gob.
func (m Dense) GobEncode() ([]byte, error) { return m.MarshalJSON() }

// GobDecode is [Dense.UnmarshalJSON].
func (m *Dense) GobDecode(data []byte) error { return m.UnmarshalJSON(data) }
