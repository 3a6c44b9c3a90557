//go:build !(linux || darwin)

package asm

import "testing"

func guarded(_ *testing.T, n int) []float64 { return make([]float64, n) }
