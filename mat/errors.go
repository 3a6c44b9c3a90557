package mat

import (
	"errors"
	"fmt"
)

// The causes of failure in every package of qrfit, for [errors.Is].
var (
	ErrShape          = errors.New("sizes do not match")
	ErrTooFewRows     = errors.New("too few rows")
	ErrTooLarge       = errors.New("problem is too large")
	ErrNotFinite      = errors.New("value is not finite")
	ErrNegativeWeight = errors.New("weight is negative")
	ErrSingular       = errors.New("matrix is singular")
	ErrOption         = errors.New("invalid option")
	ErrFormat         = errors.New("stored data cannot be read")
)

// A ValueError says where a bad number is. It wraps [ErrNotFinite] or
// [ErrNegativeWeight].
type ValueError struct {
	Input       string // the argument: "x", "y", "weights", "a" or "b"
	Row, Column int    // counted from 0; Column is −1 in a vector
	Name        string // of the column, if it has one
	Value       float64
}

// Error names the place and the value.
func (e *ValueError) Error() string {
	place := fmt.Sprintf("%s, row %d", e.Input, e.Row)
	if e.Column >= 0 {
		place += fmt.Sprintf(", column %d", e.Column)
	}
	if e.Name != "" {
		place += fmt.Sprintf(" (%q)", e.Name)
	}
	return fmt.Sprintf("%s: %v: %v", place, e.Unwrap(), e.Value)
}

// Unwrap returns the cause.
func (e *ValueError) Unwrap() error {
	if e.Value-e.Value == 0 {
		return ErrNegativeWeight
	}
	return ErrNotFinite
}
