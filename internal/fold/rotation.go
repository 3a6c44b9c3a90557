package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
)

// A Rotation turns a pair of rows in their plane.
type Rotation struct{ Cos, Sin float64 }

// Givens returns the rotation that moves all of *b into *a, and applies it to
// them. Their squares must not overflow.
func Givens(a, b *float64) Rotation {
	x, y := *a, *b
	length := math.Sqrt(x*x + y*y)
	if y == 0 || length < negligible {
		*a, *b = math.Copysign(max(math.Abs(x), math.Abs(y)), x), 0
		return Rotation{1, 0}
	}
	*a, *b = length, 0
	return Rotation{x / length, y / length}
}

// Apply rotates the rows x and y.
func (r Rotation) Apply(x, y []float64) {
	y = y[:len(x)]
	if len(x) >= 4*asm.Lanes {
		asm.Rotate(r.Cos, r.Sin, x, y)
		return
	}
	for i, a := range x {
		x[i], y[i] = r.Cos*a+r.Sin*y[i], r.Cos*y[i]-r.Sin*a
	}
}
