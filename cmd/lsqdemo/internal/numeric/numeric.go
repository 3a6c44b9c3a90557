// Package numeric holds the arithmetic that the parts of the tool share.
package numeric

import "math"

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Moments are those of the values added so far, by Welford's method.
type Moments struct {
	N       int
	Mean    float64
	Squares float64 // summed about the mean
}

// Add takes one more value.
func (m *Moments) Add(v float64) {
	m.N++
	step := v - m.Mean
	m.Mean += step / float64(m.N)
	m.Squares += step * (v - m.Mean)
}
